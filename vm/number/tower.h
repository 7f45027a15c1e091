// Operations on numbers of any kind, for the numeric built-ins. See also number.h.
#pragma once

#include "vm/exec/builtin.h"
#include "vm/number/rational.h"

#include <complex.h>
#include <math.h>

static inline Value real_part(Value number) {
  return is_complex(number) ? as_complex(number)->real : number;
}

static inline Value imaginary_part(Value number) {
  return is_complex(number) ? as_complex(number)->imaginary : make_fixnum(0);
}

static inline bool is_inexact(Value number) {
  return is_flonum(real_part(number));
}

// As `integer?`.
static inline bool is_integer(Value value) {
  if (!is_flonum(value))
    return is_exact_integer(value);
  double number = flonum_value(value);
  return isfinite(number) && number == trunc(number);
}

// As `rational?`.
static inline bool is_finite_real(Value value) {
  return is_flonum(value) ? isfinite(flonum_value(value)) : is_exact_rational(value);
}

static inline Order order_of_doubles(double left, double right) {
  return (Order)((left < right) * ORDER_LESS | (left == right) * ORDER_EQUAL |
                 (left > right) * ORDER_GREATER);
}

static inline Order order_of_integers(int64_t left, int64_t right) {
  return (Order)(ORDER_LESS << ((left >= right) + (left > right)));
}

// How a real compares with zero.
static inline Order real_sign(Value real) {
  return is_flonum(real) ? order_of_doubles(flonum_value(real), 0)
                         : order_of_integers(rational_sign(real), 0);
}

static inline bool is_negative_zero(Value number) {
  return number == flonum_encode(-0.0);
}

static inline bool number_is_zero(Value number) {
  return real_sign(real_part(number)) == ORDER_EQUAL &&
         real_sign(imaginary_part(number)) == ORDER_EQUAL;
}

// Unlike `real + imaginary * I`, this keeps infinities and the sign of zero.
static inline double complex complex_of(double real, double imaginary) {
  return __builtin_complex(real, imaginary);
}

double complex number_to_complex(Vm *vm, Value number);
Value make_inexact_complex(Vm *vm, double complex number);

// From two reals.
Value make_rectangular(Vm *vm, Value real, Value imaginary);
Value make_polar(Vm *vm, Value magnitude, Value angle);

Value number_to_inexact(Vm *vm, Value number);
Value number_to_exact(Vm *vm, Value number); // Raises an error for an infinity or a NaN.
Value real_absolute(Vm *vm, Value real);

// The sum of the squares of the parts.
Value number_norm(Vm *vm, Value number);

_Noreturn void raise_division_by_zero(Vm *vm);

// Argument accessors, as in builtin.h.

static inline Value number_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_number, "a number");
}

static inline Value real_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_real, "a real number");
}

static inline Value integer_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_integer, "an integer");
}

static inline Value exact_integer_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_exact_integer, "an exact integer");
}

// A result that was computed exactly, made inexact if any of the arguments is.
static inline Value with_exactness_of(Vm *vm, Value result, size_t argc, const Value *argv) {
  for (size_t index = 0; index < argc; index++)
    if (is_inexact(argv[index]))
      return number_to_inexact(vm, result);
  return result;
}
