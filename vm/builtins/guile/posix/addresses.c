// Internet addresses as text and as integers, which (web uri) needs to check a host.
#include "vm/builtins/text/text_arguments.h"
#include "vm/number/integer.h"

#include <arpa/inet.h>
#include <limits.h>

// The size in bytes of an address of the family that is the first argument.
static size_t address_size(Vm *vm, const Value *argv) {
  if (argv[0] != make_fixnum(AF_INET) && argv[0] != make_fixnum(AF_INET6))
    raise_wrong_type(vm, 0, argv[0], "AF_INET or AF_INET6");
  return argv[0] == make_fixnum(AF_INET) ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

BUILTIN(inet_pton, "inet-pton", 2, 2, "family text", "The address that the text spells.") {
  size_t size = address_size(vm, argv);
  uint8_t bytes[sizeof(struct in6_addr)];
  if (inet_pton((int)fixnum_value(argv[0]), c_string_argument(vm, argv, 1), bytes) != 1)
    raise_error(vm, ERROR_GENERAL, LIST(vm, argv[1]), "not an address of that family:");
  mpz_ptr address = integer_workspace(vm)->first;
  mpz_import(address, size, 1, 1, 1, 0, bytes);
  return integer_take(vm, address);
}

BUILTIN(inet_ntop, "inet-ntop", 2, 2, "family address", "The usual text of an address.") {
  size_t size = address_size(vm, argv);
  Value address = argv[1];
  if ((!is_fixnum(address) && !is_bignum(address)) || integer_sign(address) < 0 ||
      (size_t)integer_bits(address) > size * CHAR_BIT)
    raise_wrong_type(vm, 1, address, "an address of that family");
  uint8_t bytes[sizeof(struct in6_addr)] = {0};
  mpz_export(bytes, NULL, 1, size, 1, 0, AS_MPZ(address));
  char text[INET6_ADDRSTRLEN];
  return string_from_c(vm, inet_ntop((int)fixnum_value(argv[0]), bytes, text, sizeof text));
}
