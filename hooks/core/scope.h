// Evaluating an expression among a frame's variables. These may raise, and never collect.
//
// A variable that the program assigns lives in a box, which the expression shares. Any other is
// copied, and a changed copy is written back afterwards, where that can be done.
#pragma once

#include "hooks/core/shown_frame.h"

typedef struct Scope {
  const Code *code; // Its library's names are in scope too.
  ShownVariables variables;
} Scope;

// Of the variables, as a list; see vm/front/within.h.
Value scope_names(Vm *vm, const Scope *scope);

// A procedure of no arguments, from what compile_within() gave for those names. Each copy is added
// to the list `copies`, unless that is null.
Value scope_close(Vm *vm, const Scope *scope, Value compiled, Value *copies);

// Assigns each variable whose copy has changed. If one cannot be, raises an error that says why.
void scope_write_back(Vm *vm, const Scope *scope, Value copies, Position place);
