// Built-ins: bitwise operations, on exact integers as if in two's complement of endless width.

#include "vm/number/tower.h"

typedef void WideOperation(mpz_ptr result, mpz_srcptr left, mpz_srcptr right);

static Value combine_wide(Vm *vm, WideOperation *operation, Value left, Value right) {
  mpz_ptr result = integer_workspace(vm)->first;
  operation(result, AS_MPZ(left), AS_MPZ(right));
  return integer_take(vm, result);
}

static bool is_mask(Value integer) {
  return is_fixnum(integer) && fixnum_value(integer) >= 0;
}

// A fixnum's tag is zero, so two of them combine as they are. Cutting a bignum down to a word, as
// hash functions do, needs only its lowest limb.
static Value both_bits(Vm *vm, Value left, Value right) {
  if (is_fixnum(left | right))
    return left & right;
  if (!is_mask(left) && !is_mask(right))
    return combine_wide(vm, mpz_and, left, right);
  const Bignum *wide = as_bignum(is_fixnum(left) ? right : left);
  uint64_t low = wide->size < 0 ? -wide->limbs[0] : wide->limbs[0];
  return low << TAG_BITS & (is_fixnum(left) ? left : right);
}

BUILTIN(logand, "logand", 0, MANY, "n ...", "The bits that are set in all.", INTRINSIC_LOGAND) {
  Value bits = make_fixnum(-1);
  for (size_t index = 0; index < argc; index++) {
    Value next = exact_integer_argument(vm, argv, index);
    bits = index == 0 ? next : both_bits(vm, bits, next);
  }
  return bits;
}

BUILTIN(logior, "logior", 0, MANY, "n ...", "The bits that are set in any.", INTRINSIC_LOGIOR) {
  Value bits = make_fixnum(0);
  for (size_t index = 0; index < argc; index++) {
    Value next = exact_integer_argument(vm, argv, index);
    bits = is_fixnum(bits | next) ? bits | next : combine_wide(vm, mpz_ior, bits, next);
  }
  return bits;
}

BUILTIN(logxor, "logxor", 0, MANY, "n ...", "The bits that are set in an odd number of them.",
        INTRINSIC_LOGXOR) {
  Value bits = make_fixnum(0);
  for (size_t index = 0; index < argc; index++) {
    Value next = exact_integer_argument(vm, argv, index);
    bits = is_fixnum(bits | next) ? bits ^ next : combine_wide(vm, mpz_xor, bits, next);
  }
  return bits;
}

BUILTIN(lognot, "lognot", 1, 1, "n", "The integer with every bit flipped.", INTRINSIC_LOGNOT) {
  return integer_subtract(vm, make_fixnum(-1), exact_integer_argument(vm, argv, 0));
}

BUILTIN(ash, "ash", 2, 2, "n count", "Shifts left by count bits; right if count is negative.",
        INTRINSIC_ASH) {
  Value integer = exact_integer_argument(vm, argv, 0);
  Value count = exact_integer_argument(vm, argv, 1);
  // No integer is long enough to tell a bignum count from the largest fixnum.
  return integer_shift(vm, integer,
                       is_fixnum(count) ? fixnum_value(count) : integer_sign(count) * FIXNUM_MAX);
}

// Counting and testing.

// The integer or its complement: the one whose set bits differ from the sign.
static Value without_sign(Vm *vm, Value integer) {
  return integer_sign(integer) < 0 ? integer_subtract(vm, make_fixnum(-1), integer) : integer;
}

BUILTIN(logcount, "logcount", 1, 1, "n", "The number of ones; of zeros if n is negative.") {
  Value bits = without_sign(vm, exact_integer_argument(vm, argv, 0));
  return make_fixnum(is_fixnum(bits) ? __builtin_popcountll(bits)
                                     : (int64_t)mpz_popcount(AS_MPZ(bits)));
}

BUILTIN(integer_length, "integer-length", 1, 1, "n", "The bits that n needs, besides a sign.") {
  return make_fixnum(integer_bits(without_sign(vm, exact_integer_argument(vm, argv, 0))));
}

BUILTIN(logtest, "logtest", 2, 2, "a b", "Whether any bit is set in both.", INTRINSIC_LOGTEST) {
  Value left = exact_integer_argument(vm, argv, 0);
  Value right = exact_integer_argument(vm, argv, 1);
  return make_boolean(both_bits(vm, left, right) != make_fixnum(0));
}

BUILTIN(logbit, "logbit?", 2, 2, "index n", "Whether a bit is set; the lowest has index 0.") {
  int64_t index = range_argument(vm, argv, 0, 0, FIXNUM_MAX);
  Value integer = exact_integer_argument(vm, argv, 1);
  return make_boolean(mpz_tstbit(AS_MPZ(integer), (mp_bitcnt_t)index));
}

BUILTIN(bit_extract, "bit-extract", 3, 3, "n start end",
        "The bits from start up to end, shifted down to index 0.") {
  Value integer = exact_integer_argument(vm, argv, 0);
  int64_t start = range_argument(vm, argv, 1, 0, FIXNUM_MAX);
  int64_t width = range_argument(vm, argv, 2, start, FIXNUM_MAX) - start;
  Value shifted = integer_shift(vm, integer, -start);
  if (integer_sign(shifted) < 0)
    require_integer_bits(vm, (double)width);
  mpz_ptr result = integer_workspace(vm)->first;
  mpz_fdiv_r_2exp(result, AS_MPZ(shifted), (mp_bitcnt_t)width);
  return integer_take(vm, result);
}
