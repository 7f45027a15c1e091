// C's types as (system foreign) writes them, and the conversion of values to and from each.
//
// A type is an integer code, the symbol `*`, or for a struct a list of types. It is checked once,
// and from then on libffi's description stands for it. Nothing here collects.
#pragma once

#include "vm/object/state.h"

#include <ffi.h>

enum {
  // Of all of a function's arguments and its result, which take C stack.
  MAX_CALL_BYTES = 8192,
};

typedef struct Signature {
  ffi_cif cif;
  size_t words; // That the arguments and the result take, each padded to whole words.
} Signature;

// Checks any type but void, and describes it in scratch memory.
const ffi_type *checked_type(Vm *vm, Value type);

// Checks the result type at argv[0] and the list of argument types at argv[2], and gives the size
// of the memory that their signature needs.
size_t signature_size(Vm *vm, const Value *argv);

// Builds that signature at the start of such memory, which must not move. It never raises.
Signature *signature_build(void *memory, const Value *argv);

// The type in whose form libffi passes a result: small integers are widened.
const ffi_type *widened_type(const ffi_type *type);

// A struct gives a pointer to a copy of it; void gives an unspecified value.
Value value_from_c(Vm *vm, const ffi_type *type, const void *memory);

// Returns false if the type cannot hold the value. A struct is given as a pointer to it.
bool value_to_c(Vm *vm, const ffi_type *type, Value value, void *memory);

// The error for that. `role` says where the value was given, such as "argument 2".
_Noreturn void raise_unconvertible(Vm *vm, const ffi_type *type, Value value, const char *role);

static inline size_t type_words(const ffi_type *type) {
  return round_to_words(type->size) / sizeof(Value);
}
