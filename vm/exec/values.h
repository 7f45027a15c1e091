// Returning several values, or none.
//
// They travel as one object of TYPE_VALUES, which only a call that asks for it ever receives. The
// producer looks at the call that it returns to, so a single value is returned with no check.
#pragma once

#include "vm/exec/frame.h"

// What a call does with the values that come back to it.
typedef enum Receiver {
  RECEIVER_BENEATH, // It is a tail call, or no call at all: an older frame decides.
  RECEIVER_ONE,     // It takes the first, and there must be one.
  RECEIVER_ALL,     // It takes the object, or ignores the values.
} Receiver;

Receiver receiver_at(const Code *clause, uint32_t pc);

// The same for a call in native code, looking through the calls that it is inlined at.
Receiver receiver_of(const Origin *origin);

// What to return to the newest frame for `result`, which may stand for several values. It raises if
// there are none and the frame needs one.
Value give_result(Vm *vm, Value result);

// The same for values in a row.
Value give_values(Vm *vm, size_t count, const Value *items);

// The values that a result stands for, as a list.
Value result_list(Vm *vm, Value result);
