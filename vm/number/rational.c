// Exact rationals. Sums and products cancel common factors before they multiply, which keeps the
// operands of gcd small (Knuth, The Art of Computer Programming, section 4.5.1).

#include "vm/number/rational.h"

#include "vm/object/heap.h"

#include <float.h>
#include <math.h>

Value make_coprime_rational(Vm *vm, Value numerator, Value denominator) {
  if (integer_sign(denominator) < 0) {
    numerator = integer_negate(vm, numerator);
    denominator = integer_negate(vm, denominator);
  }
  if (denominator == make_fixnum(1))
    return numerator;
  Ratio *ratio = allocate_object(vm, TYPE_RATIO, FIELD_COUNT(Ratio));
  ratio->numerator = numerator;
  ratio->denominator = denominator;
  return tag_object(ratio);
}

static Value cancel(Vm *vm, Value integer, Value factor) {
  return factor == make_fixnum(1) ? integer : integer_truncate(vm, integer, factor).quotient;
}

Value rational_add(Vm *vm, Value left, Value right) {
  if (!is_ratio(left) && !is_ratio(right))
    return integer_add(vm, left, right);
  Value shared = integer_gcd(vm, rational_denominator(left), rational_denominator(right));
  Value left_only = cancel(vm, rational_denominator(left), shared);
  Value right_only = cancel(vm, rational_denominator(right), shared);
  Value sum = integer_add(vm, integer_multiply(vm, rational_numerator(left), right_only),
                          integer_multiply(vm, rational_numerator(right), left_only));
  Value factor = integer_gcd(vm, sum, shared);
  Value denominator =
      integer_multiply(vm, left_only, cancel(vm, rational_denominator(right), factor));
  return make_coprime_rational(vm, cancel(vm, sum, factor), denominator);
}

Value rational_negate(Vm *vm, Value rational) {
  return make_coprime_rational(vm, integer_negate(vm, rational_numerator(rational)),
                               rational_denominator(rational));
}

Value rational_subtract(Vm *vm, Value left, Value right) {
  if (!is_ratio(left) && !is_ratio(right))
    return integer_subtract(vm, left, right);
  return rational_add(vm, left, rational_negate(vm, right));
}

// `numerator` and `denominator` have no common factor.
static Value multiply_by_fraction(Vm *vm, Value rational, Value numerator, Value denominator) {
  Value falling = integer_gcd(vm, rational_numerator(rational), denominator);
  Value rising = integer_gcd(vm, rational_denominator(rational), numerator);
  Value top = integer_multiply(vm, cancel(vm, rational_numerator(rational), falling),
                               cancel(vm, numerator, rising));
  Value bottom = integer_multiply(vm, cancel(vm, rational_denominator(rational), rising),
                                  cancel(vm, denominator, falling));
  return make_coprime_rational(vm, top, bottom);
}

Value rational_multiply(Vm *vm, Value left, Value right) {
  if (!is_ratio(left) && !is_ratio(right))
    return integer_multiply(vm, left, right);
  return multiply_by_fraction(vm, left, rational_numerator(right), rational_denominator(right));
}

Value rational_divide(Vm *vm, Value left, Value right) {
  return multiply_by_fraction(vm, left, rational_denominator(right), rational_numerator(right));
}

int rational_compare(Vm *vm, Value left, Value right) {
  if (!is_ratio(left) && !is_ratio(right))
    return integer_compare(left, right);
  Workspace *workspace = integer_workspace(vm);
  mpz_mul(workspace->first, AS_MPZ(rational_numerator(left)), AS_MPZ(rational_denominator(right)));
  mpz_mul(workspace->second, AS_MPZ(rational_numerator(right)), AS_MPZ(rational_denominator(left)));
  return mpz_cmp(workspace->first, workspace->second);
}

int64_t rational_scale(Value rational) {
  return integer_bits(rational_numerator(rational)) - integer_bits(rational_denominator(rational));
}

// Conversion to and from doubles.

enum {
  GUARD_BITS = 2 // Kept below a double's last bit, so that the quotient is rounded only once.
};

// The magnitude times 2 to the power `shift`, which must fit a word. If it is not a whole number,
// its last bit is set.
static uint64_t sticky_quotient(Vm *vm, Value rational, int64_t shift) {
  Workspace *workspace = integer_workspace(vm);
  mpz_ptr top = workspace->first;
  mpz_ptr bottom = workspace->second;
  mpz_mul_2exp(top, AS_MPZ(rational_numerator(rational)), shift > 0 ? shift : 0);
  mpz_mul_2exp(bottom, AS_MPZ(rational_denominator(rational)), shift < 0 ? -shift : 0);
  mpz_tdiv_qr(workspace->third, top, top, bottom);
  return mpz_get_ui(workspace->third) | (mpz_sgn(top) != 0);
}

static double nearest_magnitude(Vm *vm, Value rational, int64_t scale) {
  int64_t estimate = rational_scale(rational) + scale;
  if (estimate > DBL_MAX_EXP)
    return INFINITY;
  if (estimate < SMALLEST_DOUBLE_EXPONENT - GUARD_BITS)
    return 0.0;
  int exponent = (int)estimate - DBL_MANT_DIG;
  exponent = exponent > SMALLEST_DOUBLE_EXPONENT ? exponent : SMALLEST_DOUBLE_EXPONENT;
  uint64_t bits = sticky_quotient(vm, rational, scale - exponent + GUARD_BITS);
  if (bits >> (DBL_MANT_DIG + GUARD_BITS)) {
    bits = bits >> 1 | (bits & 1);
    exponent++;
  }
  const uint64_t below_half = (1 << (GUARD_BITS - 1)) - 1;
  uint64_t odd = bits >> GUARD_BITS & 1;
  return ldexp((double)((bits + below_half + odd) >> GUARD_BITS), exponent);
}

double rational_to_double(Vm *vm, Value rational, int64_t scale) {
  Value numerator = rational_numerator(rational);
  Value denominator = rational_denominator(rational);
  if (scale == 0 && integer_bits(numerator) <= DBL_MANT_DIG &&
      integer_bits(denominator) <= DBL_MANT_DIG)
    return (double)fixnum_value(numerator) / (double)fixnum_value(denominator);
  return integer_sign(numerator) * nearest_magnitude(vm, rational, scale);
}

DoubleParts double_parts(double number) {
  int exponent;
  (void)frexp(number, &exponent);
  exponent -= DBL_MANT_DIG;
  exponent = exponent > SMALLEST_DOUBLE_EXPONENT ? exponent : SMALLEST_DOUBLE_EXPONENT;
  return (DoubleParts){(int64_t)ldexp(fabs(number), -exponent), exponent};
}

Value rational_from_double(Vm *vm, double number) {
  if (fabs(number) < (double)FIXNUM_MAX && number == (double)(int64_t)number)
    return make_fixnum((int64_t)number);
  DoubleParts parts = double_parts(number);
  int zeros = __builtin_ctzl(parts.significand);
  int64_t odd = parts.significand >> zeros;
  int exponent = parts.exponent + zeros;
  Value numerator = make_fixnum(number < 0 ? -odd : odd);
  if (exponent >= 0)
    return integer_shift(vm, numerator, exponent);
  return make_coprime_rational(vm, numerator, integer_shift(vm, make_fixnum(1), -exponent));
}
