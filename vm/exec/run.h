// Calling Scheme from C.
#pragma once

#include "vm/base/position.h"
#include "vm/object/state.h"

typedef enum OutcomeKind {
  OUTCOME_RETURNED,    // `value` is the result, which may stand for several.
  OUTCOME_RAISED,      // `value` was raised and not caught.
  OUTCOME_INTERRUPTED, // By REQUEST_INTERRUPT.
  OUTCOME_EXITED,      // `value` is the status, a fixnum.
  OUTCOME_ESCAPED,     // To a continuation of an enclosing call: pass it to vm_propagate().
} OutcomeKind;

// Its values are not roots.
typedef struct Outcome {
  OutcomeKind kind;
  Value value;
  Value continuation; // Where it was raised or interrupted, for frame_in_continuation(); or #f.
  Position position;  // The same as a place in the user's code, or NO_POSITION.
} Outcome;

// Calls a procedure, with no exception handlers installed, and always returns. An uncaught error
// first runs the `after` thunks of the extents that it leaves. It may collect.
//
// Calls nest: probe handlers and control built-ins may make them, and find vm->procedure,
// vm->arguments and vm->result kept. A continuation of a call that has ended can be resumed in a
// later one, and then ends that.
Outcome vm_call(Vm *vm, Value procedure, size_t count, const Value *arguments);

// Runs C code that may raise, in the same way. It too may collect, even as it returns.
Outcome vm_protect(Vm *vm, Value (*body)(Vm *vm, void *context), void *context);

// Inside a call: gives a nested call's result, or carries its error, exit or escape onward.
Value vm_propagate(Vm *vm, Outcome outcome);
