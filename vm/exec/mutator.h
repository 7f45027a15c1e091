// The running program, as the heap sees it.
#pragma once

#include "vm/object/collector.h"

extern const Mutator scheme_mutator;
