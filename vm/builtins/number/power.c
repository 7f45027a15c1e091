// Built-ins: roots, powers and the parts of complex numbers. A result is exact whenever the
// arguments are exact and the root that it needs is.

#include "vm/builtins/number/transcendental.h"
#include "vm/exec/values.h"

// Exact square roots. Each is #f if there is none.

static Value integer_exact_root(Vm *vm, Value integer) {
  if (is_fixnum(integer)) {
    int64_t root = llrint(sqrt((double)fixnum_value(integer)));
    return root * root == fixnum_value(integer) ? make_fixnum(root) : VALUE_FALSE;
  }
  Value remainder;
  return mpz_perfect_square_p(AS_MPZ(integer)) ? integer_square_root(vm, integer, &remainder)
                                               : VALUE_FALSE;
}

// `rational` is not negative.
static Value rational_exact_root(Vm *vm, Value rational) {
  Value top = integer_exact_root(vm, rational_numerator(rational));
  Value bottom = top == VALUE_FALSE ? top : integer_exact_root(vm, rational_denominator(rational));
  return bottom == VALUE_FALSE ? bottom : make_coprime_rational(vm, top, bottom);
}

// If (a + bi)^2 = z, then a^2 = (|z| + Re z) / 2 and b = Im z / 2a.
static Value complex_exact_root(Vm *vm, Value number) {
  Value magnitude = rational_exact_root(vm, number_norm(vm, number));
  if (magnitude == VALUE_FALSE)
    return VALUE_FALSE;
  Value sum = rational_add(vm, magnitude, real_part(number));
  Value real = rational_exact_root(vm, rational_divide(vm, sum, make_fixnum(2)));
  if (real == VALUE_FALSE)
    return VALUE_FALSE;
  Value imaginary = rational_divide(vm, imaginary_part(number), rational_add(vm, real, real));
  return make_rectangular(vm, real, imaginary);
}

// `real` is not negative. A rational is scaled first, as it may lie outside a double's range.
static Value real_root(Vm *vm, Value real) {
  if (is_flonum(real))
    return make_flonum(vm, sqrt(flonum_value(real)));
  Value root = rational_exact_root(vm, real);
  if (root != VALUE_FALSE)
    return root;
  if (is_fixnum(real))
    return make_flonum(vm, sqrt((double)fixnum_value(real)));
  int64_t half_scale = rational_scale(real) / 2;
  return make_flonum(vm, scalbln(sqrt(rational_to_double(vm, real, -2 * half_scale)), half_scale));
}

static Value complex_root(Vm *vm, Value number) {
  Value exact = is_inexact(number) ? VALUE_FALSE : complex_exact_root(vm, number);
  if (exact != VALUE_FALSE)
    return exact;
  return make_inexact_complex(vm, complex_square_root(vm, number));
}

BUILTIN(sqrt, "sqrt", 1, 1, "z", "The principal square root.", INTRINSIC_SQRT) {
  Value number = number_argument(vm, argv, 0);
  if (is_complex(number))
    return complex_root(vm, number);
  if (real_sign(number) == ORDER_LESS)
    return make_rectangular(vm, make_fixnum(0), real_root(vm, number_negate(vm, number)));
  return real_root(vm, number);
}

static bool is_natural(Value value) {
  return is_exact_integer(value) && integer_sign(value) >= 0;
}

BUILTIN(exact_integer_sqrt, "exact-integer-sqrt", 1, 1, "k",
        "The largest integer whose square is at most k, and what is left of k.") {
  Value integer = checked_argument(vm, argv, 0, is_natural, "a non-negative exact integer");
  Value results[2];
  results[0] = integer_square_root(vm, integer, &results[1]);
  return give_values(vm, COUNT_OF(results), results);
}

// Powers.

// Refuses a power of an exact complex number whose parts are sure to pass the limit, without first
// squaring its way up to it. They grow with the base's magnitude and with its denominators.
static void require_complex_power_fits(Vm *vm, Value base, Value exponent) {
  Value norm = number_norm(vm, base);
  Value terms[] = {rational_numerator(norm), rational_denominator(norm),
                   rational_denominator(real_part(base))};
  for (size_t index = 0; index < COUNT_OF(terms); index++) {
    double bits = (double)(integer_bits(terms[index]) - 1) / 2;
    if (bits > 0)
      require_integer_bits(vm, bits * number_to_double(vm, exponent));
  }
}

// By repeated squaring. `exponent` is a positive exact integer.
static Value complex_power(Vm *vm, Value base, Value exponent) {
  if (!is_inexact(base))
    require_complex_power_fits(vm, base, exponent);
  mpz_srcptr bits = AS_MPZ(exponent);
  Value power = base;
  for (int64_t bit = integer_bits(exponent) - 2; bit >= 0; bit--) {
    check_interrupt(vm);
    power = number_multiply(vm, power, power);
    if (mpz_tstbit(bits, bit))
      power = number_multiply(vm, power, base);
  }
  return power;
}

static Value power_by_integer(Vm *vm, Value base, Value exponent) {
  if (exponent == make_fixnum(0))
    return is_inexact(base) ? make_flonum(vm, 1) : make_fixnum(1);
  if (is_flonum(base)) {
    // The sign is settled apart, since a large odd exponent is even as a double.
    double size = pow(fabs(flonum_value(base)), number_to_double(vm, exponent));
    return make_flonum(vm, integer_is_odd(exponent) ? copysign(size, flonum_value(base)) : size);
  }
  if (integer_sign(exponent) < 0)
    return power_by_integer(vm, number_divide(vm, make_fixnum(1), base),
                            integer_negate(vm, exponent));
  if (is_complex(base))
    return complex_power(vm, base, exponent);
  if (!is_ratio(base))
    return integer_power(vm, base, exponent);
  Value bottom = integer_power(vm, rational_denominator(base), exponent);
  return make_coprime_rational(vm, integer_power(vm, rational_numerator(base), exponent), bottom);
}

// `base` is not negative, or `exponent` is an integer.
static double real_power(Vm *vm, Value base, double exponent) {
  double rounded = number_to_double(vm, base);
  if (is_flonum(base) || isnormal(rounded) || base == make_fixnum(0))
    return pow(rounded, exponent);
  double size = exp(exponent * log_magnitude(vm, base));
  return signbit(rounded) && fmod(exponent, 2) != 0 ? -size : size;
}

BUILTIN(expt, "expt", 2, 2, "z1 z2", "z1 to the power z2.") {
  Value base = number_argument(vm, argv, 0);
  Value exponent = number_argument(vm, argv, 1);
  if (is_exact_integer(exponent))
    return power_by_integer(vm, base, exponent);
  if (is_complex(base) && is_integer(exponent))
    return power_by_integer(vm, number_to_inexact(vm, base), number_to_exact(vm, exponent));
  if (is_real(base) && is_real(exponent) &&
      (real_sign(base) != ORDER_LESS || is_integer(exponent) || !is_finite_real(exponent)))
    return make_flonum(vm, real_power(vm, base, number_to_double(vm, exponent)));
  if (!number_is_zero(base))
    return make_inexact_complex(vm, cexp(number_to_complex(vm, exponent) * complex_log(vm, base)));
  if (number_is_zero(exponent))
    return make_flonum(vm, 1);
  if (real_sign(real_part(exponent)) != ORDER_GREATER)
    raise_division_by_zero(vm);
  return with_exactness_of(vm, make_fixnum(0), argc, argv);
}

// Parts.

BUILTIN(make_rectangular, "make-rectangular", 2, 2, "x1 x2", "The number x1 + x2 i.",
        INTRINSIC_MAKE_RECTANGULAR) {
  Value real = real_argument(vm, argv, 0);
  return make_rectangular(vm, real, real_argument(vm, argv, 1));
}

BUILTIN(make_polar, "make-polar", 2, 2, "magnitude angle", "The number with these polar parts.") {
  Value magnitude = real_argument(vm, argv, 0);
  return make_polar(vm, magnitude, real_argument(vm, argv, 1));
}

BUILTIN(real_part, "real-part", 1, 1, "z", "The real part.", INTRINSIC_REAL_PART) {
  return real_part(number_argument(vm, argv, 0));
}

BUILTIN(imag_part, "imag-part", 1, 1, "z", "The imaginary part.", INTRINSIC_IMAG_PART) {
  return imaginary_part(number_argument(vm, argv, 0));
}

BUILTIN(magnitude, "magnitude", 1, 1, "z", "The distance from zero.") {
  Value number = number_argument(vm, argv, 0);
  if (!is_complex(number))
    return real_absolute(vm, number);
  if (is_inexact(number))
    return make_flonum(vm, cabs(number_to_complex(vm, number)));
  return real_root(vm, number_norm(vm, number));
}

BUILTIN(angle, "angle", 1, 1, "z", "The angle from the positive real axis, from -pi to pi.") {
  Value number = number_argument(vm, argv, 0);
  if (is_exact_rational(number) && rational_sign(number) >= 0)
    return make_fixnum(0);
  return make_flonum(vm, angle_of_point(vm, real_part(number), imaginary_part(number)));
}
