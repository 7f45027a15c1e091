// Built-ins: the kinds and properties of numbers.

#include "vm/number/tower.h"

BUILTIN(is_number, "number?", 1, 1, "object", "Whether it is a number.") {
  return make_boolean(is_number(argv[0]));
}

BUILTIN(is_complex, "complex?", 1, 1, "object", "Whether it is a number: all are complex.") {
  return make_boolean(is_number(argv[0]));
}

BUILTIN(is_real, "real?", 1, 1, "object", "Whether it is a number with no imaginary part.") {
  return make_boolean(is_real(argv[0]));
}

BUILTIN(is_rational, "rational?", 1, 1, "object", "Whether it is a finite real number.") {
  return make_boolean(is_finite_real(argv[0]));
}

BUILTIN(is_integer, "integer?", 1, 1, "object", "Whether it is an integer, exact or not.") {
  return make_boolean(is_integer(argv[0]));
}

BUILTIN(is_exact_integer, "exact-integer?", 1, 1, "object", "Whether it is an exact integer.") {
  return make_boolean(is_exact_integer(argv[0]));
}

BUILTIN(is_exact, "exact?", 1, 1, "z", "Whether the number is exact.") {
  return make_boolean(!is_inexact(number_argument(vm, argv, 0)));
}

BUILTIN(is_inexact, "inexact?", 1, 1, "z", "Whether the number is inexact.") {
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

BUILTIN(is_zero, "zero?", 1, 1, "z", "Whether the number equals zero.") {
  return make_boolean(number_is_zero(number_argument(vm, argv, 0)));
}

BUILTIN(is_positive, "positive?", 1, 1, "x", "Whether the number is above zero.") {
  return make_boolean(real_sign(real_argument(vm, argv, 0)) == ORDER_GREATER);
}

BUILTIN(is_negative, "negative?", 1, 1, "x", "Whether the number is below zero.") {
  return make_boolean(real_sign(real_argument(vm, argv, 0)) == ORDER_LESS);
}

static bool is_odd(Value integer) {
  return is_flonum(integer) ? fmod(flonum_value(integer), 2) != 0 : integer_is_odd(integer);
}

BUILTIN(is_odd, "odd?", 1, 1, "n", "Whether the integer is odd.") {
  return make_boolean(is_odd(integer_argument(vm, argv, 0)));
}

BUILTIN(is_even, "even?", 1, 1, "n", "Whether the integer is even.") {
  return make_boolean(!is_odd(integer_argument(vm, argv, 0)));
}
