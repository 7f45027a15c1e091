// Built-ins: the kinds and properties of numbers.

#include "vm/number/tower.h"

BUILTIN(is_number, "number?", 1, 1, "object", "Whether it is a number.", INTRINSIC_IS_NUMBER) {
  return make_boolean(is_number(argv[0]));
}

BUILTIN(is_complex, "complex?", 1, 1, "object", "Whether it is a number: all are complex.",
        INTRINSIC_IS_NUMBER) {
  return make_boolean(is_number(argv[0]));
}

BUILTIN(is_real, "real?", 1, 1, "object", "Whether it is a number with no imaginary part.",
        INTRINSIC_IS_REAL) {
  return make_boolean(is_real(argv[0]));
}

BUILTIN(is_rational, "rational?", 1, 1, "object", "Whether it is a finite real number.",
        INTRINSIC_IS_RATIONAL) {
  return make_boolean(is_finite_real(argv[0]));
}

BUILTIN(is_integer, "integer?", 1, 1, "object", "Whether it is an integer, exact or not.",
        INTRINSIC_IS_INTEGER) {
  return make_boolean(is_integer(argv[0]));
}

BUILTIN(is_fixnum, "%rnrs:fixnum?", 1, 1, "object", "Whether it is a fixnum.",
        INTRINSIC_IS_FIXNUM) {
  return make_boolean(is_fixnum(argv[0]));
}

BUILTIN(is_exact_integer, "exact-integer?", 1, 1, "object", "Whether it is an exact integer.",
        INTRINSIC_IS_EXACT_INTEGER) {
  return make_boolean(is_exact_integer(argv[0]));
}

BUILTIN(is_exact, "exact?", 1, 1, "z", "Whether the number is exact.", INTRINSIC_IS_EXACT) {
  return make_boolean(!is_inexact(number_argument(vm, argv, 0)));
}

BUILTIN(is_inexact, "inexact?", 1, 1, "z", "Whether the number is inexact.", INTRINSIC_IS_INEXACT) {
  return make_boolean(is_inexact(number_argument(vm, argv, 0)));
}

// `class` is one of fpclassify()'s.
static bool has_part_of_class(Value number, int class) {
  if (is_complex(number))
    return has_part_of_class(real_part(number), class) ||
           has_part_of_class(imaginary_part(number), class);
  return is_flonum(number) && fpclassify(flonum_value(number)) == class;
}

BUILTIN(is_finite, "finite?", 1, 1, "z", "Whether neither part is infinite or a NaN.") {
  Value number = number_argument(vm, argv, 0);
  return make_boolean(is_finite_real(real_part(number)) && is_finite_real(imaginary_part(number)));
}

BUILTIN(is_infinite, "infinite?", 1, 1, "z", "Whether either part is infinite.") {
  return make_boolean(has_part_of_class(number_argument(vm, argv, 0), FP_INFINITE));
}

BUILTIN(is_nan, "nan?", 1, 1, "z", "Whether either part is a NaN.") {
  return make_boolean(has_part_of_class(number_argument(vm, argv, 0), FP_NAN));
}

BUILTIN(is_zero, "zero?", 1, 1, "z", "Whether the number equals zero.", INTRINSIC_IS_ZERO) {
  return make_boolean(number_is_zero(number_argument(vm, argv, 0)));
}

BUILTIN(is_positive, "positive?", 1, 1, "x", "Whether the number is above zero.",
        INTRINSIC_IS_POSITIVE) {
  return make_boolean(real_sign(real_argument(vm, argv, 0)) == ORDER_GREATER);
}

BUILTIN(is_negative, "negative?", 1, 1, "x", "Whether the number is below zero.",
        INTRINSIC_IS_NEGATIVE) {
  return make_boolean(real_sign(real_argument(vm, argv, 0)) == ORDER_LESS);
}

static bool is_odd(Value integer) {
  return is_flonum(integer) ? fmod(flonum_value(integer), 2) != 0 : integer_is_odd(integer);
}

BUILTIN(is_odd, "odd?", 1, 1, "n", "Whether the integer is odd.", INTRINSIC_IS_ODD) {
  return make_boolean(is_odd(integer_argument(vm, argv, 0)));
}

BUILTIN(is_even, "even?", 1, 1, "n", "Whether the integer is even.", INTRINSIC_IS_EVEN) {
  return make_boolean(!is_odd(integer_argument(vm, argv, 0)));
}
