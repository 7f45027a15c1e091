// Exact integers: fixnums and bignums behind one set of operations.
//
// Arithmetic runs GMP's mpn functions straight into a new heap object. Rarer operations read their
// operands through integer_view() and compute in the VM's workspace. GMP ends the process if it
// cannot allocate, so an operation whose result can be much larger than its operands must call
// require_integer_bits() first.
#pragma once

#include "vm/number/number.h"

#include <gmp.h>

typedef struct IntegerView {
  mpz_t integer;
  mp_limb_t limb;
} IntegerView;

// A read-only mpz, good while `view` lives and nothing collects.
mpz_srcptr integer_view(IntegerView *view, Value integer);
#define AS_MPZ(integer) integer_view(&(IntegerView){0}, integer) // Good to the end of the block.

// Variables that belong to the VM, so that an error cannot leak them. Any function that takes a Vm
// may overwrite them, except integer_take().
typedef struct Workspace {
  mpz_t first;
  mpz_t second;
  mpz_t third;
} Workspace;

Workspace *integer_workspace(Vm *vm);

// The value of a variable of the workspace, which is left unspecified.
Value integer_take(Vm *vm, mpz_ptr variable);

_Noreturn void raise_too_large(Vm *vm);

// Raises that error if `bits` is above MAX_INTEGER_BITS.
void require_integer_bits(Vm *vm, double bits);

// -1, 0 or 1.
static inline int integer_sign(Value integer) {
  int64_t number = is_fixnum(integer) ? fixnum_value(integer) : as_bignum(integer)->size;
  return (number > 0) - (number < 0);
}

static inline bool integer_is_odd(Value integer) {
  return (is_fixnum(integer) ? (uint64_t)fixnum_value(integer) : as_bignum(integer)->limbs[0]) & 1;
}

// The number of bits in the magnitude; 0 for zero.
int64_t integer_bits(Value integer);

// Negative, zero or positive, as for strcmp().
int integer_compare(Value left, Value right);

Value integer_add(Vm *vm, Value left, Value right);
Value integer_subtract(Vm *vm, Value left, Value right);
Value integer_multiply(Vm *vm, Value left, Value right);
Value integer_negate(Vm *vm, Value integer);
Value integer_gcd(Vm *vm, Value left, Value right);

// `exponent` is an exact integer that is not negative.
Value integer_power(Vm *vm, Value base, Value exponent);

// Multiplies by 2 to the power `count`, and rounds down.
Value integer_shift(Vm *vm, Value integer, int64_t count);

typedef struct Division {
  Value quotient;
  Value remainder;
} Division;

// These round the quotient towards zero, and down. `divisor` is not zero.
Division integer_truncate(Vm *vm, Value dividend, Value divisor);
Division integer_floor(Vm *vm, Value dividend, Value divisor);

// The largest integer whose square is at most `integer`, which is not negative.
Value integer_square_root(Vm *vm, Value integer, Value *remainder);
