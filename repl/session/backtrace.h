// Showing the frames of a continuation, numbered from 0 for the newest. Nothing here collects.
#pragma once

#include "hooks/core/shown_frame.h"
#include "vm/api/io.h"

// As level_find_frame(), at the current session's level.
bool find_shown_frame(Vm *vm, Value continuation, size_t number, ShownFrame *shown);

// One line, such as `2  (fibo 4) at fibo.scm:6:10`.
void show_frame(Vm *vm, Port *port, const ShownFrame *shown, size_t columns);

// The same, with no number, for a built-in or a foreign function. `arguments` is a list, or #f.
void show_frameless_call(Vm *vm, Port *port, Value name, Value arguments, size_t columns);

// A line `NAME = VALUE` for each variable, or one that says that there is none.
void show_locals(Vm *vm, Port *port, const ShownFrame *shown, size_t columns);

typedef struct BacktraceLayout {
  size_t rows; // After this many, all frames but the oldest are folded.
  bool folds_recursion;
  bool with_variables;
  size_t columns;
  bool ignores_stops; // The frames are those of another thread than the one that has stopped.
} BacktraceLayout;

// `builtin` is the name of one that has been called and has no frame, or #f. The time is linear in
// the number of frames, and it allocates only for those that it shows.
void show_backtrace(Vm *vm, Port *port, Value continuation, Value builtin, BacktraceLayout layout);
