// Frames as users know them, and their variables.
//
// Sonde's internal procedures are left out, and a lambda that a built-in macro made is one frame
// with the procedure that it is written in. Nothing here collects.
#pragma once

#include "vm/api/code.h"

typedef struct ShownFrame {
  size_t number;   // From 0 for the newest.
  Code *procedure; // What users take to be running.
  Frame newest;    // It has the position, and the innermost variables.
  Frame oldest; // It has the arguments if its code is `procedure`; a tail call may have lost them.
} ShownFrame;

// Zeroed, it is at its end.
typedef struct ShownWalk {
  Frame frame;     // The next one to show,
  Code *procedure; // and its procedure; null at the end.
  size_t count;
  size_t floor; // Frames with fewer words beneath them are left out.
} ShownWalk;

// What users take a frame of `code` to belong to; null if it is none of their concern.
Code *shown_procedure(Vm *vm, Code *code);

ShownWalk begin_shown_walk(Vm *vm, const Frame *newest, size_t floor);
bool next_shown_frame(Vm *vm, ShownWalk *walk, ShownFrame *shown);

// For frames of one walk.
static inline bool is_same_frame(const Frame *a, const Frame *b) {
  return a->words_beneath == b->words_beneath && a->origin == b->origin;
}

Position shown_position(Vm *vm, const ShownFrame *shown);

// A new list, or #f if a tail call has lost them.
Value shown_arguments(Vm *vm, const ShownFrame *shown);

typedef struct ShownVariable {
  Value name;
  Value value;
  bool is_helper; // It names an internal procedure for good, and is not worth listing.

  // To assign it: store in `box`, if that is a box; or else in this register, unless `refusal`
  // says why that cannot be done.
  Value box;
  const Frame *frame;
  uint32_t index;
  const char *refusal;
} ShownVariable;

typedef ARRAY(ShownVariable) ShownVariables;

// The variables in scope, outermost first, in scratch memory. Of those that belong to enclosing
// procedures, a frame has only the ones that its procedure mentions.
ShownVariables frame_variables(Vm *vm, const ShownFrame *shown);

// The same for a call that has yet to begin. A built-in has none.
ShownVariables call_variables(Vm *vm, Value procedure, Value arguments);

// Those that a procedure of the user's has from the ones around it.
ShownVariables closure_variables(Vm *vm, Value procedure);

// Null if there is none.
ShownVariable *find_variable(ShownVariables variables, Value name);

// That of the parameter that arrives in register `index`; or #f.
Value parameter_name(const Code *clause, uint32_t index);
