// Packing integers that are larger than a fixnum or a word, and the errors of packing.
#include "vm/array/packing.h"

#include "vm/exec/error.h"
#include "vm/number/integer.h"

#include <inttypes.h>

// As GMP names it.
static int byte_order(Packing packing) {
  return packing.endianness == ENDIAN_BIG ? 1 : -1;
}

Value unpack_large_integer(Vm *vm, const uint8_t *bytes, Packing packing) {
  require_integer_bits(vm, (double)packing.size * CHAR_BIT);
  size_t bits = packing.size * CHAR_BIT;
  mpz_ptr integer = integer_workspace(vm)->first;
  mpz_import(integer, packing.size, byte_order(packing), 1, 0, 0, bytes);
  if (packing.encoding == ENCODING_SIGNED && mpz_tstbit(integer, bits - 1))
    mpz_cdiv_r_2exp(integer, integer, bits);
  return integer_take(vm, integer);
}

bool pack_large_integer(Vm *vm, Value value, uint8_t *bytes, Packing packing) {
  if (!is_exact_integer(value))
    return false;
  bool is_signed = packing.encoding == ENCODING_SIGNED;
  bool negative = integer_sign(value) < 0;
  // A negative number's bytes are the complements of those of this one.
  Value natural = negative ? integer_subtract(vm, make_fixnum(-1), value) : value;
  size_t bits = (size_t)integer_bits(natural);
  if ((negative && !is_signed) || (bits + is_signed + CHAR_BIT - 1) / CHAR_BIT > packing.size)
    return false;
  size_t padding = packing.size - (bits + CHAR_BIT - 1) / CHAR_BIT;
  memset(bytes, 0, packing.size);
  mpz_export(bytes + (packing.endianness == ENDIAN_BIG ? padding : 0), NULL, byte_order(packing), 1,
             0, 0, AS_MPZ(natural));
  for (size_t i = 0; negative && i < packing.size; i++)
    bytes[i] = ~bytes[i];
  return true;
}

void raise_unpackable(Vm *vm, Value value, Packing packing, const char *role) {
  Value irritants = LIST(vm, value);
  bool is_signed = packing.encoding == ENCODING_SIGNED;
  if (packing.encoding == ENCODING_FLOAT)
    raise_error(vm, ERROR_WRONG_TYPE, irritants, "expected a real number as %s, got", role);
  if (!is_exact_integer(value))
    raise_error(vm, ERROR_WRONG_TYPE, irritants, "expected an exact integer as %s, got", role);
  if (packing.size > sizeof(uint64_t))
    raise_error(vm, ERROR_OUT_OF_RANGE, irritants, "expected %s integer of %zu bytes as %s, got",
                is_signed ? "a signed" : "an unsigned", packing.size, role);
  uint64_t highest = UINT64_MAX >> (spare_bits(packing) + is_signed);
  raise_error(vm, ERROR_OUT_OF_RANGE, irritants, "expected %" PRId64 " to %" PRIu64 " as %s, got",
              is_signed ? (int64_t)~highest : 0, highest, role);
}
