// Observing: probes that are patched in, and a walk of the stack that is safe in a signal handler.
#pragma once

#include "vm/exec/probe.h"
#include "vm/exec/sample.h"
