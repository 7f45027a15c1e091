// What a trace with #:summary? gathers: a row for each procedure, and the slowest calls.
//
// The flight recorder shows a summary when it would show lines, and the trace then starts a new
// one. Nothing here collects.
#pragma once

#include "hooks/trace/flight.h"
#include "hooks/trace/histogram.h"
#include "hooks/trace/timed_call.h"

typedef struct SummaryRow {
  uint64_t serial; // Of the procedure's Code.
  Value name;      // A pinned symbol, or #f.
  CodeOrigin origin;
  Position position;
  // The nanoseconds during which some call was in progress, so a recursion counts once; summed over
  // the threads.
  int64_t total;
  int64_t main_part; // That of the main thread.
  Histogram durations;
  uint64_t rounds;     // Calls that are not among those; see timed_call.h.
  uint64_t unreturned; // Calls among them that have no value.
} SummaryRow;

typedef struct SlowCall {
  Value call; // A TimedCall, and a root.
  TimeUsage used;
  bool has_returned;
} SlowCall;

// The data of a resource.
typedef struct Summary {
  ARRAY(SummaryRow *) rows;
  Map row_indices;         // By serial and name.
  uint32_t latest_row;     // The index that was last looked up.
  Map part_indices;        // By row and thread,
  ARRAY(int64_t) parts;    // each other thread's part of the row's total.
  ARRAY(SlowCall) slowest; // Slowest first. It has all its room from the start, so roots stay put.
} Summary;

// Gives the trace a summary, if it has none.
Summary *summary_open(Vm *vm, Value trace);

// Takes the trace's summary away, and frees it.
void summary_close(Vm *vm, Trace *trace);

// Finds the row for a call that begins.
void summary_expect(Vm *vm, Value trace, TimedCall *call);

// Counts a call that has ended at the reading `now`. One that was counted when a jump left it only
// gets its new time.
void summary_count(Vm *vm, Value trace, TimedCall *call, const TimeUsage *now, bool has_returned);

// From summary_report.c: sends the trace's summary to its destination. `binder` may be null.
void summary_report(Vm *vm, const Trace *trace, const CallBinder *binder);
