// Addresses of the network as Scheme has them. That of a host is an integer. That of a socket is a
// vector of its family and then a path, or a host, a port and for IPv6 a flow and a scope.
#pragma once

#include "vm/object/state.h"

#include <netinet/in.h>
#include <sys/un.h>

typedef struct SocketAddress {
  socklen_t size;
  union {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
    struct sockaddr_un local;
    struct sockaddr_storage largest;
  };
} SocketAddress;

// One for the system to fill in.
#define EMPTY_SOCKET_ADDRESS ((SocketAddress){.size = sizeof(struct sockaddr_storage)})

// A host's address has `size` bytes, with the highest first.
Value host_to_value(Vm *vm, const void *bytes, size_t size);
void host_argument(Vm *vm, const Value *argv, size_t index, void *bytes, size_t size);

// Gives #f for an address that has no size, as that of a stream's sender.
Value socket_address_to_value(Vm *vm, const SocketAddress *address);

// For errors, in scratch memory: a path, or a host and a port.
const char *socket_address_text(Vm *vm, const SocketAddress *address);

// The address that starts at argv[*index], as a vector or as its items in a row. It moves `*index`
// past them.
SocketAddress socket_address_arguments(Vm *vm, size_t argc, const Value *argv, size_t *index);

// The same, where no argument may follow.
SocketAddress last_socket_address(Vm *vm, size_t argc, const Value *argv, size_t index);
