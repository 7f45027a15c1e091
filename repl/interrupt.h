// Ctrl-C, which ends the running evaluation at its next safepoint.
#pragma once

#include "vm/vm.h"

// Sends SIGINT to `vm` from now on.
void interrupts_start(Vm *vm);

// Restores the default, which ends the process.
void interrupts_stop(void);

// Withdraws an interrupt that no evaluation has taken, and says whether there was one.
bool interrupt_take(Vm *vm);
