// `--perf`: naming native code for Linux's system profiler. See docs/perf.md.
#pragma once

#include "vm/api/values.h"

// For the rest of the VM's life, writes each new unit to a perf map and to a jitdump; without a JIT
// it does nothing. If it cannot make them it says why on standard error, and returns false. A write
// that fails later costs a warning, and the names of later code.
bool perf_start(Vm *vm);
