// Observing: probes that are patched in, a walk of the stack that is safe in a signal handler, and
// the references among objects.
#pragma once

#include "vm/exec/probe.h"
#include "vm/exec/sample.h"
#include "vm/object/references.h"
