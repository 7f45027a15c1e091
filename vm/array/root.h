// A root is what holds an array's elements: a vector, string, bit vector or bytevector. A place is
// an index into a root, in elements of the root's kind.
#pragma once

#include "vm/array/packing.h"

typedef struct ElementType {
  const char *name;  // As in `#2f64(…)`. It is empty for ELEMENT_ANY.
  Encoding encoding; // These two are for a bytevector's elements.
  size_t size;       // A complex number's counts both its parts.
} ElementType;

static const ElementType element_types[ELEMENT_KIND_COUNT] = {
    [ELEMENT_ANY] = {.name = ""},
    [ELEMENT_CHAR] = {.name = "a"},
    [ELEMENT_BIT] = {.name = "b"},
    [ELEMENT_BYTE] = {"vu8", ENCODING_UNSIGNED, 1},
    [ELEMENT_C32] = {"c32", ENCODING_FLOAT, 2 * sizeof(float)},
    [ELEMENT_C64] = {"c64", ENCODING_FLOAT, 2 * sizeof(double)},
#define X(KIND, name, encoding, size) [ELEMENT_##KIND] = {#name, ENCODING_##encoding, size},
    REAL_ELEMENTS(X)
#undef X
};

// Gives ELEMENT_KIND_COUNT for a name that no kind has.
ElementKind element_kind_named(const char *name, size_t length);

// The packing of a bytevector's element, or of each part of a complex one.
static inline Packing element_packing(ElementKind kind) {
  const ElementType *type = &element_types[kind];
  return (Packing){type->encoding, ENDIAN_NATIVE,
                   kind >= ELEMENT_C32 ? type->size / 2 : type->size};
}

// Plain bytevectors and those of `u8` are one kind to `equal?`.
static inline bool are_alike_kinds(ElementKind a, ElementKind b) {
  return (a == ELEMENT_U8 ? ELEMENT_BYTE : a) == (b == ELEMENT_U8 ? ELEMENT_BYTE : b);
}

static inline bool is_root(Value value) {
  return is_vector(value) || is_bytevector(value) || is_string(value) || is_bitvector(value);
}

// The elements start as zeros, or in a vector as unspecified.
Value make_root(Vm *vm, ElementKind kind, size_t length);

ElementKind root_kind(Value root);
size_t root_length(Value root);
Value root_ref(Vm *vm, Value root, size_t place);

// Returns false, and stores nothing, if the root cannot hold the value.
bool root_set(Vm *vm, Value root, size_t place, Value value);

// The error for such a value. `role` says where it was given, such as "argument 2".
_Noreturn void raise_bad_element(Vm *vm, ElementKind kind, Value value, const char *role);

static inline uint8_t *bitvector_bytes(Value bitvector) {
  return as_bytevector(as_bitvector(bitvector)->bytes)->bytes;
}

static inline bool bitvector_bit(Value bitvector, size_t place) {
  return bitvector_bytes(bitvector)[place / CHAR_BIT] >> place % CHAR_BIT & 1;
}

static inline void bitvector_set_bit(Value bitvector, size_t place, bool bit) {
  uint8_t *byte = &bitvector_bytes(bitvector)[place / CHAR_BIT];
  *byte = (uint8_t)((*byte & ~(1U << place % CHAR_BIT)) | (unsigned)bit << place % CHAR_BIT);
}
