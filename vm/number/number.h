// The numeric tower, as the rest of Sonde sees it. The parts are in number/.
//
// Every number has one form: an integer is a fixnum if it fits; a ratio is in lowest terms, with a
// denominator above 1; the parts of a complex number are both flonums, or both exact with an
// imaginary part that is not zero.
//
// Arguments must be numbers of the kind that their names or comments say. A function that takes a
// Vm may allocate, and raises an error rather than make an integer of more than MAX_INTEGER_BITS.
// None collects.
#pragma once

#include "vm/object/state.h"

enum {
  MAX_INTEGER_BITS = 1 << 28, // About 80 million decimal digits.
  MIN_RADIX = 2,
  MAX_RADIX = 36,
};

static inline bool is_exact_integer(Value value) {
  return is_fixnum(value) || is_bignum(value);
}

static inline bool is_exact_rational(Value value) {
  return is_exact_integer(value) || is_ratio(value);
}

static inline bool is_real(Value value) {
  return is_flonum(value) || is_exact_rational(value);
}

static inline bool is_number(Value value) {
  return is_real(value) || is_complex(value);
}

Value make_wide_integer(Vm *vm, int64_t number); // For one that is no fixnum.

static inline Value make_integer(Vm *vm, int64_t number) {
  return LIKELY(fits_fixnum(number)) ? make_fixnum(number) : make_wide_integer(vm, number);
}

// As `eqv?`: 0.0 and -0.0 differ, and all NaNs are alike. Either value may be a non-number.
bool numbers_eqv(Value left, Value right);

// The nearest double, ties to even.
double number_to_double(Vm *vm, Value real);

// An exact operand that meets an inexact one is first made inexact, so (* 0 1.5) is 0.0. Division
// by an exact zero raises an error.
Value number_add(Vm *vm, Value left, Value right);
Value number_subtract(Vm *vm, Value left, Value right);
Value number_multiply(Vm *vm, Value left, Value right);
Value number_divide(Vm *vm, Value left, Value right);
Value number_negate(Vm *vm, Value number);

// Each is a bit, so that a relation such as <= is a set of them.
typedef enum Order {
  ORDER_NONE = 0, // One side is a NaN.
  ORDER_LESS = 1 << 0,
  ORDER_EQUAL = 1 << 1,
  ORDER_GREATER = 1 << 2,
} Order;

// Compares two reals without rounding either.
Order number_compare(Vm *vm, Value left, Value right);

// As `=`.
bool numbers_equal(Vm *vm, Value left, Value right);

// The number that the text spells; #f if it spells none; NUMBER_TOO_LARGE, for the caller to report
// with its place, if the number needs more than MAX_INTEGER_BITS. A prefix such as #x overrides
// `radix`. The text needs no NUL after it. The locale affects neither this nor number_to_text().
#define NUMBER_TOO_LARGE VALUE_UNSPECIFIED
Value parse_number(Vm *vm, const char *text, size_t length, int radix);

// The shortest text that parse_number() reads back as the same number. It is ASCII, NUL-terminated
// and in scratch memory.
char *number_to_text(Vm *vm, Value number, int radix);
