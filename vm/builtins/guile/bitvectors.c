// Guile's bit vectors.
#include "vm/builtins/guile/array_arguments.h"

static Value bitvector_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_bitvector, "a bit vector");
}

static size_t byte_count(Value bitvector) {
  return object_length(as_bitvector(bitvector)->bytes);
}

// For the arguments `bitvector index`.
static size_t place_argument(Vm *vm, const Value *argv) {
  int64_t length = (int64_t)root_length(bitvector_argument(vm, argv, 0));
  return (size_t)range_argument(vm, argv, 1, 0, length - 1);
}

BUILTIN(is_bitvector, "bitvector?", 1, 1, "object", "Whether the object is a bit vector.") {
  return make_boolean(is_bitvector(argv[0]));
}

BUILTIN(bitvector, "bitvector", 0, MANY, "bit ...",
        "A new bit vector; only #f gives a clear bit.") {
  return root_of_arguments(vm, argc, argv, ELEMENT_BIT);
}

BUILTIN(from_list, "list->bitvector", 1, 1, "list", "A new bit vector of the list's items.") {
  return root_of_list(vm, argv, ELEMENT_BIT);
}

BUILTIN(length, "bitvector-length", 1, 1, "bitvector", "The number of bits.") {
  return as_bitvector(bitvector_argument(vm, argv, 0))->length;
}

BUILTIN(is_set, "bitvector-bit-set?", 2, 2, "bitvector index", "Whether a bit is set.") {
  return make_boolean(bitvector_bit(argv[0], place_argument(vm, argv)));
}

BUILTIN(is_clear, "bitvector-bit-clear?", 2, 2, "bitvector index", "Whether a bit is clear.") {
  return make_boolean(!bitvector_bit(argv[0], place_argument(vm, argv)));
}

BUILTIN(set, "bitvector-set-bit!", 2, 2, "bitvector index", "Sets a bit.") {
  bitvector_set_bit(argv[0], place_argument(vm, argv), true);
  return VALUE_UNSPECIFIED;
}

BUILTIN(clear, "bitvector-clear-bit!", 2, 2, "bitvector index", "Clears a bit.") {
  bitvector_set_bit(argv[0], place_argument(vm, argv), false);
  return VALUE_UNSPECIFIED;
}

BUILTIN(position, "bitvector-position", 2, 3, "bitvector bit [start]",
        "The first index from start on that has this bit, or #f.") {
  int64_t length = (int64_t)root_length(bitvector_argument(vm, argv, 0));
  bool bit = checked_argument(vm, argv, 1, is_boolean, "a boolean") == VALUE_TRUE;
  for (int64_t i = argc > 2 ? range_argument(vm, argv, 2, 0, length) : 0; i < length; i++)
    if (bitvector_bit(argv[0], (size_t)i) == bit)
      return make_fixnum(i);
  return VALUE_FALSE;
}

// All the bits at once.

// Each bit is kept or cleared, and then flipped or not.
static Value change_all(Vm *vm, const Value *argv, uint8_t kept, uint8_t flipped) {
  uint8_t *bytes = bitvector_bytes(bitvector_argument(vm, argv, 0));
  size_t count = byte_count(argv[0]);
  for (size_t i = 0; i < count; i++)
    bytes[i] = (bytes[i] & kept) ^ flipped;
  for (size_t spare = root_length(argv[0]); spare < count * CHAR_BIT; spare++)
    bitvector_set_bit(argv[0], spare, false);
  return VALUE_UNSPECIFIED;
}

BUILTIN(make, "make-bitvector", 1, 2, "length [fill]", "A new bit vector, all set or all clear.") {
  Value bitvector = make_root(vm, ELEMENT_BIT, count_argument(vm, argv, 0));
  if (argc > 1 && argv[1] != VALUE_FALSE && argv[1] != VALUE_UNSPECIFIED)
    change_all(vm, &bitvector, 0, UINT8_MAX);
  return bitvector;
}

BUILTIN(set_all, "bitvector-set-all-bits!", 1, 1, "bitvector", "Sets every bit.") {
  return change_all(vm, argv, 0, UINT8_MAX);
}

BUILTIN(clear_all, "bitvector-clear-all-bits!", 1, 1, "bitvector", "Clears every bit.") {
  return change_all(vm, argv, 0, 0);
}

BUILTIN(flip_all, "bitvector-flip-all-bits!", 1, 1, "bitvector", "Flips every bit.") {
  return change_all(vm, argv, UINT8_MAX, UINT8_MAX);
}

// The bits that a mask chooses.

// The bytes of the mask argv[1], which may be shorter than the bit vector argv[0].
static const uint8_t *mask_argument(Vm *vm, const Value *argv) {
  size_t length = root_length(bitvector_argument(vm, argv, 0));
  if (root_length(bitvector_argument(vm, argv, 1)) > length)
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[1]),
                "expected at most %zu bits as argument 2, got", length);
  return bitvector_bytes(argv[1]);
}

static Value count_masked(Value bitvector, const uint8_t *mask, size_t bytes) {
  int64_t count = 0;
  for (size_t i = 0; i < bytes; i++)
    count += __builtin_popcount(bitvector_bytes(bitvector)[i] & mask[i]);
  return make_fixnum(count);
}

BUILTIN(count_set, "bitvector-count", 1, 1, "bitvector", "How many bits are set.") {
  Value bitvector = bitvector_argument(vm, argv, 0);
  return count_masked(bitvector, bitvector_bytes(bitvector), byte_count(bitvector));
}

BUILTIN(count_bits, "bitvector-count-bits", 2, 2, "bitvector mask",
        "How many bits are set in both.") {
  const uint8_t *mask = mask_argument(vm, argv);
  return count_masked(argv[0], mask, byte_count(argv[1]));
}

BUILTIN(set_bits, "bitvector-set-bits!", 2, 2, "bitvector mask",
        "Sets the bits that are set in the mask.") {
  const uint8_t *mask = mask_argument(vm, argv);
  for (size_t i = 0; i < byte_count(argv[1]); i++)
    bitvector_bytes(argv[0])[i] |= mask[i];
  return VALUE_UNSPECIFIED;
}

BUILTIN(clear_bits, "bitvector-clear-bits!", 2, 2, "bitvector mask",
        "Clears the bits that are set in the mask.") {
  const uint8_t *mask = mask_argument(vm, argv);
  for (size_t i = 0; i < byte_count(argv[1]); i++)
    bitvector_bytes(argv[0])[i] &= (uint8_t)~mask[i];
  return VALUE_UNSPECIFIED;
}
