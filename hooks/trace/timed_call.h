// The calls of a trace that judges them as they end: one with #:summary?, #:slower-than or
// #:returns.
//
// A call lasts until it has a value, so a frame may hold several, each having made the next as a
// tail call. A tail call of a procedure that the frame already holds is only counted, as a *round*
// of the earlier call, so that a loop runs in constant space.
#pragma once

#include "hooks/core/usage.h"
#include "hooks/trace/trace.h"

// A TimeUsage as fixnums.
typedef struct HeldUsage {
  Value elapsed;
  Value collecting;
  Value compiling;
  Value off_cpu;
} HeldUsage;

typedef enum Progress {
  CALL_RUNNING,
  CALL_LEFT, // A jump has left it, and it was judged then. A continuation may yet bring it back.
  CALL_RETURNED,
} Progress;

// A heap object, which all the copies of a frame share.
typedef struct TimedCall {
  InternalHeader header;
  Value earlier; // The call before it in its frame, or #f.
  Value procedure;
  Value name;      // As trace_label() gives it.
  Value arguments; // A list; empty if the trace will never show them.
  Value shown;     // The same, or what #:show gave in their place.
  Value progress;  // A Progress.
  Value rounds;    // Those that no summary has counted yet.
  HeldUsage began;

  // For summary.c.
  Value summary;      // The one that has a row for it, or #f.
  Value row;          // The index of that row,
  Value total_before; // and its thread's part of the total when the call began.
  Value counted;      // The nanoseconds that the row has for it, or #f.
} TimedCall;

static inline TimedCall *as_timed_call(Value call) {
  return as_object(call);
}

// The nanoseconds that a call has taken by a reading of usage_now(), and where they went. The clock
// is set back after a stop, so it may be behind a call that began there.
static inline int64_t timed_call_elapsed(const TimedCall *call, const TimeUsage *now) {
  int64_t elapsed = now->elapsed - fixnum_value(call->began.elapsed);
  return elapsed > 0 ? elapsed : 0;
}

TimeUsage timed_call_usage(const TimedCall *call, const TimeUsage *now);

// These are for hook handlers. `calls` is a frame's newest TimedCall, or #f.

// Notes a call, and gives the frame's new `calls`. `stand_in` is what #:show gave, or
// VALUE_UNBOUND. It does not collect.
Value timed_call_begin(Vm *vm, Value trace, Value calls, Value procedure, ValueRow arguments,
                       Value stand_in);

// Judges the calls of a frame that has returned vm->result. It may collect.
void timed_calls_return(Vm *vm, Value trace, Value calls, int64_t depth);

// The same for a frame that a jump leaves, or that outlasts the trace. It does not collect.
void timed_calls_leave(Vm *vm, Value trace, Value calls, int64_t depth);

// The line that shows a call. Its values are in scratch memory.
struct TraceLine timed_call_line(Vm *vm, const TimedCall *call, int64_t depth);
