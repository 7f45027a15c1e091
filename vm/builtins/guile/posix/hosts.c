// Looking up hosts, networks, protocols and services. The C library may ask a name server, and the
// whole program waits meanwhile.
#include "vm/builtins/guile/posix/addresses.h"
#include "vm/builtins/system/calls.h"
#include "vm/exec/process/doorbell.h"
#include "vm/exec/sample.h"
#include "vm/number/integer.h"

#include <netdb.h>

// The C library's resolver is foreign code, whose waits Sonde's own signals must not end.

static void enter_resolver(Vm *vm) {
  ports_flush_urgent(vm);
  sample_hold(vm, true);
  doorbell_leave(vm, vm->callee);
}

static void leave_resolver(Vm *vm) {
  doorbell_return(vm);
  sample_hold(vm, false);
}

static _Noreturn void throw_with_message(Vm *vm, Value thrown, const char *message, Value subject) {
  Value error = make_error(vm, ERROR_GENERAL, string_from_c(vm, scratch_printf(vm, "%s:", message)),
                           LIST(vm, subject));
  as_error(error)->thrown = thrown;
  raise_value(vm, error);
}

// Addresses for names.

static const char *optional_text(Vm *vm, size_t argc, const Value *argv, size_t index) {
  return index < argc && argv[index] != VALUE_FALSE ? c_string_argument(vm, argv, index) : NULL;
}

static Value address_entry(Vm *vm, const struct addrinfo *entry) {
  SocketAddress address = {.size = entry->ai_addrlen};
  ASSERT(address.size <= sizeof address.largest);
  memcpy(&address.largest, entry->ai_addr, address.size);
  return VECTOR(vm, make_fixnum(entry->ai_flags), make_fixnum(entry->ai_family),
                make_fixnum(entry->ai_socktype), make_fixnum(entry->ai_protocol),
                socket_address_to_value(vm, &address), string_or_false(vm, entry->ai_canonname));
}

static void finalize_entries(UNUSED Vm *vm, void *entries) {
  if (entries)
    freeaddrinfo(entries);
}

BUILTIN(getaddrinfo, "getaddrinfo", 1, 6, "host [service [flags [family [type [protocol]]]]]",
        "A list of the ways to reach a host's service, for addrinfo:addr and the like.") {
  enum {
    FLAGS = 2,
    FAMILY,
    TYPE,
    PROTOCOL
  };
  static const ResourceClass class = {.name = "addresses", .finalize = finalize_entries};
  const char *host = optional_text(vm, argc, argv, 0);
  const char *service = optional_text(vm, argc, argv, 1);
  struct addrinfo hints = {.ai_flags = flags_argument(vm, argc, argv, FLAGS),
                           .ai_family = flags_argument(vm, argc, argv, FAMILY),
                           .ai_socktype = flags_argument(vm, argc, argv, TYPE),
                           .ai_protocol = flags_argument(vm, argc, argv, PROTOCOL)};
  Resource *owner = as_resource(make_resource(vm, &class, NULL)); // In case an allocation raises.
  struct addrinfo *entries = NULL;
  enter_resolver(vm);
  int error = getaddrinfo(host, service, &hints, &entries);
  leave_resolver(vm);
  if (error)
    throw_with_message(vm, LIST(vm, intern_c(vm, "getaddrinfo-error"), make_fixnum(error)),
                       gai_strerror(error), argv[0]);
  owner->data = entries;
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (const struct addrinfo *entry = entries; entry; entry = entry->ai_next)
    list_add(vm, &list, address_entry(vm, entry));
  owner->data = NULL;
  freeaddrinfo(entries);
  return list.head;
}

BUILTIN(gai_strerror, "gai-strerror", 1, 1, "code", "What the code of a getaddrinfo-error means.") {
  return string_from_c(vm, gai_strerror(int_argument(vm, argv, 0)));
}

// The system's lists. With no argument, each look-up gives the next entry, or #f after the last.

static _Noreturn void raise_unknown_host(Vm *vm, int error, Value host) {
  const char *key = error == TRY_AGAIN     ? "try-again"
                    : error == NO_RECOVERY ? "no-recovery"
                    : error == NO_DATA     ? "no-data"
                                           : "host-not-found";
  throw_with_message(vm,
                     LIST(vm, intern_c(vm, key), string_from_c(vm, "gethost"),
                          string_from_c(vm, hstrerror(error)), VALUE_FALSE, VALUE_FALSE),
                     hstrerror(error), host);
}

static const struct hostent *find_host(Vm *vm, const Value *argv) {
  const char *name = is_string(argv[0]) ? c_string_argument(vm, argv, 0) : NULL;
  struct in_addr address = {0};
  if (!name)
    host_argument(vm, argv, 0, &address, sizeof address);
  enter_resolver(vm);
  const struct hostent *entry =
      name ? gethostbyname(name) : gethostbyaddr(&address, sizeof address, AF_INET);
  leave_resolver(vm);
  if (!entry)
    raise_unknown_host(vm, h_errno, argv[0]);
  return entry;
}

BUILTIN(gethost, "gethost", 0, 1, "[host]", "The entry for a host's name or IPv4 address.") {
  const struct hostent *entry = argc == 0 ? gethostent() : find_host(vm, argv);
  if (!entry)
    return VALUE_FALSE;
  ListBuilder addresses = EMPTY_LIST_BUILDER;
  for (char **address = entry->h_addr_list; *address; address++)
    list_add(vm, &addresses, host_to_value(vm, *address, (size_t)entry->h_length));
  return VECTOR(vm, string_from_c(vm, entry->h_name), list_of_strings(vm, entry->h_aliases),
                make_fixnum(entry->h_addrtype), make_fixnum(entry->h_length), addresses.head);
}

static Value no_entry(Vm *vm, size_t argc, const Value *argv, const char *kind) {
  if (argc > 0)
    raise_missing_entry(vm, kind, argv[0]);
  return VALUE_FALSE;
}

BUILTIN(getnet, "getnet", 0, 1, "[network]", "The entry for a network's name or number.") {
  const struct netent *entry = argc == 0 ? getnetent()
                               : is_string(argv[0])
                                   ? getnetbyname(c_string_argument(vm, argv, 0))
                                   : getnetbyaddr(id_argument(vm, argv, 0), AF_INET);
  if (!entry)
    return no_entry(vm, argc, argv, "network");
  return VECTOR(vm, string_from_c(vm, entry->n_name), list_of_strings(vm, entry->n_aliases),
                make_fixnum(entry->n_addrtype), make_fixnum(entry->n_net));
}

BUILTIN(getproto, "getproto", 0, 1, "[protocol]", "The entry for a protocol's name or number.") {
  const struct protoent *entry = argc == 0 ? getprotoent()
                                 : is_string(argv[0])
                                     ? getprotobyname(c_string_argument(vm, argv, 0))
                                     : getprotobynumber(int_argument(vm, argv, 0));
  if (!entry)
    return no_entry(vm, argc, argv, "protocol");
  return VECTOR(vm, string_from_c(vm, entry->p_name), list_of_strings(vm, entry->p_aliases),
                make_fixnum(entry->p_proto));
}

static const struct servent *find_service(Vm *vm, size_t argc, const Value *argv) {
  const char *protocol = optional_text(vm, argc, argv, 1);
  if (is_string(argv[0]))
    return getservbyname(c_string_argument(vm, argv, 0), protocol);
  return getservbyport(htons((uint16_t)range_argument(vm, argv, 0, 0, UINT16_MAX)), protocol);
}

BUILTIN(getserv, "getserv", 0, 2, "[service [protocol]]",
        "The entry for a service's name or port.") {
  const struct servent *entry = argc == 0 ? getservent() : find_service(vm, argc, argv);
  if (!entry)
    return no_entry(vm, argc, argv, "service");
  return VECTOR(vm, string_from_c(vm, entry->s_name), list_of_strings(vm, entry->s_aliases),
                make_fixnum(ntohs((uint16_t)entry->s_port)), string_from_c(vm, entry->s_proto));
}

#define REWINDER(name, words)                                                \
  BUILTIN(set##name, "set" #name, 0, 1, "[stay-open?]",                      \
          "Rewinds the list of " words ", or with no argument closes it.") { \
    if (argc > 0)                                                            \
      set##name##ent(argv[0] != VALUE_FALSE);                                \
    else                                                                     \
      end##name##ent();                                                      \
    return VALUE_UNSPECIFIED;                                                \
  }

REWINDER(host, "hosts")
REWINDER(net, "networks")
REWINDER(proto, "protocols")
REWINDER(serv, "services")
