// The `sonde` program's signals: Ctrl-C, which pauses or ends the running evaluation;
// and those that end the process, which first halt the program so that its reports are written.
#pragma once

#include "vm/api/values.h"

// Handles the signals for `vm`, and a call of exit() by foreign code. A signal that the process
// began by ignoring stays ignored.
void signals_start(Vm *vm);

// Restores the defaults. If a signal has halted the program, the process ends here, by that signal.
// Returns `status`, or the status with which foreign code has called exit().
int signals_stop(int status);

// The signal that has halted the program, or 0.
int halting_signal(void);

// Whether Ctrl-C has asked for a pause, as it does under Session.pauses_on_interrupt. Says so once.
bool pause_take(void);

// Withdraws an interrupt that no evaluation has taken, and says whether there was one.
bool interrupt_take(Vm *vm);
