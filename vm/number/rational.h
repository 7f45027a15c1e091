// Exact rationals, integers among them, and their conversion to and from doubles.
#pragma once

#include "vm/number/integer.h"

static inline Value rational_numerator(Value rational) {
  return is_ratio(rational) ? as_ratio(rational)->numerator : rational;
}

static inline Value rational_denominator(Value rational) {
  return is_ratio(rational) ? as_ratio(rational)->denominator : make_fixnum(1);
}

static inline int rational_sign(Value rational) {
  return integer_sign(rational_numerator(rational));
}

// For integers that have no common factor. `denominator` is not zero.
Value make_coprime_rational(Vm *vm, Value numerator, Value denominator);

Value rational_add(Vm *vm, Value left, Value right);
Value rational_subtract(Vm *vm, Value left, Value right);
Value rational_multiply(Vm *vm, Value left, Value right);
Value rational_divide(Vm *vm, Value left, Value right); // `right` is not zero.
Value rational_negate(Vm *vm, Value rational);

// Negative, zero or positive, as for strcmp().
int rational_compare(Vm *vm, Value left, Value right);

// The base-2 logarithm of the magnitude, to within 1.
int64_t rational_scale(Value rational);

// The double nearest to the rational times 2 to the power `scale`; ties go to even.
double rational_to_double(Vm *vm, Value rational, int64_t scale);

// `number` is finite.
Value rational_from_double(Vm *vm, double number);

// A finite magnitude is `significand` times 2 to the power `exponent`. The significand has 53 bits
// unless the number is subnormal.
typedef struct DoubleParts {
  int64_t significand;
  int exponent;
} DoubleParts;

enum {
  SMALLEST_DOUBLE_EXPONENT = -1074
};

DoubleParts double_parts(double number);
