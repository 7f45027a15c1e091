// Running Scheme code in the middle of an expansion.
//
// It runs in a shelter, so the expander's values and scratch memory stay good. An
// error, an exit or Ctrl-C in that code abandons the expansion.
#pragma once

#include "vm/exec/run.h"
#include "vm/front/expand/expander.h"

// `place` is the syntax on whose behalf the call is made; it places a failure that has no place.
Value call_now(Expander *expander, Value place, Value procedure, size_t count,
               const Value *arguments);

// The same in two halves, for a caller that has something to undo between them.
Outcome try_now(Vm *vm, Value procedure, size_t count, const Value *arguments);
Value take_outcome(Vm *vm, Outcome outcome, Value place);

// The value of an expression, which sees local macros but no local variables.
Value evaluate_now(Expander *expander, Value syntax);
