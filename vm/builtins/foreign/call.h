// Calls from Scheme into C: foreign procedures and finalizers.
//
// Nothing ever unwinds through C's frames. When a callback ends in any way but by returning, its
// outcome is held in the call, C gets zero from it and from every later callback of that call, and
// the outcome goes on its way once C has returned.
#pragma once

#include "vm/exec/run.h"

typedef struct ForeignCall {
  bool failed;
  Outcome outcome; // If it has failed; its values are then roots.
} ForeignCall;

// For a callback, whose outcome is not OUTCOME_RETURNED.
void foreign_call_fail(Vm *vm, ForeignCall *call, Outcome outcome);

// For the caller of C, once a call has failed. The values are roots no longer.
Outcome take_failure(Vm *vm, ForeignCall *call);

// argv[index], as a pointer that is not null.
Value function_argument(Vm *vm, const Value *argv, size_t index);

// Once `pointer` is unreachable, the C function is called with its address. A null pointer never
// is.
void add_finalizer(Vm *vm, Value pointer, Value function);

// Calls the finalizers that collections have made due, and ends the other expired handles. As it
// may call Scheme, it is for control built-ins, and may collect.
void run_finalizers(Vm *vm);

// As vm_propagate(), but hooks see a raise only once, and what ends the evaluation keeps the
// callback's frames for its backtrace. Returns as tail_call() does.
Value pass_on_failure(Vm *vm, Outcome outcome);
