// The kinds of trace line, for the tracer and for all that reads a recorded trace.
#pragma once

#include <stdbool.h>

// X(ID, name)
#define LINE_KINDS(X)                                                               \
  X(CALL, "call")                                                                   \
  X(TAIL_CALL, "tail-call") /* It takes the place of the last call at its depth. */ \
  X(RETURN, "return")                                                               \
  X(LOOP, "loop")                                                                   \
  X(INSTRUCTION, "instruction")                                                     \
  X(RAISE, "raise")                                                                 \
  X(ESCAPE, "escape")                                                               \
  X(REENTRY, "re-entry")                                                            \
  X(LIMIT, "limit")

typedef enum LineKind {
#define X(id, name) LINE_##id,
  LINE_KINDS(X)
#undef X
  // These are never recorded.
  LINE_SKIPPED,   // Stands for the lines that came before those of #:last.
  LINE_NO_RETURN, // Takes the place of the return of a slow call that has no value.
  RECORDED_LINE_KINDS = LINE_SKIPPED,
} LineKind;

extern const char *const line_kind_names[]; // Of the recorded kinds. Ends with null.

static inline bool is_call_line(LineKind kind) {
  return kind == LINE_CALL || kind == LINE_TAIL_CALL;
}

static inline bool is_end_line(LineKind kind) {
  return kind == LINE_RETURN || kind == LINE_NO_RETURN;
}
