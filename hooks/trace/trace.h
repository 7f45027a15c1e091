// The tracer: a hook client that prints calls and returns.
//
// A Trace says what to show and how. Traces that run at once and write to the same place share
// their indentation, and a call that several select is shown once. One that judges calls as they
// end stands alone.
#pragma once

#include "hooks/core/hooks.h"
#include "vm/api/io.h"

// Indices of trace_options.
typedef enum TraceOption {
  TRACE_ONLY,
  TRACE_WITHIN,
  TRACE_UNDER,
  TRACE_MATCH,
  TRACE_IN,
  TRACE_EXCEPT,
  TRACE_DEPTH,
  TRACE_WHEN,
  TRACE_SHOW,
  TRACE_RETURNS,
  TRACE_SLOWER_THAN,
  TRACE_SUMMARY,
  TRACE_SLOWEST,
  TRACE_HISTOGRAM,
  TRACE_PRIMITIVES,
  TRACE_LOOPS,
  TRACE_INSTRUCTIONS,
  TRACE_CALLS,
  TRACE_TIME,
  TRACE_LIMIT,
  TRACE_LAST,
  TRACE_WIDTH,
  TRACE_MAX_INDENT,
  TRACE_PORT,
  TRACE_STYLE,
  TRACE_OPTION_COUNT,
  TRACE_FILTER_COUNT = TRACE_EXCEPT + 1, // The options that come first.
} TraceOption;

typedef enum TraceStyle {
  STYLE_BARS,
  STYLE_STARS,
} TraceStyle;

enum {
  MAX_TRACE_WIDTH = 10000,
  MAX_LAST_LINES = 100000,
  MAX_SLOWEST_CALLS = 1000,
};

extern const Option trace_options[];

// A heap object.
typedef struct Trace {
  InternalHeader header;
  // Every option has a value, which is #f for a filter or Criterion that was not given. Names are
  // filters, and numbers are fixnums. The port may also be a box, which gathers the lines as a list
  // of data, newest first; or a LineConsumer.
  Value options[TRACE_OPTION_COUNT];
  Value to_terminal;
  Value hidden;  // A procedure that stands for the traced expression, and is not shown; or #f.
  Value prefix;  // If it is a symbol, its name starts each line instead of "trace: ".
  Value is_trap; // It outlasts evaluations, and so shows those that are made at a stop too.

  // The tracer's own.
  Value running;
  Value paused;  // The number of the pause that it is silent for, or #f.
  Value leaving; // It waits for a jump, to show that and stop.
  Value lines;   // How many were written; one more than the limit once that has been reported.
  Value awake;   // Whether what #:within and #:under let in is probed.
  Value summary; // What it has gathered since it last showed one, or #f; see summary.h.
} Trace;

static inline Trace *as_trace(Value trace) {
  return as_object(trace);
}

static inline bool trace_has(const Trace *trace, TraceOption option) {
  return trace->options[option] != VALUE_FALSE;
}

static inline int64_t trace_number(const Trace *trace, TraceOption option) {
  return fixnum_value(trace->options[option]);
}

// Whether it has #:last; see flight.h.
static inline bool trace_holds_lines(const Trace *trace) {
  return trace_number(trace, TRACE_LAST) != FIXNUM_MAX;
}

// Whether it judges calls as they end; see timed_call.h.
static inline bool trace_awaits_ends(const Trace *trace) {
  return trace_has(trace, TRACE_SUMMARY) || trace_has(trace, TRACE_SLOWER_THAN) ||
         trace_has(trace, TRACE_RETURNS);
}

// The first of the options that were given which makes it do so, or else TRACE_OPTION_COUNT.
TraceOption option_awaiting_ends(const OptionValues *options);

// A trace that is not yet running. It writes to `destination` unless the options name a port.
// Options that contradict each other raise an error.
Value make_trace(Vm *vm, const OptionValues *options, Value destination);

// Raises an error if the trace names a procedure that does not exist.
void trace_check_names(Vm *vm, Value trace, const OptionValues *options);

// These take a Trace, and set probes (see probe_set()). They never raise or collect, and do nothing
// a second time.
void trace_start(Vm *vm, Value value);
void trace_stop(Vm *vm, Value value);

// For when a jump is on its way out of the traced code: shows that jump alone, and then stops.
static inline void trace_stop_after_jump(Value trace) {
  as_trace(trace)->leaving = VALUE_TRUE;
}

// Lets a trace write as many lines again as its limit allows.
void trace_renew(Vm *vm, Value value);
