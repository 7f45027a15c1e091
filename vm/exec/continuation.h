// First-class continuations.
#pragma once

#include "vm/exec/probe.h"
#include "vm/exec/stack.h"

// A closure, whose free variables these are.
typedef struct Continuation {
  Header header;
  Code *code;
  Captured frames;
  DynamicState dynamic;
  Value run; // The serial of the run that it belongs to.
} Continuation;

static inline Continuation *as_continuation(Value value) {
  return untag(value, TAG_CLOSURE);
}

bool is_continuation(Value value);

// Whether it is of a thread other than the main one, outside any call from C that that has made.
static inline bool is_continuation_of_started_thread(Value continuation) {
  return fixnum_value(as_continuation(continuation)->run) < 0;
}

// Gives `result` to a continuation, running `dynamic-wind` thunks on the way. For control
// built-ins, which return what this returns.
Value throw_to_continuation(Vm *vm, Value continuation, Value result, TransferCause cause);
