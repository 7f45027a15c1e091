// The vectors of SRFI 4. As in Guile, they are bytevectors that know their kind of element, and the
// accessors of each kind take any bytevector.
#include "vm/builtins/guile/array_arguments.h"

static inline size_t length_argument(Vm *vm, const Value *argv, ElementKind kind) {
  size_t bytes = header_length(bytevector_argument(vm, argv, 0)->header);
  size_t size = element_types[kind].size;
  if (UNLIKELY(bytes % size != 0))
    raise_wrong_type(vm, 0, argv[0], scratch_printf(vm, "a multiple of %zu bytes", size));
  return bytes / size;
}

static inline uint8_t *element_argument(Vm *vm, const Value *argv, ElementKind kind) {
  const Bytevector *vector = bytevector_argument(vm, argv, 0);
  size_t size = element_types[kind].size;
  int64_t last = (int64_t)(header_length(vector->header) / size) - 1;
  return vector->bytes + range_argument(vm, argv, 1, 0, last) * size;
}

static ALWAYS_INLINE Value element_set(Vm *vm, const Value *argv, ElementKind kind) {
  if (UNLIKELY(!pack_number(vm, argv[2], element_argument(vm, argv, kind), element_packing(kind))))
    raise_bad_element(vm, kind, argv[2], "argument 3");
  return VALUE_UNSPECIFIED;
}

static Value to_list(Vm *vm, const Value *argv, ElementKind kind) {
  Packing packing = element_packing(kind);
  Value list = VALUE_NULL;
  for (size_t i = length_argument(vm, argv, kind); i-- > 0;) {
    const uint8_t *bytes = as_bytevector(argv[0])->bytes + i * packing.size;
    list = cons(vm, unpack_number(vm, bytes, packing), list);
  }
  return list;
}

#define X(KIND, name, encoding, size)                                                              \
  BUILTIN(is_##name, #name "vector?", 1, 1, "object", "Whether it is a vector of " #name ".") {    \
    return make_boolean(is_bytevector(argv[0]) && as_bytevector(argv[0])->kind == ELEMENT_##KIND); \
  }                                                                                                \
  BUILTIN(make_##name, "make-" #name "vector", 1, 2, "length [fill]",                              \
          "A new vector of " #name ", filled with the number or with zeros.") {                    \
    return filled_root(vm, argc, argv, ELEMENT_##KIND);                                            \
  }                                                                                                \
  BUILTIN(name##_vector, #name "vector", 0, MANY, "number ...",                                    \
          "A new vector of " #name " that holds the arguments.") {                                 \
    return root_of_arguments(vm, argc, argv, ELEMENT_##KIND);                                      \
  }                                                                                                \
  BUILTIN(name##_from_list, "list->" #name "vector", 1, 1, "list",                                 \
          "A new vector of " #name " that holds the list's items.") {                              \
    return root_of_list(vm, argv, ELEMENT_##KIND);                                                 \
  }                                                                                                \
  BUILTIN(name##_to_list, #name "vector->list", 1, 1, "vector", "A list of the elements.") {       \
    return to_list(vm, argv, ELEMENT_##KIND);                                                      \
  }                                                                                                \
  BUILTIN(name##_length, #name "vector-length", 1, 1, "vector", "The number of elements.",         \
          INTRINSIC_##KIND##_LENGTH) {                                                             \
    return make_fixnum((int64_t)length_argument(vm, argv, ELEMENT_##KIND));                        \
  }                                                                                                \
  BUILTIN(name##_ref, #name "vector-ref", 2, 2, "vector index",                                    \
          "The element at an index, from 0.", INTRINSIC_##KIND##_REF) {                            \
    return unpack_number(vm, element_argument(vm, argv, ELEMENT_##KIND),                           \
                         element_packing(ELEMENT_##KIND));                                         \
  }                                                                                                \
  BUILTIN(name##_set, #name "vector-set!", 3, 3, "vector index number", "Replaces an element.",    \
          INTRINSIC_##KIND##_SET) {                                                                \
    return element_set(vm, argv, ELEMENT_##KIND);                                                  \
  }
REAL_ELEMENTS(X)
#undef X
