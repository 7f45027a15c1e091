// The flight recorder: a trace with #:last holds its newest lines back, and shows them at the end.
//
// Nothing here collects. Showing lines forgets them, so the trace starts afresh.
#pragma once

#include "hooks/trace/line.h"

// For hook handlers: holds a line, as it would read now, in place of the oldest.
void flight_hold(Vm *vm, Value trace, const TraceLine *line);

// These two raise nothing, and give the outcome of writing.

// Shows what one trace holds.
Outcome flight_show(Vm *vm, Value trace);

// Shows what each trace holds, running or not: for when an evaluation ends, fails or stops.
Outcome flights_show_all(Vm *vm);
