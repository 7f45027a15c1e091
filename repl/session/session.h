// What the REPL remembers between evaluations: numbered values, levels and settings.
#pragma once

#include "repl/session/brackets.h"
#include "repl/session/meter.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

// Where a session stands in what has been typed; see repl/loop/input.h.
typedef struct Input {
  bool interactive;
  bool ended;         // The pipe is empty, or the user pressed Ctrl-D in this entry.
  int prompt_columns; // Of the entry's first line.
  Cursor cursor;      // What lies before it has been dealt with.
  size_t entry_start; // The offset of the lines that were taken since all was last dealt with,
  Brackets brackets;  // and their state.
} Input;

// An error's level is only its continuation, so it holds no C frame, and any number of them cost an
// evaluation nothing. A stop's level runs inside the evaluation that it has stopped; see stop.h.
typedef struct Level {
  // The error; or for a stop, OUTCOME_RETURNED with the continuation, and as its value the call of
  // a built-in that is about to be made, as a list, or #f. Its values are roots.
  Outcome cause;
  size_t selected; // The number of the frame that expressions are evaluated in.
  size_t depth;    // From 1.
  // Roots; see level_scope.h.
  Value copies;
  Value defined;
  struct Level *outer;
  // The level whose frame the last expression here saw: this one, an outer one, or null.
  const struct Level *lender;
} Level;

static inline bool is_stop(const Level *level) {
  return level && level->cause.kind == OUTCOME_RETURNED;
}

typedef struct Session {
  // The session talks to its user through these ports, whatever the program makes current. They
  // start as the standard ports.
  Port *input_port;
  Port *output_port;
  Port *error_port;

  Input input;
  Level *level; // Null at the top.
  size_t value_count;
  bool forgets_values;
  bool has_failed;  // Some error went uncaught.
  bool is_aborting; // Every stopped evaluation is being ended.
  bool has_ended;
  VmOptions at_start;
  Reading used_at_stops;
} Session;

Session *session_of(Vm *vm);

static inline size_t session_depth(const Session *session) {
  return session->level ? session->level->depth : 0;
}

void session_enter_level(Vm *vm, const Outcome *cause);

// Leaving the top ends the session.
void session_leave_level(Vm *vm);

// How many words beneath a frame belong to a stopped evaluation, and not to the frame's own.
size_t session_floor(Vm *vm, const Frame *frame);

// Binds the next `$N` to a value, and writes `$N = `. Returns how many columns that takes.
size_t session_label_value(Vm *vm, Port *port, Value value);

// Writes each of the values that `result` stands for, labelled, on the output port.
// With `uses_own_printers`, a record's printer is called if it has one.
void session_show_values(Vm *vm, Value result, bool uses_own_printers);
