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
