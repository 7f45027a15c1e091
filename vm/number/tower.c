// Generic arithmetic: each operation finds the level of the tower at which its operands meet.
//
// A real operand is never widened to a complex one with a zero part, as that would turn an
// infinite part of the other operand into a NaN and lose the sign of a zero.

#include "vm/number/tower.h"

#include <float.h>

// Conversions.

double number_to_double(Vm *vm, Value real) {
  if (is_flonum(real))
    return flonum_value(real);
  return is_fixnum(real) ? (double)fixnum_value(real) : rational_to_double(vm, real, 0);
}

double complex number_to_complex(Vm *vm, Value number) {
  return complex_of(number_to_double(vm, real_part(number)),
                    number_to_double(vm, imaginary_part(number)));
}

static Value allocate_complex(Vm *vm, Value real, Value imaginary) {
  Complex *number = allocate_object(vm, TYPE_COMPLEX, FIELD_COUNT(Complex));
  number->real = real;
  number->imaginary = imaginary;
  return tag_object(number);
}

Value make_inexact_complex(Vm *vm, double complex number) {
  return allocate_complex(vm, make_flonum(vm, creal(number)), make_flonum(vm, cimag(number)));
}

Value make_rectangular(Vm *vm, Value real, Value imaginary) {
  if (imaginary == make_fixnum(0))
    return real;
  if (is_flonum(real) == is_flonum(imaginary))
    return allocate_complex(vm, real, imaginary);
  return allocate_complex(vm, number_to_inexact(vm, real), number_to_inexact(vm, imaginary));
}

Value make_polar(Vm *vm, Value magnitude, Value angle) {
  if (magnitude == make_fixnum(0) || angle == make_fixnum(0))
    return magnitude;
  double length = number_to_double(vm, magnitude);
  double radians = number_to_double(vm, angle);
  return make_inexact_complex(vm, complex_of(length * cos(radians), length * sin(radians)));
}

Value number_to_inexact(Vm *vm, Value number) {
  if (is_inexact(number))
    return number;
  if (is_complex(number))
    return make_inexact_complex(vm, number_to_complex(vm, number));
  return make_flonum(vm, number_to_double(vm, number));
}

Value number_to_exact(Vm *vm, Value number) {
  if (!is_inexact(number))
    return number;
  if (!is_finite_real(real_part(number)) || !is_finite_real(imaginary_part(number)))
    raise_wrong_type(vm, 0, number, "a finite number");
  Value real = rational_from_double(vm, flonum_value(real_part(number)));
  if (!is_complex(number))
    return real;
  return make_rectangular(vm, real, rational_from_double(vm, flonum_value(imaginary_part(number))));
}

// Arithmetic.

typedef enum Level {
  LEVEL_RATIONAL,
  LEVEL_FLONUM,
  LEVEL_INEXACT_COMPLEX, // Both are inexact and complex.
  LEVEL_PARTS,           // One or both are complex; the operation goes part by part.
} Level;

static inline Level common_level(Value left, Value right) {
  if (!is_complex(left) && !is_complex(right))
    return is_flonum(left) || is_flonum(right) ? LEVEL_FLONUM : LEVEL_RATIONAL;
  bool both = is_complex(left) && is_complex(right);
  return both && is_inexact(left) && is_inexact(right) ? LEVEL_INEXACT_COMPLEX : LEVEL_PARTS;
}

static inline double complex unbox_complex(Value number) {
  return complex_of(flonum_value(as_complex(number)->real),
                    flonum_value(as_complex(number)->imaginary));
}

void raise_division_by_zero(Vm *vm) {
  raise_error(vm, ERROR_DIVIDE_BY_ZERO, VALUE_NULL, "division by zero");
}

static Value add_parts(Vm *vm, Value left, Value right) {
  Value imaginary = imaginary_part(is_complex(left) ? left : right);
  if (is_complex(left) && is_complex(right))
    imaginary = number_add(vm, imaginary, imaginary_part(right));
  return make_rectangular(vm, number_add(vm, real_part(left), real_part(right)), imaginary);
}

Value number_add(Vm *vm, Value left, Value right) {
  switch (common_level(left, right)) {
  case LEVEL_RATIONAL:
    return rational_add(vm, left, right);
  case LEVEL_FLONUM:
    return make_flonum(vm, number_to_double(vm, left) + number_to_double(vm, right));
  case LEVEL_INEXACT_COMPLEX:
    return make_inexact_complex(vm, unbox_complex(left) + unbox_complex(right));
  default:
    return add_parts(vm, left, right);
  }
}

Value number_negate(Vm *vm, Value number) {
  if (is_flonum(number))
    return make_flonum(vm, -flonum_value(number));
  if (!is_complex(number))
    return rational_negate(vm, number);
  return allocate_complex(vm, number_negate(vm, real_part(number)),
                          number_negate(vm, imaginary_part(number)));
}

static Value subtract_parts(Vm *vm, Value left, Value right) {
  if (is_complex(right))
    return add_parts(vm, left, number_negate(vm, right));
  return make_rectangular(vm, number_subtract(vm, real_part(left), right), imaginary_part(left));
}

Value number_subtract(Vm *vm, Value left, Value right) {
  switch (common_level(left, right)) {
  case LEVEL_RATIONAL:
    return rational_subtract(vm, left, right);
  case LEVEL_FLONUM:
    return make_flonum(vm, number_to_double(vm, left) - number_to_double(vm, right));
  case LEVEL_INEXACT_COMPLEX:
    return make_inexact_complex(vm, unbox_complex(left) - unbox_complex(right));
  default:
    return subtract_parts(vm, left, right);
  }
}

static Value multiply_parts(Vm *vm, Value left, Value right) {
  if (!is_complex(left))
    return multiply_parts(vm, right, left);
  Value real = number_multiply(vm, real_part(left), real_part(right));
  Value imaginary = number_multiply(vm, imaginary_part(left), real_part(right));
  if (!is_complex(right))
    return make_rectangular(vm, real, imaginary);
  Value real_cross = number_multiply(vm, imaginary_part(left), imaginary_part(right));
  Value imaginary_cross = number_multiply(vm, real_part(left), imaginary_part(right));
  return make_rectangular(vm, number_subtract(vm, real, real_cross),
                          number_add(vm, imaginary, imaginary_cross));
}

Value number_multiply(Vm *vm, Value left, Value right) {
  switch (common_level(left, right)) {
  case LEVEL_RATIONAL:
    return rational_multiply(vm, left, right);
  case LEVEL_FLONUM:
    return make_flonum(vm, number_to_double(vm, left) * number_to_double(vm, right));
  case LEVEL_INEXACT_COMPLEX:
    return make_inexact_complex(vm, unbox_complex(left) * unbox_complex(right));
  default:
    return multiply_parts(vm, left, right);
  }
}

Value number_norm(Vm *vm, Value number) {
  return number_add(vm, number_multiply(vm, real_part(number), real_part(number)),
                    number_multiply(vm, imaginary_part(number), imaginary_part(number)));
}

// C widens the dividend, which loses the signs of the quotient's zeros. They are those of the
// dividend times the divisor's conjugate.
static double complex divide_real_by_complex(double dividend, double complex divisor) {
  double complex quotient = dividend / divisor;
  double sign = copysign(1, dividend);
  return complex_of(copysign(creal(quotient), sign * creal(divisor)),
                    copysign(cimag(quotient), -sign * cimag(divisor)));
}

static Value divide_parts(Vm *vm, Value left, Value right) {
  if (!is_complex(right))
    return make_rectangular(vm, number_divide(vm, real_part(left), right),
                            number_divide(vm, imaginary_part(left), right));
  if (is_inexact(left) || is_inexact(right)) {
    double complex divisor = number_to_complex(vm, right);
    return make_inexact_complex(
        vm, is_complex(left) ? number_to_complex(vm, left) / divisor
                             : divide_real_by_complex(number_to_double(vm, left), divisor));
  }
  Value conjugate =
      allocate_complex(vm, real_part(right), number_negate(vm, imaginary_part(right)));
  return number_divide(vm, number_multiply(vm, left, conjugate), number_norm(vm, right));
}

Value number_divide(Vm *vm, Value left, Value right) {
  if (right == make_fixnum(0))
    raise_division_by_zero(vm);
  switch (common_level(left, right)) {
  case LEVEL_RATIONAL:
    return rational_divide(vm, left, right);
  case LEVEL_FLONUM:
    return make_flonum(vm, number_to_double(vm, left) / number_to_double(vm, right));
  default:
    return divide_parts(vm, left, right);
  }
}

Value real_absolute(Vm *vm, Value real) {
  if (is_flonum(real))
    return make_flonum(vm, fabs(flonum_value(real)));
  return rational_sign(real) < 0 ? rational_negate(vm, real) : real;
}

// Comparison.

static bool is_held_by_double(Value real) {
  return is_fixnum(real) ? llabs(fixnum_value(real)) <= 1LL << DBL_MANT_DIG : is_flonum(real);
}

Order number_compare(Vm *vm, Value left, Value right) {
  if (is_held_by_double(left) && is_held_by_double(right))
    return order_of_doubles(number_to_double(vm, left), number_to_double(vm, right));
  if (!is_finite_real(left))
    return order_of_doubles(flonum_value(left), 0);
  if (!is_finite_real(right))
    return order_of_doubles(0, flonum_value(right));
  int sign = rational_compare(vm, number_to_exact(vm, left), number_to_exact(vm, right));
  return order_of_integers(sign, 0);
}

bool numbers_equal(Vm *vm, Value left, Value right) {
  if (!is_inexact(left) && !is_inexact(right))
    return numbers_eqv(left, right);
  return number_compare(vm, real_part(left), real_part(right)) == ORDER_EQUAL &&
         number_compare(vm, imaginary_part(left), imaginary_part(right)) == ORDER_EQUAL;
}

static bool doubles_eqv(double left, double right) {
  return left == right ? !signbit(left) == !signbit(right) : isnan(left) && isnan(right);
}

bool numbers_eqv(Value left, Value right) {
  if (left == right)
    return true;
  if (is_flonum(left) && is_flonum(right))
    return doubles_eqv(flonum_value(left), flonum_value(right));
  if (is_bignum(left) && is_bignum(right))
    return integer_compare(left, right) == 0;
  if (is_ratio(left) && is_ratio(right))
    return numbers_eqv(rational_numerator(left), rational_numerator(right)) &&
           numbers_eqv(rational_denominator(left), rational_denominator(right));
  return is_complex(left) && is_complex(right) && numbers_eqv(real_part(left), real_part(right)) &&
         numbers_eqv(imaginary_part(left), imaginary_part(right));
}
