// A Scheme value is one 64-bit word whose low three bits say what it is. Odd tags are pointers.
//
// This file has the tags and the values that need no memory; layout.h has the rest.
#pragma once

#include "vm/base/assert.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t Value;
typedef struct Vm Vm;
typedef struct Code Code;

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
  TAG_BITS = 3,
  TAG_MASK = 7,
  TAG_FIXNUM = 0, // An aligned C pointer also has this tag, so the collector passes over it.
  TAG_PAIR = 1,
  TAG_FLONUM = 2,
  TAG_OBJECT = 3,
  TAG_CLOSURE = 5,
  TAG_IMMEDIATE = 6,
  TAG_HEADER = 7, // Never a value: it tells an object's first word from a pair's car.
};

static inline unsigned tag_of(Value value) {
  return value & TAG_MASK;
}

static inline bool is_pointer(Value value) {
  return value & 1;
}

// Fixnums.

#define FIXNUM_MAX (INT64_MAX >> TAG_BITS)
#define FIXNUM_MIN (-FIXNUM_MAX - 1)

static inline bool is_fixnum(Value value) {
  return tag_of(value) == TAG_FIXNUM;
}

static inline bool fits_fixnum(int64_t number) {
  return number >= FIXNUM_MIN && number <= FIXNUM_MAX;
}

static inline Value make_fixnum(int64_t number) {
  return (Value)number << TAG_BITS;
}

static inline int64_t fixnum_value(Value value) {
  return (int64_t)value >> TAG_BITS;
}

// Characters and constants share TAG_IMMEDIATE and differ in their low byte.

enum {
  IMMEDIATE_SHIFT = 8,
  LOW_BYTE = 0xFF,
  CHAR_BYTE = 0x06,
  CONSTANT_BYTE = 0x0E,
  FALSE_BYTE = 0x16, // Of #f and of Guile's #nil, so that one comparison finds either.
  TRUE_BYTE = 0x36,
  TICKET_BYTE = 0x1E,
};

#define CONSTANT_VALUE(index) ((Value)(index) << IMMEDIATE_SHIFT | CONSTANT_BYTE)
#define VALUE_FALSE ((Value)FALSE_BYTE)
#define VALUE_NIL ((Value)1 << IMMEDIATE_SHIFT | FALSE_BYTE)
#define VALUE_TRUE ((Value)TRUE_BYTE)
#define VALUE_NULL CONSTANT_VALUE(2)
#define VALUE_UNSPECIFIED CONSTANT_VALUE(3)
#define VALUE_EOF CONSTANT_VALUE(4)
#define VALUE_UNBOUND CONSTANT_VALUE(5)       // In a variable that has no value yet.
#define VALUE_OPTIMIZED_OUT CONSTANT_VALUE(6) // In a variable that native code did not keep.
#define VALUE_TAIL_CALL CONSTANT_VALUE(7)     // From a built-in: see tail_call() in builtin.h.
#define VALUE_ABORTED \
  CONSTANT_VALUE(8) // Heads the list of values that a prompt's handler is to get.
#define VALUE_EMPTY_SLOT CONSTANT_VALUE(9) // In a slot of a GOOPS instance that has no value.

static inline Value make_boolean(bool truth) {
  return truth ? VALUE_TRUE : VALUE_FALSE;
}

// Whether `if` takes its second branch.
static inline bool counts_as_false(Value value) {
  return (uint8_t)value == FALSE_BYTE;
}

// Whether a proper list may end in it.
static inline bool is_list_end(Value value) {
  return value == VALUE_NULL || value == VALUE_NIL;
}

static inline bool is_boolean(Value value) {
  return value == VALUE_FALSE || value == VALUE_TRUE;
}

static inline bool is_char(Value value) {
  return (value & LOW_BYTE) == CHAR_BYTE;
}

static inline Value make_char(uint32_t code_point) {
  return (Value)code_point << IMMEDIATE_SHIFT | CHAR_BYTE;
}

static inline uint32_t char_value(Value value) {
  return (uint32_t)(value >> IMMEDIATE_SHIFT);
}

// What a hook's handler is given for its frame: a serial number, so that an event allocates
// nothing.

static inline bool is_ticket(Value value) {
  return (value & LOW_BYTE) == TICKET_BYTE;
}

static inline Value make_ticket(int64_t serial) {
  return (Value)serial << IMMEDIATE_SHIFT | TICKET_BYTE;
}

static inline int64_t ticket_serial(Value value) {
  return (int64_t)(value >> IMMEDIATE_SHIFT);
}

// Self-tagged doubles (arXiv 2411.16544). Adding the bias and rotating brings three exponent bits
// to the tag. They equal TAG_FLONUM for zero, infinities, NaNs and magnitudes from 2^-63 to 2^65,
// which are then immediate. Other doubles are boxed; no double has both forms.

enum {
  FLONUM_ROTATION = 5
};
#define FLONUM_BIAS ((uint64_t)(1 + 2 * TAG_FLONUM) << 58)

// The result is a value only if its tag is TAG_FLONUM.
static inline Value flonum_encode(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  bits += FLONUM_BIAS;
  return bits << FLONUM_ROTATION | bits >> (64 - FLONUM_ROTATION);
}

static inline double flonum_decode(Value value) {
  uint64_t bits = (value >> FLONUM_ROTATION | value << (64 - FLONUM_ROTATION)) - FLONUM_BIAS;
  double number;
  memcpy(&number, &bits, sizeof number);
  return number;
}
