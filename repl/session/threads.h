// Listing the program's threads, for `,threads` and `sonde stack`.
#pragma once

#include "repl/session/backtrace.h"
#include "vm/api/run.h"

// Shows what each thread is doing, and its backtrace. Those that wait alike at one place share an
// entry. `here` has the frames of the running thread.
void show_threads(Vm *vm, Port *port, const Visit *here, BacktraceLayout layout);
