// One line of a trace, between the tracer, which decides what to show, and the forms it can take.
#pragma once

#include "hooks/trace/line_kind.h"
#include "hooks/trace/trace.h"
#include "vm/api/code.h"

// The time from the last call that was shown in a frame to its next tail call, or to its return.
typedef struct Lap {
  bool is_given; // It is, with #:time?, in a frame that has shown a tail call.
  Value name;    // Of that call, or #f.
  int64_t nanoseconds;
} Lap;

typedef struct TraceLine {
  LineKind kind;
  int64_t depth; // From 0.
  // The arguments, results, loop variables, condition, limit or number skipped.
  size_t count;
  const Value *values;

  Code *code;            // A call or a return: whose call it is.
  int64_t nanoseconds;   // LINE_RETURN, with #:time?: since the frame was first shown.
  const TimeUsage *used; // Where those went, for a call that is judged as it ends; or null.
  Lap lap;               // LINE_TAIL_CALL, LINE_RETURN.
  const Frame *frame;    // LINE_INSTRUCTION.
  Value name;            // A call or a loop. It is #f for an anonymous procedure,
  Position position;     // which is known by this.
  const Value *names;    // LINE_LOOP: a symbol or #f for each value.
  ThreadId thread;       // trace_show() sets it, unless it is the main one.
} TraceLine;

// The main thread's lines look as they do in a program that has no other.
static inline bool names_thread(const TraceLine *line) {
  return line->thread > MAIN_THREAD;
}

// A line whose values are those that `result` stands for.
static inline TraceLine line_of_results(LineKind kind, int64_t depth, const Value *result) {
  const Value *values = is_values(*result) ? as_values(*result)->items : result;
  return (TraceLine){kind, depth, result_count(*result), .values = values};
}

// A destination that takes the lines themselves. `put` must not raise or collect.
typedef struct LineConsumer {
  void (*put)(Vm *vm, struct LineConsumer *self, const Trace *trace, const TraceLine *line);
} LineConsumer;

// It borrows the consumer, which must last for as long as a trace that writes to it runs.
Value make_line_consumer(Vm *vm, LineConsumer *consumer);

// These are for hook handlers. None collects.

// Sends it to the destination of `value`, a Trace. A trace falls silent at its limit; and when it
// cannot write, which gives the program the error.
void trace_show(Vm *vm, Value value, const TraceLine *line);

typedef struct LineText {
  const char *bytes;
  size_t length;
} LineText;

// The two steps of that for a port. The text is good until the next line is made; writing it may
// raise.
LineText trace_line_text(Vm *vm, const Trace *trace, const TraceLine *line);
void write_trace_text(Vm *vm, const Trace *trace, LineText text);

// Its text without the prefix, the bars or the newline, with the room that an outermost line has.
// It is good until the next line is made.
const char *trace_line_body(Vm *vm, const Trace *trace, const TraceLine *line, size_t *length);

// Whether such a text leaves nothing out, and has room after the prefix and the bars of `line`.
bool trace_body_fits(const Trace *trace, const TraceLine *line, const char *body);

// As trace_line_body(), with only the room that the prefix and the bars leave.
const char *trace_line_fitted_body(Vm *vm, const Trace *trace, const TraceLine *line,
                                   size_t *length);

// The whole line, with its newline, for such a text. Of `line` it reads the kind, depth and thread.
const char *trace_line_around(Vm *vm, const Trace *trace, const TraceLine *line, const char *body,
                              size_t *length);

// Any text as a line: made harmless, and cut to the trace's width.
LineText trace_plain_text(Vm *vm, const Trace *trace, const char *plain);

// The call of a call line alone, in this many columns. It is good until the next line is made.
const char *trace_call_text(Vm *vm, const TraceLine *line, size_t columns);

typedef struct DurationText {
  char text[32];
} DurationText;

// Such as "12.70 ms".
DurationText duration_text(int64_t nanoseconds);

// Such as "1.20 ms in GC, 0 off the CPU". Compiling is named only if there was some.
Phrase usage_text(const TimeUsage *used);

// A duration as data has it.
Value seconds_datum(Vm *vm, int64_t nanoseconds);

// A list such as (call 0 fibo 3), or (thread 2 (call 0 fibo 3)).
Value trace_line_datum(Vm *vm, const Trace *trace, const TraceLine *line);

// The instruction that `frame` is about to run, disassembled. It is good until the next call.
const char *instruction_text(Vm *vm, const Frame *frame);
