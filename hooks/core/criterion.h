// A criterion: the `#:when` of a breakpoint or a trace. The manual calls it a condition, which in
// the code means an object that is raised.
//
// Its test is a predicate, which is applied to a call's arguments; or an expression, which is
// evaluated in the scope of the place that was reached, and may in turn give such a predicate. An
// error counts as false, and the first is reported.
#pragma once

#include "hooks/core/hooks.h"

// A heap object.
typedef struct Criterion {
  InternalHeader header;
  Value test;  // A procedure, or an expression as syntax.
  Value outer; // Further variables that the expression sees, as a list of (name . box).
  Value trap;  // The number of the trap that has it, for the warning; or #f.
  // If true, a predicate that the expression gives without using a variable of the call is kept,
  // with whatever state it has, and the expression is not evaluated again.
  Value keeps_predicate;

  // Private.
  Value predicate; // Or #f.
  Value compiled;  // A list of (procedure serial name ...): one for each scope that was met.
  Value has_warned;
} Criterion;

static inline Criterion *as_criterion(Value criterion) {
  return as_object(criterion);
}

// A fault in an expression's syntax shows only when it is evaluated.
Value make_criterion(Vm *vm, Value test);

// Its test as it was given: a procedure, or a datum.
Value criterion_datum(Vm *vm, Value criterion);

// For a handler of HOOK_APPLY or HOOK_INSTRUCTION, as `event` says. It may collect.
bool criterion_holds(Vm *vm, Value criterion, HookKind event);
