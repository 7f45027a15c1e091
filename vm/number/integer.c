// Exact integers. A bignum's object may be longer than the limbs in use; its top limb is not zero.

#include "vm/number/integer.h"

#include "vm/exec/error.h"
#include "vm/object/heap.h"

#include <math.h>
#include <stdlib.h>

_Static_assert(GMP_NUMB_BITS == 64 && sizeof(long) == sizeof(int64_t), "limbs must be words");

enum {
  RETAINED_LIMBS = 1 << 12 // A variable of the workspace gives back memory beyond this.
};

static uint64_t magnitude_of(int64_t number) {
  return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

void raise_too_large(Vm *vm) {
  raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL,
              "number too large: an exact integer may have at most %d bits", MAX_INTEGER_BITS);
}

void require_integer_bits(Vm *vm, double bits) {
  if (UNLIKELY(bits > MAX_INTEGER_BITS))
    raise_too_large(vm);
}

// Building bignums.

static Bignum *allocate_bignum(Vm *vm, mp_size_t limbs) {
  return allocate_object(vm, TYPE_BIGNUM, FIELD_COUNT(Bignum) + (size_t)limbs);
}

// The integer that the first `count` limbs of a new bignum stand for.
static Value finish_bignum(Vm *vm, Bignum *bignum, mp_size_t count, bool negative) {
  while (count > 0 && bignum->limbs[count - 1] == 0)
    count--;
  bignum->size = negative ? -count : count;
  if (count == 0)
    return make_fixnum(0);
  if (count == 1 && bignum->limbs[0] <= (uint64_t)FIXNUM_MAX + negative)
    return make_fixnum(negative ? -(int64_t)bignum->limbs[0] : (int64_t)bignum->limbs[0]);
  require_integer_bits(vm, (double)count * GMP_NUMB_BITS);
  return tag_object(bignum);
}

static Value integer_from_limbs(Vm *vm, const mp_limb_t *limbs, mp_size_t count, bool negative) {
  Bignum *bignum = allocate_bignum(vm, count);
  memcpy(bignum->limbs, limbs, (size_t)count * sizeof *limbs);
  return finish_bignum(vm, bignum, count, negative);
}

static inline Value integer_from_limb(Vm *vm, mp_limb_t limb, bool negative) {
  if (limb <= (uint64_t)FIXNUM_MAX + negative)
    return make_fixnum(negative ? -(int64_t)limb : (int64_t)limb);
  Bignum *bignum = allocate_bignum(vm, 1);
  bignum->size = negative ? -1 : 1;
  bignum->limbs[0] = limb;
  return tag_object(bignum);
}

Value make_wide_integer(Vm *vm, int64_t number) {
  return integer_from_limb(vm, magnitude_of(number), number < 0);
}

// An operand as the mpn functions want it. Zero has no limbs.
typedef struct Operand {
  const mp_limb_t *limbs;
  mp_size_t count;
  bool negative;
} Operand;

// A fixnum's limb is kept in `storage`.
static Operand operand_of(Value integer, mp_limb_t *storage) {
  if (is_fixnum(integer)) {
    *storage = magnitude_of(fixnum_value(integer));
    return (Operand){storage, *storage != 0, fixnum_value(integer) < 0};
  }
  const Bignum *bignum = as_bignum(integer);
  return (Operand){bignum->limbs, labs(bignum->size), bignum->size < 0};
}

#define OPERAND(integer) operand_of(integer, &(mp_limb_t){0})

// The workspace.

mpz_srcptr integer_view(IntegerView *view, Value integer) {
  Operand operand = operand_of(integer, &view->limb);
  return mpz_roinit_n(view->integer, operand.limbs,
                      operand.negative ? -operand.count : operand.count);
}

typedef struct WorkspaceState {
  Workspace workspace;
  bool ready;
} WorkspaceState;

static void destroy_workspace(__attribute__((unused)) Vm *vm, void *state) {
  Workspace *workspace = &((WorkspaceState *)state)->workspace;
  mpz_clears(workspace->first, workspace->second, workspace->third, NULL);
}

Workspace *integer_workspace(Vm *vm) {
  static const ExtensionClass class = {sizeof(WorkspaceState), destroy_workspace};
  WorkspaceState *state = vm_extension(vm, &class);
  Workspace *workspace = &state->workspace;
  if (!state->ready)
    mpz_inits(workspace->first, workspace->second, workspace->third, NULL);
  state->ready = true;
  return workspace;
}

Value integer_take(Vm *vm, mpz_ptr variable) {
  if (mpz_fits_slong_p(variable))
    return make_integer(vm, mpz_get_si(variable));
  mp_size_t count = (mp_size_t)mpz_size(variable);
  Value integer = integer_from_limbs(vm, mpz_limbs_read(variable), count, mpz_sgn(variable) < 0);
  if (count > RETAINED_LIMBS)
    mpz_realloc2(variable, GMP_NUMB_BITS);
  return integer;
}

// Size and order.

int64_t integer_bits(Value integer) {
  Operand operand = OPERAND(integer);
  if (operand.count == 0)
    return 0;
  return operand.count * GMP_NUMB_BITS - __builtin_clzl(operand.limbs[operand.count - 1]);
}

static int compare_magnitudes(Operand left, Operand right) {
  if (left.count != right.count)
    return left.count < right.count ? -1 : 1;
  return mpn_cmp(left.limbs, right.limbs, left.count);
}

int integer_compare(Value left, Value right) {
  if (is_fixnum(left) && is_fixnum(right))
    return (fixnum_value(left) > fixnum_value(right)) - (fixnum_value(left) < fixnum_value(right));
  if (integer_sign(left) != integer_sign(right))
    return integer_sign(left) - integer_sign(right);
  return integer_sign(left) * compare_magnitudes(OPERAND(left), OPERAND(right));
}

// Arithmetic.

static Value add_operands(Vm *vm, Operand left, Operand right) {
  bool swap = compare_magnitudes(left, right) < 0;
  Operand larger = swap ? right : left;
  Operand smaller = swap ? left : right;
  mp_limb_t limb;
  if (larger.count == 1 && smaller.count == 1 &&
      !(larger.negative == smaller.negative
            ? __builtin_add_overflow(larger.limbs[0], smaller.limbs[0], &limb)
            : __builtin_sub_overflow(larger.limbs[0], smaller.limbs[0], &limb)))
    return integer_from_limb(vm, limb, larger.negative);
  Bignum *sum = allocate_bignum(vm, larger.count + 1);
  sum->limbs[larger.count] =
      larger.negative == smaller.negative
          ? mpn_add(sum->limbs, larger.limbs, larger.count, smaller.limbs, smaller.count)
          : mpn_sub(sum->limbs, larger.limbs, larger.count, smaller.limbs, smaller.count);
  return finish_bignum(vm, sum, larger.count + 1, larger.negative);
}

Value integer_add(Vm *vm, Value left, Value right) {
  if (is_fixnum(left) && is_fixnum(right))
    return make_integer(vm, fixnum_value(left) + fixnum_value(right));
  if (left == make_fixnum(0) || right == make_fixnum(0))
    return left == make_fixnum(0) ? right : left;
  return add_operands(vm, OPERAND(left), OPERAND(right));
}

Value integer_subtract(Vm *vm, Value left, Value right) {
  if (is_fixnum(left) && is_fixnum(right))
    return make_integer(vm, fixnum_value(left) - fixnum_value(right));
  Operand negated = OPERAND(right);
  negated.negative = !negated.negative;
  return add_operands(vm, OPERAND(left), negated);
}

Value integer_negate(Vm *vm, Value integer) {
  return integer_subtract(vm, make_fixnum(0), integer);
}

static Value multiply_operands(Vm *vm, Operand left, Operand right) {
  Operand longer = left.count < right.count ? right : left;
  Operand shorter = left.count < right.count ? left : right;
  if (shorter.count == 0)
    return make_fixnum(0);
  mp_size_t count = longer.count + shorter.count;
  require_integer_bits(vm, (double)(count - 2) * GMP_NUMB_BITS + 1);
  Bignum *product = allocate_bignum(vm, count);
  if (shorter.count == 1)
    product->limbs[longer.count] =
        mpn_mul_1(product->limbs, longer.limbs, longer.count, shorter.limbs[0]);
  else if (longer.limbs == shorter.limbs)
    mpn_sqr(product->limbs, longer.limbs, longer.count);
  else
    mpn_mul(product->limbs, longer.limbs, longer.count, shorter.limbs, shorter.count);
  return finish_bignum(vm, product, count, left.negative != right.negative);
}

Value integer_multiply(Vm *vm, Value left, Value right) {
  int64_t product;
  if (is_fixnum(left) && is_fixnum(right) &&
      !__builtin_mul_overflow(fixnum_value(left), fixnum_value(right), &product))
    return make_integer(vm, product);
  if (left == make_fixnum(1) || right == make_fixnum(1))
    return left == make_fixnum(1) ? right : left;
  return multiply_operands(vm, OPERAND(left), OPERAND(right));
}

Division integer_truncate(Vm *vm, Value dividend, Value divisor) {
  if (is_fixnum(dividend) && is_fixnum(divisor))
    return (Division){make_integer(vm, fixnum_value(dividend) / fixnum_value(divisor)),
                      make_fixnum(fixnum_value(dividend) % fixnum_value(divisor))};
  if (divisor == make_fixnum(1))
    return (Division){dividend, make_fixnum(0)};
  Operand top = OPERAND(dividend);
  Operand bottom = OPERAND(divisor);
  if (top.count < bottom.count)
    return (Division){make_fixnum(0), dividend};
  if (top.count == 1) {
    mp_limb_t quotient = top.limbs[0] / bottom.limbs[0];
    mp_limb_t rest = top.limbs[0] % bottom.limbs[0];
    return (Division){integer_from_limb(vm, quotient, top.negative != bottom.negative),
                      integer_from_limb(vm, rest, top.negative)};
  }
  mp_size_t count = top.count - bottom.count + 1;
  Bignum *quotient = allocate_bignum(vm, count);
  Bignum *rest = allocate_bignum(vm, bottom.count);
  mpn_tdiv_qr(quotient->limbs, rest->limbs, 0, top.limbs, top.count, bottom.limbs, bottom.count);
  return (Division){finish_bignum(vm, quotient, count, top.negative != bottom.negative),
                    finish_bignum(vm, rest, bottom.count, top.negative)};
}

Division integer_floor(Vm *vm, Value dividend, Value divisor) {
  Division division = integer_truncate(vm, dividend, divisor);
  if (integer_sign(division.remainder) * integer_sign(divisor) >= 0)
    return division;
  return (Division){integer_subtract(vm, division.quotient, make_fixnum(1)),
                    integer_add(vm, division.remainder, divisor)};
}

Value integer_gcd(Vm *vm, Value left, Value right) {
  if (left == make_fixnum(1) || right == make_fixnum(1)) // As for an integer's denominator.
    return make_fixnum(1);
  Operand first = OPERAND(left);
  Operand second = OPERAND(right);
  if (first.count > 0 && second.count > 0 && (is_fixnum(left) || is_fixnum(right))) {
    mp_limb_t divisor = is_fixnum(right) ? mpn_gcd_1(first.limbs, first.count, second.limbs[0])
                                         : mpn_gcd_1(second.limbs, second.count, first.limbs[0]);
    return make_integer(vm, (int64_t)divisor);
  }
  mpz_ptr divisor = integer_workspace(vm)->first;
  mpz_gcd(divisor, AS_MPZ(left), AS_MPZ(right));
  return integer_take(vm, divisor);
}

// Returns false if the power, or a square on the way to it, is too large for a word.
static bool small_power(int64_t base, int64_t exponent, int64_t *power) {
  for (*power = 1;; exponent /= 2) {
    if (exponent % 2 != 0 && __builtin_mul_overflow(*power, base, power))
      return false;
    if (exponent <= 1)
      return true;
    if (__builtin_mul_overflow(base, base, &base))
      return false;
  }
}

Value integer_power(Vm *vm, Value base, Value exponent) {
  int64_t small;
  if (is_fixnum(base | exponent) && small_power(fixnum_value(base), fixnum_value(exponent), &small))
    return make_integer(vm, small);
  if (exponent == make_fixnum(0))
    return make_fixnum(1);
  if (integer_bits(base) <= 1)
    return integer_is_odd(exponent) ? base : integer_multiply(vm, base, base);
  double count = is_fixnum(exponent) ? (double)fixnum_value(exponent) : INFINITY;
  long scale;
  double fraction = mpz_get_d_2exp(&scale, AS_MPZ(base));
  require_integer_bits(vm, count * (log2(fabs(fraction)) + (double)scale));
  mpz_ptr power = integer_workspace(vm)->first;
  mpz_pow_ui(power, AS_MPZ(base), (unsigned long)count);
  return integer_take(vm, power);
}

Value integer_shift(Vm *vm, Value integer, int64_t count) {
  const int64_t widest_shift = 63;
  if (integer == make_fixnum(0))
    return integer;
  if (is_fixnum(integer) && count <= 0)
    return make_fixnum(fixnum_value(integer) >> (-count < widest_shift ? -count : widest_shift));
  int64_t bits = integer_bits(integer) + count;
  if (is_fixnum(integer) && bits <= widest_shift)
    return make_integer(vm, fixnum_value(integer) * ((int64_t)1 << count));
  require_integer_bits(vm, (double)bits);
  mpz_ptr shifted = integer_workspace(vm)->first;
  if (count < 0)
    mpz_fdiv_q_2exp(shifted, AS_MPZ(integer), (mp_bitcnt_t)-count);
  else
    mpz_mul_2exp(shifted, AS_MPZ(integer), (mp_bitcnt_t)count);
  return integer_take(vm, shifted);
}

Value integer_square_root(Vm *vm, Value integer, Value *remainder) {
  if (is_fixnum(integer)) {
    int64_t number = fixnum_value(integer);
    int64_t root = (int64_t)sqrt((double)number); // Rounding can only make it too large, by 1.
    root -= root * root > number;
    *remainder = make_fixnum(number - root * root);
    return make_fixnum(root);
  }
  Workspace *workspace = integer_workspace(vm);
  mpz_sqrtrem(workspace->first, workspace->second, AS_MPZ(integer));
  *remainder = integer_take(vm, workspace->second);
  return integer_take(vm, workspace->first);
}
