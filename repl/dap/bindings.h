// The named things that an editor lists: fields and variables. Each function gives a new list of
// (name . value), and none collects or calls Scheme.
#pragma once

#include "hooks/core/shown_frame.h"
#include "vm/api/values.h"

// Those of a record, a closure, an error object, a box, or a pair that starts no proper list.
Value fields_of(Vm *vm, Value value);

// Those of the variables that are worth listing.
Value variable_bindings(Vm *vm, ShownVariables variables);

// The top-level variables that a procedure's code reads or assigns, other than to call them.
Value global_bindings(Vm *vm, const Code *procedure);
