// What the built-ins on arrays, bit vectors and typed vectors share.
#pragma once

#include "vm/array/array.h"
#include "vm/builtins/data/sequence.h"
#include "vm/object/scratch_text.h"

// Stores argv[index] in a root.
static inline Value store_argument(Vm *vm, const Value *argv, size_t index, Value root,
                                   size_t place) {
  if (UNLIKELY(!root_set(vm, root, place, argv[index])))
    raise_bad_element(vm, root_kind(root), argv[index],
                      scratch_printf(vm, "argument %zu", index + 1));
  return VALUE_UNSPECIFIED;
}

// Stores argv[index] in each element of an array.
static inline void fill_with_argument(Vm *vm, const Value *argv, size_t index, Value array) {
  for (size_t i = 0, size = array_size(array); i < size; i++)
    store_argument(vm, argv, index, array_root(array), array_place(array, i));
}

// A new root, for the arguments `length [fill]`.
static inline Value filled_root(Vm *vm, size_t argc, const Value *argv, ElementKind kind) {
  Value root = make_root(vm, kind, count_argument(vm, argv, 0));
  if (argc > 1 && argv[1] != VALUE_UNSPECIFIED)
    fill_with_argument(vm, argv, 1, root);
  return root;
}

static inline Value root_of_arguments(Vm *vm, size_t argc, const Value *argv, ElementKind kind) {
  Value root = make_root(vm, kind, argc);
  for (size_t i = 0; i < argc; i++)
    store_argument(vm, argv, i, root, i);
  return root;
}

// A new root of the items of the list argv[0].
static inline Value root_of_list(Vm *vm, const Value *argv, ElementKind kind) {
  Value root = make_root(vm, kind, list_argument(vm, argv, 0));
  size_t place = 0;
  for (Value list = argv[0]; is_pair(list); list = cdr(list), place++)
    if (!root_set(vm, root, place, car(list)))
      raise_bad_element(vm, kind, car(list), scratch_printf(vm, "element %zu", place + 1));
  return root;
}
