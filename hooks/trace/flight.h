// The flight recorder: a trace with #:last holds its newest lines back, and shows them at the end.
// A summary is held back likewise.
//
// Nothing here collects. Showing lines forgets them, so the trace starts afresh.
#pragma once

#include "hooks/trace/line.h"

// For hook handlers: holds a line, as it would read now, in place of the oldest.
void flight_hold(Vm *vm, Value trace, const TraceLine *line);

// Notes that a trace has begun a summary.
void flight_await_summary(Vm *vm, Value trace);

// What lets a user make a summary's slowest calls again.
typedef struct CallBinder {
  bool (*is_heard_on)(Vm *vm, const Port *port); // Whether its user reads what goes there.
  const char *(*bind)(Vm *vm, Value procedure);  // Gives the name that it chose, or null.
} CallBinder;

// These three raise nothing, and give the outcome of writing.

// Shows what one trace holds.
Outcome flight_show(Vm *vm, Value trace);

// Shows what each trace holds, running or not: for when an evaluation ends, fails or stops.
Outcome flights_show_all(Vm *vm);
Outcome flights_show_and_bind(Vm *vm, const CallBinder *binder);
