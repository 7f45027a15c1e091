// Halting: ending the program for good, because its process is about to end.
//
// It is an interrupt after which no `dynamic-wind` thunk runs, so the program cannot put it off.
// The C code that called the program goes on as usual, and so writes its reports. A signal handler
// may call anything here.
#pragma once

#include "vm/object/state.h"

// Ends the running evaluation at its next safepoint, with OUTCOME_INTERRUPTED.
void halt_request(Vm *vm);

// Whether a built-in or a foreign function is running, which halt_from_builtin() can leave.
bool halt_can_leave_builtin(const Vm *vm);

// Halts at once, for a built-in that has crashed or that reaches no safepoint. It jumps over the C
// frames, whose work stays half done, so afterwards the VM is fit only for writing reports.
_Noreturn void halt_from_builtin(Vm *vm);
