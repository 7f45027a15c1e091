// Addresses of hosts and sockets: as C's structures, as Scheme's values, and as text.
#include "vm/builtins/guile/posix/addresses.h"

#include "vm/builtins/system/calls.h"
#include "vm/number/integer.h"

#include <arpa/inet.h>
#include <netdb.h>

// Hosts.

Value host_to_value(Vm *vm, const void *bytes, size_t size) {
  mpz_ptr address = integer_workspace(vm)->first;
  mpz_import(address, size, 1, 1, 1, 0, bytes);
  return integer_take(vm, address);
}

void host_argument(Vm *vm, const Value *argv, size_t index, void *bytes, size_t size) {
  Value address = argv[index];
  if ((!is_fixnum(address) && !is_bignum(address)) || integer_sign(address) < 0 ||
      (size_t)integer_bits(address) > size * CHAR_BIT)
    raise_wrong_type(vm, index, address, "an address of that family");
  memset(bytes, 0, size);
  mpz_export(bytes, NULL, 1, size, 1, 0, AS_MPZ(address));
}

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
  return host_to_value(vm, bytes, size);
}

BUILTIN(inet_ntop, "inet-ntop", 2, 2, "family address", "The usual text of an address.") {
  uint8_t bytes[sizeof(struct in6_addr)];
  host_argument(vm, argv, 1, bytes, address_size(vm, argv));
  char text[INET6_ADDRSTRLEN];
  return string_from_c(vm, inet_ntop((int)fixnum_value(argv[0]), bytes, text, sizeof text));
}

static struct in_addr ipv4_argument(Vm *vm, const Value *argv, size_t index) {
  struct in_addr address;
  host_argument(vm, argv, index, &address, sizeof address);
  return address;
}

BUILTIN(inet_netof, "inet-netof", 1, 1, "address", "The network of an IPv4 address.") {
  return make_fixnum(inet_netof(ipv4_argument(vm, argv, 0)));
}

BUILTIN(inet_lnaof, "inet-lnaof", 1, 1, "address", "An IPv4 address within its network.") {
  return make_fixnum(inet_lnaof(ipv4_argument(vm, argv, 0)));
}

BUILTIN(inet_makeaddr, "inet-makeaddr", 2, 2, "network local", "The IPv4 address of those parts.") {
  in_addr_t network = ntohl(ipv4_argument(vm, argv, 0).s_addr);
  return make_fixnum(
      ntohl(inet_makeaddr(network, ntohl(ipv4_argument(vm, argv, 1).s_addr)).s_addr));
}

// Sockets.

// A path that starts with a null character is of Linux's abstract names, and only its size ends it.
static Value path_to_value(Vm *vm, const SocketAddress *address) {
  const char *path = address->local.sun_path;
  size_t room = address->size - offsetof(struct sockaddr_un, sun_path);
  if (room == 0)
    return VALUE_FALSE;
  return string_from_utf8(vm, path, path[0] ? strnlen(path, room) : room);
}

Value socket_address_to_value(Vm *vm, const SocketAddress *address) {
  if (address->size == 0)
    return VALUE_FALSE;
  Value family = make_fixnum(address->any.sa_family);
  const struct sockaddr_in6 *ipv6 = &address->ipv6;
  switch (address->any.sa_family) {
  case AF_INET:
    return VECTOR(vm, family, make_fixnum(ntohl(address->ipv4.sin_addr.s_addr)),
                  make_fixnum(ntohs(address->ipv4.sin_port)));
  case AF_INET6:
    return VECTOR(vm, family, host_to_value(vm, &ipv6->sin6_addr, sizeof ipv6->sin6_addr),
                  make_fixnum(ntohs(ipv6->sin6_port)), make_fixnum(ntohl(ipv6->sin6_flowinfo)),
                  make_fixnum(ipv6->sin6_scope_id));
  case AF_UNIX:
    return VECTOR(vm, family, path_to_value(vm, address));
  default:
    return VECTOR(vm, family);
  }
}

const char *socket_address_text(Vm *vm, const SocketAddress *address) {
  if (address->any.sa_family == AF_UNIX)
    return scratch_printf(vm, "%s", address->local.sun_path);
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "";
  getnameinfo(&address->any, address->size, host, sizeof host, port, sizeof port,
              NI_NUMERICHOST | NI_NUMERICSERV);
  return scratch_printf(vm, "%s port %s", host, port);
}

// The parts of an address that are yet to be read.
typedef struct Parts {
  const Value *items;
  size_t next;
  size_t end;
} Parts;

static size_t next_part(Vm *vm, Parts *parts) {
  if (parts->next == parts->end)
    raise_error(vm, ERROR_ARGUMENT_COUNT, VALUE_NULL,
                "expected a family, and then a path or a host's address and a port");
  return parts->next++;
}

static in_port_t read_port(Vm *vm, Parts *parts) {
  return htons((uint16_t)range_argument(vm, parts->items, next_part(vm, parts), 0, UINT16_MAX));
}

static uint32_t read_optional_word(Vm *vm, Parts *parts) {
  if (parts->next == parts->end)
    return 0;
  return (uint32_t)range_argument(vm, parts->items, parts->next++, 0, UINT32_MAX);
}

static void read_path(Vm *vm, Parts *parts, SocketAddress *address) {
  size_t index = next_part(vm, parts);
  size_t length = 0;
  const char *path =
      parts->items[index] == VALUE_FALSE ? "" : utf8_argument(vm, parts->items, index, &length);
  if (path[0] && strlen(path) != length)
    raise_wrong_type(vm, index, parts->items[index], "a path with no null character inside");
  if (length >= sizeof address->local.sun_path)
    raise_file_error(vm, "make an address of", path, ENAMETOOLONG);
  memcpy(address->local.sun_path, path, length);
  address->size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
}

static SocketAddress read_address(Vm *vm, Parts *parts) {
  size_t family_index = next_part(vm, parts);
  Value family = parts->items[family_index];
  SocketAddress address;
  memset(&address, 0, sizeof address);
  if (family == make_fixnum(AF_INET)) {
    address.size = sizeof address.ipv4;
    address.ipv4.sin_addr = ipv4_argument(vm, parts->items, next_part(vm, parts));
    address.ipv4.sin_port = read_port(vm, parts);
  } else if (family == make_fixnum(AF_INET6)) {
    struct sockaddr_in6 *ipv6 = &address.ipv6;
    address.size = sizeof *ipv6;
    host_argument(vm, parts->items, next_part(vm, parts), &ipv6->sin6_addr, sizeof ipv6->sin6_addr);
    ipv6->sin6_port = read_port(vm, parts);
    ipv6->sin6_flowinfo = htonl(read_optional_word(vm, parts));
    ipv6->sin6_scope_id = read_optional_word(vm, parts);
  } else if (family == make_fixnum(AF_UNIX)) {
    read_path(vm, parts, &address);
  } else {
    raise_wrong_type(vm, family_index, family, "AF_INET, AF_INET6 or AF_UNIX");
  }
  address.any.sa_family = (sa_family_t)fixnum_value(family);
  return address;
}

SocketAddress socket_address_arguments(Vm *vm, size_t argc, const Value *argv, size_t *index) {
  if (is_vector(argv[*index])) {
    Value vector = argv[(*index)++];
    return read_address(vm, &(Parts){as_vector(vector)->items, 0, object_length(vector)});
  }
  Parts parts = {argv, *index, argc};
  SocketAddress address = read_address(vm, &parts);
  *index = parts.next;
  return address;
}

SocketAddress last_socket_address(Vm *vm, size_t argc, const Value *argv, size_t index) {
  SocketAddress address = socket_address_arguments(vm, argc, argv, &index);
  if (index < argc)
    raise_error(vm, ERROR_ARGUMENT_COUNT, LIST(vm, argv[index]),
                "expected nothing after the address, got");
  return address;
}

BUILTIN(make_socket_address, "make-socket-address", 2, 5,
        "family host-or-path [port [flow [scope]]]",
        "The address of a socket, for bind, connect and sendto.") {
  SocketAddress address = last_socket_address(vm, argc, argv, 0);
  return socket_address_to_value(vm, &address);
}
