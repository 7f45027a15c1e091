// Making roots, and reading and writing their elements.
#include "vm/array/root.h"

#include "vm/exec/error.h"
#include "vm/number/tower.h"

ElementKind element_kind_named(const char *name, size_t length) {
  ElementKind kind = ELEMENT_ANY;
  while (kind < ELEMENT_KIND_COUNT && (strlen(element_types[kind].name) != length ||
                                       memcmp(element_types[kind].name, name, length) != 0))
    kind++;
  return kind;
}

static Value make_zeros(Vm *vm, ElementKind kind, size_t length) {
  size_t bytes;
  if (__builtin_mul_overflow(length, element_types[kind].size, &bytes))
    raise_value(vm, make_limit_error(vm, ERROR_HEAP_LIMIT));
  Value zeros = make_bytevector(vm, bytes);
  as_bytevector(zeros)->kind = kind;
  memset(as_bytevector(zeros)->bytes, 0, bytes);
  return zeros;
}

Value make_root(Vm *vm, ElementKind kind, size_t length) {
  if (kind == ELEMENT_ANY)
    return make_vector(vm, length, VALUE_UNSPECIFIED);
  if (kind == ELEMENT_CHAR) {
    String *string = allocate_object(vm, TYPE_STRING, length);
    memset(string->chars, 0, length * sizeof *string->chars);
    return tag_object(string);
  }
  if (kind != ELEMENT_BIT)
    return make_zeros(vm, kind, length);
  Value bytes = make_zeros(vm, ELEMENT_BYTE, (length + CHAR_BIT - 1) / CHAR_BIT);
  Bitvector *bitvector = allocate_object(vm, TYPE_BITVECTOR, FIELD_COUNT(Bitvector));
  bitvector->length = make_fixnum((int64_t)length);
  bitvector->bytes = bytes;
  return tag_object(bitvector);
}

ElementKind root_kind(Value root) {
  ASSERT(is_root(root));
  if (is_vector(root))
    return ELEMENT_ANY;
  if (is_bytevector(root))
    return as_bytevector(root)->kind;
  return is_string(root) ? ELEMENT_CHAR : ELEMENT_BIT;
}

size_t root_length(Value root) {
  if (is_bytevector(root))
    return object_length(root) >> __builtin_ctzll(element_types[as_bytevector(root)->kind].size);
  return is_bitvector(root) ? (size_t)fixnum_value(as_bitvector(root)->length)
                            : object_length(root);
}

static uint8_t *packed_element(Value root, size_t place) {
  return as_bytevector(root)->bytes + place * element_types[as_bytevector(root)->kind].size;
}

Value root_ref(Vm *vm, Value root, size_t place) {
  ASSERT(place < root_length(root));
  ElementKind kind = root_kind(root);
  if (kind == ELEMENT_ANY)
    return as_vector(root)->items[place];
  if (kind == ELEMENT_CHAR)
    return make_char(as_string(root)->chars[place]);
  if (kind == ELEMENT_BIT)
    return make_boolean(bitvector_bit(root, place));
  Packing packing = element_packing(kind);
  const uint8_t *bytes = packed_element(root, place);
  Value real = unpack_number(vm, bytes, packing);
  if (kind < ELEMENT_C32)
    return real;
  return make_rectangular(vm, real, unpack_number(vm, bytes + packing.size, packing));
}

bool root_set(Vm *vm, Value root, size_t place, Value value) {
  ASSERT(place < root_length(root));
  ElementKind kind = root_kind(root);
  if (kind >= ELEMENT_BYTE) {
    Packing packing = element_packing(kind);
    uint8_t *bytes = packed_element(root, place);
    if (kind < ELEMENT_C32)
      return pack_number(vm, value, bytes, packing);
    return is_number(value) && pack_number(vm, real_part(value), bytes, packing) &&
           pack_number(vm, imaginary_part(value), bytes + packing.size, packing);
  }
  if (kind == ELEMENT_ANY)
    heap_store(vm, &as_vector(root)->items[place], value);
  else if (kind == ELEMENT_BIT)
    bitvector_set_bit(root, place, value != VALUE_FALSE);
  else if (is_char(value))
    as_string(root)->chars[place] = char_value(value);
  else
    return false;
  return true;
}

void raise_bad_element(Vm *vm, ElementKind kind, Value value, const char *role) {
  if (kind != ELEMENT_CHAR && kind < ELEMENT_C32)
    raise_unpackable(vm, value, element_packing(kind), role);
  raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, value), "expected a %s as %s, got",
              kind == ELEMENT_CHAR ? "character" : "number", role);
}
