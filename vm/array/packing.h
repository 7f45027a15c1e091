// Numbers as bytes in memory, for bytevectors and for C. Memory need not be aligned.
//
// The functions are inline so that a constant Packing reduces each to a load or a store.
#pragma once

#include "vm/number/number.h"
#include "vm/object/make.h"

#include <endian.h>
#include <limits.h>

typedef enum Endianness {
  ENDIAN_LITTLE,
  ENDIAN_BIG,
  ENDIAN_NATIVE = BYTE_ORDER == BIG_ENDIAN ? ENDIAN_BIG : ENDIAN_LITTLE,
} Endianness;

static const char *const endianness_names[] = {
    [ENDIAN_LITTLE] = "little", [ENDIAN_BIG] = "big", NULL};

typedef enum Encoding {
  ENCODING_UNSIGNED,
  ENCODING_SIGNED, // Two's complement.
  ENCODING_FLOAT,  // IEEE 754, of 4 or 8 bytes.
} Encoding;

typedef struct Packing {
  Encoding encoding;
  Endianness endianness;
  size_t size; // In bytes; at least 1.
} Packing;

// For integers of any size. Packing takes any value, and returns false if it does not fit.
Value unpack_large_integer(Vm *vm, const uint8_t *bytes, Packing packing);
bool pack_large_integer(Vm *vm, Value value, uint8_t *bytes, Packing packing);

// The error for a value that does not fit. `role` says where it was given, such as "argument 2".
_Noreturn void raise_unpackable(Vm *vm, Value value, Packing packing, const char *role);

// How many bits of a word a packing of at most 8 bytes leaves unused.
static inline unsigned spare_bits(Packing packing) {
  return (sizeof(uint64_t) - packing.size) * CHAR_BIT;
}

static inline uint64_t unpack_word(const uint8_t *bytes, Packing packing) {
  uint64_t word = 0;
  memcpy(&word, bytes, packing.size);
  return packing.endianness == ENDIAN_BIG ? be64toh(word) >> spare_bits(packing) : le64toh(word);
}

static inline void pack_word(uint64_t word, uint8_t *bytes, Packing packing) {
  word = packing.endianness == ENDIAN_BIG ? htobe64(word << spare_bits(packing)) : htole64(word);
  memcpy(bytes, &word, packing.size);
}

// The integer that the packed bits of a word stand for. An unsigned one of 64 bits may wrap.
static inline int64_t extend_word(uint64_t word, Packing packing) {
  unsigned spare = spare_bits(packing);
  word <<= spare;
  return packing.encoding == ENCODING_SIGNED ? (int64_t)word >> spare : (int64_t)(word >> spare);
}

typedef union FloatBits {
  float single;
  uint32_t single_bits;
  double real;
  uint64_t real_bits;
} FloatBits;

static ALWAYS_INLINE Value unpack_number(Vm *vm, const uint8_t *bytes, Packing packing) {
  if (packing.size > sizeof(uint64_t))
    return unpack_large_integer(vm, bytes, packing);
  uint64_t word = unpack_word(bytes, packing);
  if (packing.encoding == ENCODING_FLOAT)
    return make_flonum(vm, packing.size == sizeof(float) ? (FloatBits){.single_bits = word}.single
                                                         : (FloatBits){.real_bits = word}.real);
  int64_t number = extend_word(word, packing);
  if (LIKELY(fits_fixnum(number) && (number >= 0 || packing.encoding == ENCODING_SIGNED)))
    return make_fixnum(number);
  return unpack_large_integer(vm, bytes, packing);
}

// Returns false, and stores nothing, if the value is no number that the packing can hold.
static ALWAYS_INLINE bool pack_number(Vm *vm, Value value, uint8_t *bytes, Packing packing) {
  if (packing.encoding == ENCODING_FLOAT) {
    if (UNLIKELY(!is_real(value)))
      return false;
    double real = is_flonum(value) ? flonum_value(value) : number_to_double(vm, value);
    pack_word(packing.size == sizeof(float) ? (FloatBits){.single = (float)real}.single_bits
                                            : (FloatBits){.real = real}.real_bits,
              bytes, packing);
    return true;
  }
  if (UNLIKELY(!is_fixnum(value) || packing.size > sizeof(uint64_t)))
    return pack_large_integer(vm, value, bytes, packing);
  int64_t number = fixnum_value(value);
  if (UNLIKELY(extend_word(number, packing) != number ||
               (number < 0 && packing.encoding == ENCODING_UNSIGNED)))
    return false;
  pack_word(number, bytes, packing);
  return true;
}
