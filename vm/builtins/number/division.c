// Built-ins: integer division, divisors, fractions and rounding. Inexact arguments are made exact
// and the result inexact again, so that it is rounded only once.

#include "vm/exec/values.h"
#include "vm/number/tower.h"

typedef Division Divide(Vm *vm, Value dividend, Value divisor);

static Value exact_value_of_integer(Vm *vm, const Value *argv, size_t index) {
  if (is_exact_integer(argv[index]))
    return argv[index];
  return number_to_exact(vm, integer_argument(vm, argv, index));
}

// An exact quotient of zero has no sign, so the inexact one takes that of the operands' product.
static Value inexact_quotient(Vm *vm, Value quotient, Value dividend, Value divisor) {
  double sign = copysign(1, number_to_double(vm, dividend)) * number_to_double(vm, divisor);
  return make_flonum(vm, copysign(number_to_double(vm, quotient), sign));
}

static inline Division divide_arguments(Vm *vm, const Value *argv, Divide *divide) {
  Value dividend = exact_value_of_integer(vm, argv, 0);
  Value divisor = exact_value_of_integer(vm, argv, 1);
  if (divisor == make_fixnum(0))
    raise_division_by_zero(vm);
  Division division = divide(vm, dividend, divisor);
  if (LIKELY(dividend == argv[0] && divisor == argv[1]))
    return division;
  return (Division){inexact_quotient(vm, division.quotient, argv[0], argv[1]),
                    number_to_inexact(vm, division.remainder)};
}

static Value both_results(Vm *vm, Division division) {
  return give_values(vm, 2, (Value[]){division.quotient, division.remainder});
}

BUILTIN(floor_divide, "floor/", 2, 2, "n1 n2", "The quotient, rounded down, and the remainder.",
        INTRINSIC_FLOOR_DIVIDE) {
  return both_results(vm, divide_arguments(vm, argv, integer_floor));
}

BUILTIN(floor_quotient, "floor-quotient", 2, 2, "n1 n2", "The quotient, rounded down.",
        INTRINSIC_FLOOR_QUOTIENT) {
  return divide_arguments(vm, argv, integer_floor).quotient;
}

BUILTIN(floor_remainder, "floor-remainder", 2, 2, "n1 n2", "The remainder, with n2's sign.",
        INTRINSIC_MODULO) {
  return divide_arguments(vm, argv, integer_floor).remainder;
}

BUILTIN(truncate_divide, "truncate/", 2, 2, "n1 n2",
        "The quotient, rounded towards zero, and the remainder.", INTRINSIC_TRUNCATE_DIVIDE) {
  return both_results(vm, divide_arguments(vm, argv, integer_truncate));
}

BUILTIN(truncate_quotient, "truncate-quotient", 2, 2, "n1 n2",
        "The quotient, rounded towards zero.", INTRINSIC_QUOTIENT) {
  return divide_arguments(vm, argv, integer_truncate).quotient;
}

BUILTIN(truncate_remainder, "truncate-remainder", 2, 2, "n1 n2", "The remainder, with n1's sign.",
        INTRINSIC_REMAINDER) {
  return divide_arguments(vm, argv, integer_truncate).remainder;
}

BUILTIN(quotient, "quotient", 2, 2, "n1 n2", "The quotient, rounded towards zero.",
        INTRINSIC_QUOTIENT) {
  return builtin_truncate_quotient(vm, argc, argv);
}

BUILTIN(remainder, "remainder", 2, 2, "n1 n2", "The remainder, with n1's sign.",
        INTRINSIC_REMAINDER) {
  return builtin_truncate_remainder(vm, argc, argv);
}

BUILTIN(modulo, "modulo", 2, 2, "n1 n2", "The remainder, with n2's sign.", INTRINSIC_MODULO) {
  return builtin_floor_remainder(vm, argc, argv);
}

BUILTIN(gcd, "gcd", 0, MANY, "n ...", "The greatest common divisor.") {
  Value divisor = argc == 0 ? make_fixnum(0) : exact_value_of_integer(vm, argv, 0);
  for (size_t index = 1; index < argc; index++)
    divisor = integer_gcd(vm, divisor, exact_value_of_integer(vm, argv, index));
  return with_exactness_of(vm, real_absolute(vm, divisor), argc, argv);
}

static Value least_multiple(Vm *vm, Value left, Value right) {
  if (right == make_fixnum(0))
    return right;
  Value missing = integer_truncate(vm, right, integer_gcd(vm, left, right)).quotient;
  return integer_multiply(vm, left, missing);
}

BUILTIN(lcm, "lcm", 0, MANY, "n ...", "The least common multiple.") {
  Value multiple = make_fixnum(1);
  for (size_t index = 0; index < argc; index++)
    multiple = least_multiple(vm, multiple, exact_value_of_integer(vm, argv, index));
  return with_exactness_of(vm, real_absolute(vm, multiple), argc, argv);
}

// Fractions.

static Value exact_value_of_rational(Vm *vm, const Value *argv, size_t index) {
  return number_to_exact(vm,
                         checked_argument(vm, argv, index, is_finite_real, "a rational number"));
}

BUILTIN(numerator, "numerator", 1, 1, "q", "The numerator, in lowest terms.") {
  Value numerator = rational_numerator(exact_value_of_rational(vm, argv, 0));
  return with_exactness_of(vm, numerator, argc, argv);
}

BUILTIN(denominator, "denominator", 1, 1, "q", "The denominator, in lowest terms.") {
  Value denominator = rational_denominator(exact_value_of_rational(vm, argv, 0));
  return with_exactness_of(vm, denominator, argc, argv);
}

// Rounding.

static Division split_rational(Vm *vm, Value rational) {
  return integer_floor(vm, rational_numerator(rational), rational_denominator(rational));
}

static Value ratio_floor(Vm *vm, Value ratio) {
  return split_rational(vm, ratio).quotient;
}

static Value ratio_ceiling(Vm *vm, Value ratio) {
  return integer_add(vm, ratio_floor(vm, ratio), make_fixnum(1));
}

static Value ratio_truncate(Vm *vm, Value ratio) {
  return rational_sign(ratio) < 0 ? ratio_ceiling(vm, ratio) : ratio_floor(vm, ratio);
}

static Value ratio_round(Vm *vm, Value ratio) {
  Division split = split_rational(vm, ratio);
  Value shortfall = integer_subtract(vm, rational_denominator(ratio), split.remainder);
  int nearer = integer_compare(split.remainder, shortfall);
  bool up = nearer > 0 || (nearer == 0 && integer_is_odd(split.quotient));
  return integer_add(vm, split.quotient, make_fixnum(up));
}

static inline Value round_argument(Vm *vm, const Value *argv, double (*round_double)(double),
                                   Value (*round_ratio)(Vm *, Value)) {
  Value real = real_argument(vm, argv, 0);
  if (is_flonum(real))
    return make_flonum(vm, round_double(flonum_value(real)));
  return is_ratio(real) ? round_ratio(vm, real) : real;
}

BUILTIN(floor, "floor", 1, 1, "x", "The largest integer not above x.", INTRINSIC_FLOOR) {
  return round_argument(vm, argv, floor, ratio_floor);
}

BUILTIN(ceiling, "ceiling", 1, 1, "x", "The smallest integer not below x.", INTRINSIC_CEILING) {
  return round_argument(vm, argv, ceil, ratio_ceiling);
}

BUILTIN(truncate, "truncate", 1, 1, "x", "The nearest integer towards zero.", INTRINSIC_TRUNCATE) {
  return round_argument(vm, argv, trunc, ratio_truncate);
}

BUILTIN(round, "round", 1, 1, "x", "The nearest integer; the even one at a tie.", INTRINSIC_ROUND) {
  return round_argument(vm, argv, rint, ratio_round);
}

// The last two terms of a continued fraction's sequence of numerators, or of denominators.
typedef struct Convergent {
  Value latest;
  Value previous;
} Convergent;

static Convergent next_convergent(Vm *vm, Convergent convergent, Value term) {
  Value scaled = integer_multiply(vm, convergent.latest, term);
  return (Convergent){integer_add(vm, scaled, convergent.previous), convergent.latest};
}

// Follows the continued fractions of both ends until an integer lies between them.
// 0 < low <= high.
static Value simplest_between(Vm *vm, Value low, Value high) {
  Convergent top = {make_fixnum(1), make_fixnum(0)};
  Convergent bottom = {make_fixnum(0), make_fixnum(1)};
  for (;;) {
    check_interrupt(vm);
    Division low_split = split_rational(vm, low);
    Division high_split = split_rational(vm, high);
    bool last = !is_ratio(low) || integer_compare(low_split.quotient, high_split.quotient) < 0;
    Value term = integer_add(vm, low_split.quotient, make_fixnum(last && is_ratio(low)));
    top = next_convergent(vm, top, term);
    bottom = next_convergent(vm, bottom, term);
    if (last)
      return make_coprime_rational(vm, top.latest, bottom.latest);
    Value next_low = make_coprime_rational(vm, rational_denominator(high), high_split.remainder);
    high = make_coprime_rational(vm, rational_denominator(low), low_split.remainder);
    low = next_low;
  }
}

static Value simplest_within(Vm *vm, Value center, Value radius) {
  Value distance = real_absolute(vm, center);
  Value low = rational_subtract(vm, distance, radius);
  if (rational_sign(low) <= 0)
    return make_fixnum(0);
  Value simplest = simplest_between(vm, low, rational_add(vm, distance, radius));
  return rational_sign(center) < 0 ? rational_negate(vm, simplest) : simplest;
}

BUILTIN(rationalize, "rationalize", 2, 2, "x y", "The simplest rational within y of x.") {
  Value center = real_argument(vm, argv, 0);
  Value radius = real_absolute(vm, real_argument(vm, argv, 1));
  if (!is_finite_real(radius)) {
    bool holds_zero = is_finite_real(center) && isinf(flonum_value(radius));
    return make_flonum(vm, holds_zero ? 0.0 : NAN);
  }
  if (!is_finite_real(center))
    return center;
  Value simplest = simplest_within(vm, number_to_exact(vm, center), number_to_exact(vm, radius));
  return with_exactness_of(vm, simplest, argc, argv);
}
