// (rnrs bytevectors): what R6RS has beyond R7RS, or defines otherwise.
#include "vm/array/root.h"
#include "vm/base/unicode.h"
#include "vm/builtins/data/sequence.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/object/scratch_text.h"

#include <unistr.h>

enum {
  UTF16_MAX_UNITS = 2,
};

static Endianness endianness_argument(Vm *vm, const Value *argv, size_t index) {
  return choice_argument(vm, argv, index, endianness_names, "the symbol big or little");
}

// The `size` bytes of the bytevector argv[index] that start at argv[index + 1].
static inline uint8_t *bytes_argument(Vm *vm, const Value *argv, size_t index, size_t size) {
  const Bytevector *bytevector = bytevector_argument(vm, argv, index);
  size_t length = header_length(bytevector->header);
  if (UNLIKELY(size > length))
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[index]),
                "expected a bytevector of at least %zu bytes as argument %zu, got", size,
                index + 1);
  return bytevector->bytes + range_argument(vm, argv, index + 1, 0, (int64_t)(length - size));
}

static uint8_t fill_argument(Vm *vm, const Value *argv, size_t index) {
  return (uint8_t)range_argument(vm, argv, index, INT8_MIN, UINT8_MAX);
}

// Whole bytevectors.

BUILTIN(native_endianness, "%rnrs:native-endianness", 0, 0, "",
        "The machine's byte order: the symbol big or little.") {
  return intern_c(vm, endianness_names[ENDIAN_NATIVE]);
}

BUILTIN(make, "%rnrs:make-bytevector", 1, 2, "length [fill]",
        "A new bytevector, filled with a byte that may be signed, or with zeros.") {
  size_t length = count_argument(vm, argv, 0);
  uint8_t fill = argc > 1 ? fill_argument(vm, argv, 1) : 0;
  Value bytevector = make_bytevector(vm, length);
  memset(as_bytevector(bytevector)->bytes, fill, length);
  return bytevector;
}

BUILTIN(fill, "%rnrs:bytevector-fill!", 2, 4, "bytevector fill [start [end]]",
        "Sets the bytes from start up to end to one that may be signed.") {
  const Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  uint8_t fill = fill_argument(vm, argv, 1);
  Span span = span_arguments(vm, argc, argv, 2, bytevector->header);
  memset(bytevector->bytes + span.start, fill, span.count);
  return VALUE_UNSPECIFIED;
}

BUILTIN(copy, "%rnrs:bytevector-copy!", 5, 5, "from from-start to to-start count",
        "Copies bytes of one bytevector into another, or within one.") {
  size_t count = count_argument(vm, argv, 4);
  const uint8_t *from = bytes_argument(vm, argv, 0, count);
  memmove(bytes_argument(vm, argv, 2, count), from, count);
  return VALUE_UNSPECIFIED;
}

BUILTIN(same, "%rnrs:bytevector=?", 2, 2, "a b", "Whether two bytevectors hold the same bytes.") {
  const Bytevector *a = bytevector_argument(vm, argv, 0);
  const Bytevector *b = bytevector_argument(vm, argv, 1);
  return make_boolean(a->header == b->header && are_alike_kinds(a->kind, b->kind) &&
                      memcmp(a->bytes, b->bytes, header_length(a->header)) == 0);
}

// Single numbers.

static ALWAYS_INLINE Value number_ref(Vm *vm, const Value *argv, Packing packing) {
  return unpack_number(vm, bytes_argument(vm, argv, 0, packing.size), packing);
}

static ALWAYS_INLINE Value number_set(Vm *vm, const Value *argv, Packing packing) {
  if (UNLIKELY(!pack_number(vm, argv[2], bytes_argument(vm, argv, 0, packing.size), packing)))
    raise_unpackable(vm, argv[2], packing, "argument 3");
  return VALUE_UNSPECIFIED;
}

#define NATIVE_ACCESSORS(id, name, encoding, size, what)                                       \
  BUILTIN(id##_native_ref, "%rnrs:bytevector-" name "-ref", 2, 2, "bytevector index",          \
          "The " what " that starts at a byte's index.", INTRINSIC_##id##_BYTE_REF) {          \
    return number_ref(vm, argv, (Packing){encoding, ENDIAN_NATIVE, size});                     \
  }                                                                                            \
  BUILTIN(id##_native_set, "%rnrs:bytevector-" name "-set!", 3, 3, "bytevector index number",  \
          "Replaces the " what " that starts at a byte's index.", INTRINSIC_##id##_BYTE_SET) { \
    return number_set(vm, argv, (Packing){encoding, ENDIAN_NATIVE, size});                     \
  }

#define ACCESSORS(id, name, encoding, size, what)                                                 \
  NATIVE_ACCESSORS(id, name "-native", encoding, size, what)                                      \
  BUILTIN(id##_ref, "%rnrs:bytevector-" name "-ref", 3, 3, "bytevector index endianness",         \
          "The " what " that starts at a byte's index.", INTRINSIC_##id##_BYTE_REF) {             \
    return number_ref(vm, argv, (Packing){encoding, endianness_argument(vm, argv, 2), size});     \
  }                                                                                               \
  BUILTIN(id##_set, "%rnrs:bytevector-" name "-set!", 4, 4, "bytevector index number endianness", \
          "Replaces the " what " that starts at a byte's index.", INTRINSIC_##id##_BYTE_SET) {    \
    return number_set(vm, argv, (Packing){encoding, endianness_argument(vm, argv, 3), size});     \
  }

NATIVE_ACCESSORS(S8, "s8", ENCODING_SIGNED, 1, "signed 8-bit integer")
ACCESSORS(U16, "u16", ENCODING_UNSIGNED, 2, "unsigned 16-bit integer")
ACCESSORS(S16, "s16", ENCODING_SIGNED, 2, "signed 16-bit integer")
ACCESSORS(U32, "u32", ENCODING_UNSIGNED, 4, "unsigned 32-bit integer")
ACCESSORS(S32, "s32", ENCODING_SIGNED, 4, "signed 32-bit integer")
ACCESSORS(U64, "u64", ENCODING_UNSIGNED, 8, "unsigned 64-bit integer")
ACCESSORS(S64, "s64", ENCODING_SIGNED, 8, "signed 64-bit integer")
ACCESSORS(F32, "ieee-single", ENCODING_FLOAT, 4, "single-precision float")
ACCESSORS(F64, "ieee-double", ENCODING_FLOAT, 8, "double-precision float")

// Integers of any size, and lists of them.

// The endianness at argv[index], and the size after it.
static Packing packing_arguments(Vm *vm, const Value *argv, size_t index, Encoding encoding) {
  Endianness endianness = endianness_argument(vm, argv, index);
  size_t size = (size_t)range_argument(vm, argv, index + 1, 1, MAX_INTEGER_BITS / CHAR_BIT);
  return (Packing){encoding, endianness, size};
}

static Value to_list(Vm *vm, const Value *argv, Packing packing) {
  const Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  size_t length = header_length(bytevector->header);
  if (length % packing.size != 0)
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, make_fixnum((int64_t)packing.size)),
                "expected a size that divides the length, %zu, as argument 3, got", length);
  Value list = VALUE_NULL;
  for (size_t end = length; end > 0; end -= packing.size)
    list = cons(vm, unpack_number(vm, bytevector->bytes + end - packing.size, packing), list);
  return list;
}

static Value from_list(Vm *vm, const Value *argv, Packing packing) {
  Value bytevector = make_bytevector(vm, list_argument(vm, argv, 0) * packing.size);
  size_t index = 0;
  for (Value list = argv[0]; is_pair(list); list = cdr(list), index++)
    if (!pack_number(vm, car(list), as_bytevector(bytevector)->bytes + index * packing.size,
                     packing))
      raise_unpackable(vm, car(list), packing, scratch_printf(vm, "element %zu", index + 1));
  return bytevector;
}

#define INTEGER_PROCEDURES(id, encoding, what)                                                  \
  BUILTIN(id##_ref, "%rnrs:bytevector-" #id "-ref", 4, 4, "bytevector index endianness size",   \
          "The " what " integer of `size` bytes that starts at an index.") {                    \
    return number_ref(vm, argv, packing_arguments(vm, argv, 2, encoding));                      \
  }                                                                                             \
  BUILTIN(id##_set, "%rnrs:bytevector-" #id "-set!", 5, 5,                                      \
          "bytevector index integer endianness size",                                           \
          "Replaces the " what " integer of `size` bytes that starts at an index.") {           \
    return number_set(vm, argv, packing_arguments(vm, argv, 3, encoding));                      \
  }                                                                                             \
  BUILTIN(to_##id##_list, "%rnrs:bytevector->" #id "-list", 3, 3, "bytevector endianness size", \
          "A list of the " what " integers, of `size` bytes each, that it holds.") {            \
    return to_list(vm, argv, packing_arguments(vm, argv, 1, encoding));                         \
  }                                                                                             \
  BUILTIN(from_##id##_list, "%rnrs:" #id "-list->bytevector", 3, 3, "list endianness size",     \
          "A new bytevector of " what " integers, of `size` bytes each.") {                     \
    return from_list(vm, argv, packing_arguments(vm, argv, 1, encoding));                       \
  }

INTEGER_PROCEDURES(uint, ENCODING_UNSIGNED, "unsigned")
INTEGER_PROCEDURES(sint, ENCODING_SIGNED, "signed")

static const Packing byte_packing = {ENCODING_UNSIGNED, ENDIAN_NATIVE, 1};

BUILTIN(to_u8_list, "%rnrs:bytevector->u8-list", 1, 1, "bytevector", "A list of the bytes.") {
  return to_list(vm, argv, byte_packing);
}

BUILTIN(from_u8_list, "%rnrs:u8-list->bytevector", 1, 1, "list", "A new bytevector of the bytes.") {
  return from_list(vm, argv, byte_packing);
}

// UTF-16 and UTF-32.

static Packing unit_packing(Vm *vm, size_t argc, const Value *argv, size_t size) {
  Endianness endianness = argc > 1 ? endianness_argument(vm, argv, 1) : ENDIAN_BIG;
  return (Packing){ENCODING_UNSIGNED, endianness, size};
}

// The code units that are to be decoded.
typedef struct Units {
  const uint8_t *bytes;
  size_t count;
  Packing packing;
} Units;

static uint32_t unit_at(const Units *units, size_t index) {
  return (uint32_t)unpack_word(units->bytes + index * units->packing.size, units->packing);
}

// As in Guile, a final part of a unit is dropped. A byte-order mark decides the order and is
// dropped too, unless the third argument says that the endianness is mandatory.
static Units units_arguments(Vm *vm, size_t argc, const Value *argv, size_t size) {
  const Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  Units units = {bytevector->bytes, header_length(bytevector->header) / size,
                 unit_packing(vm, argc, argv, size)};
  if ((argc > 2 && argv[2] != VALUE_FALSE) || units.count == 0)
    return units;
  for (Endianness order = ENDIAN_LITTLE; order <= ENDIAN_BIG; order++) {
    Packing marked = {ENCODING_UNSIGNED, order, size};
    if (unpack_word(units.bytes, marked) == BYTE_ORDER_MARK)
      return (Units){units.bytes + size, units.count - 1, marked};
  }
  return units;
}

BUILTIN(string_to_utf16, "%rnrs:string->utf16", 1, 2, "string [endianness]",
        "Encodes as UTF-16, big-endian by default.") {
  const String *string = string_argument(vm, argv, 0);
  Packing packing = unit_packing(vm, argc, argv, sizeof(uint16_t));
  size_t count = header_length(string->header) * UTF16_MAX_UNITS;
  uint16_t *units = SCRATCH(vm, uint16_t, count + 1);
  u32_to_u16(string->chars, header_length(string->header), units, &count);
  Value bytevector = make_bytevector(vm, count * packing.size);
  for (size_t i = 0; i < count; i++)
    pack_word(units[i], as_bytevector(bytevector)->bytes + i * packing.size, packing);
  return bytevector;
}

BUILTIN(string_to_utf32, "%rnrs:string->utf32", 1, 2, "string [endianness]",
        "Encodes as UTF-32, big-endian by default.") {
  const String *string = string_argument(vm, argv, 0);
  Packing packing = unit_packing(vm, argc, argv, sizeof(uint32_t));
  Value bytevector = make_bytevector(vm, header_length(string->header) * packing.size);
  for (size_t i = 0; i < header_length(string->header); i++)
    pack_word(string->chars[i], as_bytevector(bytevector)->bytes + i * packing.size, packing);
  return bytevector;
}

BUILTIN(utf16_to_string, "%rnrs:utf16->string", 1, 3, "bytevector [endianness [mandatory?]]",
        "Decodes UTF-16. A lone surrogate becomes U+FFFD.") {
  Units units = units_arguments(vm, argc, argv, sizeof(uint16_t));
  uint16_t *native = SCRATCH(vm, uint16_t, units.count);
  for (size_t i = 0; i < units.count; i++)
    native[i] = (uint16_t)unit_at(&units, i);
  String *string = allocate_object(vm, TYPE_STRING, u16_mbsnlen(native, units.count));
  for (size_t i = 0, at = 0; i < header_length(string->header); i++)
    at += (size_t)u16_mbtouc(&string->chars[i], native + at, units.count - at);
  return tag_object(string);
}

BUILTIN(utf32_to_string, "%rnrs:utf32->string", 1, 3, "bytevector [endianness [mandatory?]]",
        "Decodes UTF-32. What is no character becomes U+FFFD.") {
  Units units = units_arguments(vm, argc, argv, sizeof(uint32_t));
  String *string = allocate_object(vm, TYPE_STRING, units.count);
  for (size_t i = 0; i < units.count; i++) {
    uint32_t unit = unit_at(&units, i);
    u32_mbtouc(&string->chars[i], &unit, 1);
  }
  return tag_object(string);
}
