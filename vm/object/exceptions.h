// Reading exceptions, which have two forms. `error`, `throw` and built-ins raise error objects.
// What a program makes from Guile's exception types is a record, or a compound record that lists
// several of those; see vm/scheme/guile/exceptions.scm.
#pragma once

#include "vm/object/state.h"

// The name of the type whose two fields are the key and the arguments for `catch`.
#define THROWN_TYPE "&exception-with-kind-and-args"

static inline bool is_exception_record(Value value) {
  return is_record(value) && record_type_has(as_record(value)->type, RECORDS_ARE_EXCEPTIONS);
}

static inline bool is_exception(Value value) {
  return is_error(value) || is_exception_record(value);
}

// A field of the first component whose type has that name, or extends one that has. Gives
// `otherwise` if there is none, or `value` is no exception record.
Value exception_field(Value value, const char *type_name, size_t index, Value otherwise);

// These take either form. A record that has no message is described by the names of its types, and
// has their fields as its irritants.
Value exception_origin(Value exception);
Value exception_message(Vm *vm, Value exception);
Value exception_irritants(Vm *vm, Value exception);
