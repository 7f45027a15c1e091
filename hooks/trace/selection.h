// Which code the options of one trace select. Nothing here has any effect.
#pragma once

#include "hooks/trace/trace.h"

// Whether it may write a line now.
static inline bool trace_is_live(const Trace *trace) {
  return trace->running == VALUE_TRUE && trace->paused == VALUE_FALSE &&
         fixnum_value(trace->lines) <= trace_number(trace, TRACE_LIMIT);
}

// `scopes` lists the filters of #:within and #:under whose procedures are running.
bool is_scope_active(Value scopes, Value filter);

typedef struct Candidate {
  const Code *code;
  Value procedure; // Or #f, if only the code is known.
  bool within;     // Whether the trace's #:within is active,
  bool under;      // and its #:under.
} Candidate;

// By every option but #:when, for a call that would be shown at `depth`.
bool trace_selects(const Trace *trace, Candidate candidate, Value scopes, int64_t depth);

// What its lines call a procedure: a symbol, or #f. A closure or a parameter that has no name of
// its own takes that of the variable by which the trace chose it.
Value trace_label(const Trace *trace, Value procedure);

// Whether it shows the lines of TRACE_LOOPS or TRACE_INSTRUCTIONS, in code that it selects.
bool trace_shows_inside(const Trace *trace, TraceOption option, const Code *code);

// The set of ProbePoint that it needs in some code.
unsigned trace_points(const Trace *trace, const Code *code);
