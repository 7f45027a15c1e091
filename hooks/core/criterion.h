// A criterion: the `#:when` of a breakpoint or a trace, or a trace's `#:show` or `#:returns`. The
// manual calls the first a condition, which in the code means an object that is raised.
//
// Its test is a predicate, which is applied to a call's arguments; or an expression, which is
// evaluated in the scope of the place that was reached, and may in turn give such a predicate. One
// that it makes without using a variable of the place is kept, with whatever state it has. Of the
// errors, the first is reported.
#pragma once

#include "hooks/core/hooks.h"
#include "vm/api/code.h"

// A heap object.
typedef struct Criterion {
  InternalHeader header;
  Value test;  // A procedure, or an expression as syntax.
  Value outer; // Further variables that the expression sees, as a list of (name . box).
  Value trap;  // The number of the trap that has it, for the warning; or #f.

  // Private.
  Value predicate; // Or #f.
  Value compiled;  // A list of (procedure serial name ...): one for each scope that was met.
  Value has_warned;
  Value client_port; // For the warning, if a client in another process made it; or #f.
} Criterion;

static inline Criterion *as_criterion(Value criterion) {
  return as_object(criterion);
}

// A fault in an expression's syntax shows only when it is evaluated.
Value make_criterion(Vm *vm, Value test);

// Its test as it was given: a procedure, or a datum.
Value criterion_datum(Vm *vm, Value criterion);

// An expression may mention optional parameters, so a call that has any must first bind them: it is
// tested at the instruction that ends_prologue().
static inline bool criterion_waits_for_prologue(Value criterion, const Code *code) {
  return code->has_prologue && criterion != VALUE_FALSE &&
         !is_procedure(as_criterion(criterion)->test);
}

// These are for a handler of HOOK_APPLY or HOOK_INSTRUCTION, as `event` says. They may collect.

// An error counts as false.
bool criterion_holds(Vm *vm, Value criterion, HookKind event);

// Its values, as one result; or VALUE_UNBOUND after an error.
Value criterion_result(Vm *vm, Value criterion, HookKind event);

// The same for the message of a log point.
Value criterion_message(Vm *vm, Value criterion, HookKind event);

// For a handler of HOOK_RETURN: whether the predicate is true of the values in vm->result. An
// expression must give a predicate, and sees the library of `code` but none of its variables.
bool criterion_accepts_result(Vm *vm, Value criterion, const Code *code);
