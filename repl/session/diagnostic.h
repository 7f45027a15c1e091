// Telling users what went wrong, and where. Nothing here collects.
#pragma once

#include "repl/session/backtrace.h"
#include "vm/api/run.h"

enum {
  EXIT_USAGE = 2 // The status for a command or an option that is wrong.
};

// The line of `position`, cut to the width around it, and a caret beneath. Nothing if the position
// is not in the user's code.
void show_source(Vm *vm, Port *port, Position position);

// The same, with a mark under all of the expression that starts there.
void show_expression(Vm *vm, Port *port, Position position);

// For an error or an interrupt: `FILE:LINE:COLUMN: message`, then the source.
void show_failure(Vm *vm, Port *port, const Outcome *outcome);

// Its frames, with a note if the VM kept only some.
void show_error_backtrace(Vm *vm, Port *port, const Outcome *outcome, BacktraceLayout layout);

// Shows a failure on standard error, with a short backtrace if asked. It never raises.
void report_failure(Vm *vm, const Outcome *outcome, bool with_backtrace);
