// Pointers to C's memory, as Scheme values. Nothing here collects.
#pragma once

#include "vm/exec/builtin.h"

// `owner` is the bytevector that the address is in, the symbol that it was looked up by, a box of
// the object that it stands for, or #f. Every null pointer is the same object.
Value make_foreign_pointer(Vm *vm, const void *address, Value owner);

// Makes the value live for as long as the pointer does.
void pointer_keep(Vm *vm, Value pointer, Value value);

// A pointer to the start of a bytevector, which is pinned.
Value pointer_to_bytevector(Vm *vm, Value bytevector);

// The address of `size` bytes that are about to be used. It raises an error for a null pointer, and
// for one into a bytevector that ends too soon.
uint8_t *pointer_memory(Vm *vm, Value pointer, size_t size);

static inline Value pointer_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_foreign_pointer, "a pointer");
}
