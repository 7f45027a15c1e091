// Powers in modular arithmetic, which Guile adds to R7RS.
#include "vm/exec/builtin.h"
#include "vm/number/integer.h"

#include <math.h>

enum {
  MOST_POWERS =
      512 // That mpz_powm() keeps in its table; it never has more than the power has bits.
};

BUILTIN(modulo_expt, "modulo-expt", 3, 3, "base power modulus",
        "(modulo (expt base power) modulus). A negative power is one of the base's inverse.") {
  for (size_t i = 0; i < argc; i++)
    checked_argument(vm, argv, i, is_exact_integer, "an exact integer");
  Value base = argv[0];
  Value power = argv[1];
  Value modulus = argv[2];
  if (modulus == make_fixnum(0))
    raise_error(vm, ERROR_DIVIDE_BY_ZERO, VALUE_NULL, "division by zero");
  require_integer_bits(vm, (double)integer_bits(modulus) * fmin(integer_bits(power), MOST_POWERS));
  mpz_ptr result = integer_workspace(vm)->first;
  if (integer_sign(power) < 0 && !mpz_invert(result, AS_MPZ(base), AS_MPZ(modulus)))
    raise_error(vm, ERROR_DIVIDE_BY_ZERO, LIST(vm, base, modulus),
                "a negative power needs a base and a modulus with no common factor, got");
  mpz_powm(result, AS_MPZ(base), AS_MPZ(power), AS_MPZ(modulus));
  mpz_fdiv_r(result, result, AS_MPZ(modulus));
  return integer_take(vm, result);
}
