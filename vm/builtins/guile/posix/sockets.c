// Sockets. No call here waits inside the system: each asks without waiting, and if it must, waits
// as ports do and asks again. So other threads, visits and signal handlers run meanwhile.
#include "vm/builtins/data/sequence.h"
#include "vm/builtins/guile/posix/addresses.h"
#include "vm/builtins/system/calls.h"
#include "vm/exec/process/wait.h"

#include <fcntl.h>
#include <unistd.h>

static int socket_argument(Vm *vm, const Value *argv) {
  return file_port_argument(vm, argv, 0)->descriptor;
}

static bool is_non_blocking(int descriptor) {
  return fcntl(descriptor, F_GETFL) & O_NONBLOCK;
}

// For after a call has failed. If that was only for want of waiting, and the program allows it,
// this waits and returns true. Otherwise it leaves errno as it was.
static bool has_waited(Vm *vm, int descriptor, short events, int flags) {
  if (errno != EAGAIN || flags & MSG_DONTWAIT || is_non_blocking(descriptor))
    return false;
  ports_flush_urgent(vm);
  await_descriptor(vm, descriptor, events);
  return true;
}

// Making sockets.

static Value socket_port(Vm *vm, int descriptor) {
  Value port = open_socket_port(vm, descriptor);
  port_set_property(vm, port, intern_c(vm, "%filename"), intern_c(vm, "socket"));
  return port;
}

BUILTIN(socket, "socket", 3, 3, "family type protocol", "An unbuffered port on a new socket.") {
  int family = int_argument(vm, argv, 0);
  int type = int_argument(vm, argv, 1);
  int descriptor = socket(family, type, int_argument(vm, argv, 2));
  return socket_port(vm, checked_result(vm, descriptor, "make", "a socket"));
}

BUILTIN(socketpair, "socketpair", 3, 3, "family type protocol", "A pair of connected sockets.") {
  int family = int_argument(vm, argv, 0);
  int type = int_argument(vm, argv, 1);
  int ends[2];
  check_call(vm, socketpair(family, type, int_argument(vm, argv, 2), ends), "make", "two sockets");
  Value first = socket_port(vm, ends[0]);
  return cons(vm, first, socket_port(vm, ends[1]));
}

// Options. Most are integers, and these few are pairs.

static bool is_linger(int level, int option) {
  return level == SOL_SOCKET && option == SO_LINGER;
}

static bool is_membership(int level, int option) {
  return level == IPPROTO_IP && (option == IP_ADD_MEMBERSHIP || option == IP_DROP_MEMBERSHIP);
}

static bool is_interface(int level, int option) {
  return level == IPPROTO_IP && option == IP_MULTICAST_IF;
}

typedef union SocketOption {
  int number;
  struct linger linger;
  struct ip_mreq membership;
  struct in_addr interface;
} SocketOption;

BUILTIN(getsockopt, "getsockopt", 3, 3, "socket level option", "The value of a socket's option.") {
  int descriptor = socket_argument(vm, argv);
  int level = int_argument(vm, argv, 1);
  int option = int_argument(vm, argv, 2);
  SocketOption value = {0};
  socklen_t size = is_linger(level, option) ? sizeof value.linger : sizeof value.number;
  check_call(vm, getsockopt(descriptor, level, option, &value, &size), "find an option of",
             descriptor_name(argv[0]));
  if (is_linger(level, option))
    return cons(vm, make_fixnum(value.linger.l_onoff), make_fixnum(value.linger.l_linger));
  return is_interface(level, option) ? make_fixnum(ntohl(value.interface.s_addr))
                                     : make_fixnum(value.number);
}

BUILTIN(setsockopt, "setsockopt", 4, 4, "socket level option value", "Sets a socket's option.") {
  int descriptor = socket_argument(vm, argv);
  int level = int_argument(vm, argv, 1);
  int option = int_argument(vm, argv, 2);
  SocketOption value;
  socklen_t size = sizeof value.number;
  if (is_linger(level, option)) {
    const Pair *pair = pair_argument(vm, argv, 3);
    value.linger =
        (struct linger){int_argument(vm, &pair->car, 0), int_argument(vm, &pair->cdr, 0)};
    size = sizeof value.linger;
  } else if (is_membership(level, option)) {
    const Pair *pair = pair_argument(vm, argv, 3);
    host_argument(vm, &pair->car, 0, &value.membership.imr_multiaddr, sizeof(struct in_addr));
    host_argument(vm, &pair->cdr, 0, &value.membership.imr_interface, sizeof(struct in_addr));
    size = sizeof value.membership;
  } else if (is_interface(level, option)) {
    host_argument(vm, argv, 3, &value.interface, sizeof value.interface);
  } else {
    value.number = int_argument(vm, argv, 3);
  }
  return check_call(vm, setsockopt(descriptor, level, option, &value, size), "set an option of",
                    descriptor_name(argv[0]));
}

// Addresses.

BUILTIN(bind, "bind", 2, 6, "socket address ...",
        "Gives a socket an address: one from make-socket-address, or the arguments for that.") {
  int descriptor = socket_argument(vm, argv);
  SocketAddress address = last_socket_address(vm, argc, argv, 1);
  const char *name = socket_address_text(vm, &address);
  return check_call(vm, bind(descriptor, &address.any, address.size), "bind to", name);
}

BUILTIN(getsockname, "getsockname", 1, 1, "socket", "The address of a socket.") {
  SocketAddress address = EMPTY_SOCKET_ADDRESS;
  int result = getsockname(socket_argument(vm, argv), &address.any, &address.size);
  check_call(vm, result, "find the address of", descriptor_name(argv[0]));
  return socket_address_to_value(vm, &address);
}

BUILTIN(getpeername, "getpeername", 1, 1, "socket", "The address that it is connected to.") {
  SocketAddress address = EMPTY_SOCKET_ADDRESS;
  int result = getpeername(socket_argument(vm, argv), &address.any, &address.size);
  check_call(vm, result, "find the peer of", descriptor_name(argv[0]));
  return socket_address_to_value(vm, &address);
}

// Connections.

BUILTIN(listen, "listen", 2, 2, "socket backlog", "Lets that many connections wait for accept.") {
  int descriptor = socket_argument(vm, argv);
  return check_call(vm, listen(descriptor, int_argument(vm, argv, 1)), "listen on",
                    descriptor_name(argv[0]));
}

// A socket that is not listening has an error to give at once.
static bool would_wait_to_accept(int descriptor) {
  int is_listening = 0;
  return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, 0) <= 0 &&
         getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &is_listening,
                    &(socklen_t){sizeof is_listening}) == 0 &&
         is_listening;
}

// Only the socket's own flag keeps accept() from waiting, and other processes may share that. One
// of them may also take the connection that the poll has seen, and then this waits after all.
BUILTIN(accept, "accept", 1, 2, "socket [flags]",
        "A pair of a socket for the next connection and its peer's address. A non-blocking socket "
        "that has none gives #f.") {
  int descriptor = socket_argument(vm, argv);
  int flags = flags_argument(vm, argc, argv, 1);
  for (;;) {
    if (would_wait_to_accept(descriptor)) {
      errno = EAGAIN;
      if (!has_waited(vm, descriptor, POLLIN, 0))
        return VALUE_FALSE;
    }
    SocketAddress peer = EMPTY_SOCKET_ADDRESS;
    int connection = accept4(descriptor, &peer.any, &peer.size, flags);
    if (connection >= 0)
      return cons(vm, socket_port(vm, connection), socket_address_to_value(vm, &peer));
    if (errno != EINTR && errno != EAGAIN && errno != ECONNABORTED)
      raise_file_error(vm, "accept on", descriptor_name(argv[0]), errno);
    check_interrupt(vm);
  }
}

BUILTIN(finish_connecting, "%sockets:connect", 2, 6, "socket address ...",
        "Waits for the connection that `connect` has begun.") {
  int descriptor = socket_argument(vm, argv);
  ports_flush_urgent(vm);
  await_descriptor(vm, descriptor, POLLOUT);
  int error = EBADF;
  getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
  if (!error)
    return VALUE_TRUE;
  SocketAddress address = last_socket_address(vm, argc, argv, 1);
  raise_file_error(vm, "connect to", socket_address_text(vm, &address), error);
}

typedef struct Connecting {
  int descriptor;
  int flags; // Of the descriptor.
  SocketAddress address;
} Connecting;

// A local socket whose listener has a full queue gives EAGAIN, and has no event for when that ends.
static int try_to_connect(void *context, bool may_wait) {
  const Connecting *call = context;
  fcntl(call->descriptor, F_SETFL, call->flags | (may_wait ? 0 : O_NONBLOCK));
  int result = connect(call->descriptor, &call->address.any, call->address.size);
  int error = errno;
  fcntl(call->descriptor, F_SETFL, call->flags);
  errno = error;
  return result;
}

BUILTIN(connect, "connect", 2, 6, "socket address ...",
        "Connects to an address, given as for bind. A non-blocking socket gives #f if it has only "
        "begun to.") {
  int descriptor = socket_argument(vm, argv);
  Connecting call = {descriptor, fcntl(descriptor, F_GETFL),
                     last_socket_address(vm, argc, argv, 1)};
  const bool waits = !(call.flags & O_NONBLOCK);
  ports_flush_urgent(vm);
  if ((waits ? await_system_call(vm, try_to_connect, &call) : try_to_connect(&call, false)) == 0)
    return VALUE_TRUE;
  const int error = errno;
  if (error != EINPROGRESS)
    raise_file_error(vm, "connect to", socket_address_text(vm, &call.address), error);
  if (waits)
    call_instead(vm, system_value(vm, "%sockets:connect"), argc, argv);
  return VALUE_FALSE;
}

BUILTIN(shutdown, "shutdown", 2, 2, "socket how", "Ends receiving (0), sending (1) or both (2).") {
  int descriptor = socket_argument(vm, argv);
  int how = (int)range_argument(vm, argv, 1, SHUT_RD, SHUT_RDWR);
  if (how != SHUT_RD && is_port_with(argv[0], PORT_OUTPUT))
    port_await_flush(vm, as_port(argv[0]));
  return check_call(vm, shutdown(descriptor, how), "shut down", descriptor_name(argv[0]));
}

// Messages, which pass by the port's buffers.

static Value receive(Vm *vm, const Value *argv, Span span, int flags, SocketAddress *sender) {
  int descriptor = socket_argument(vm, argv);
  ssize_t count;
  do {
    *sender = EMPTY_SOCKET_ADDRESS;
    count = recvfrom(descriptor, as_bytevector(argv[1])->bytes + span.start, span.count,
                     flags | MSG_DONTWAIT, &sender->any, &sender->size);
  } while (count < 0 && !(flags & MSG_OOB) && has_waited(vm, descriptor, POLLIN, flags));
  check_call(vm, count < 0 ? -1 : 0, "receive from", descriptor_name(argv[0]));
  return make_fixnum(count);
}

BUILTIN(recv, "recv!", 2, 3, "socket bytevector [flags]", "Receives bytes, and says how many.") {
  Span span = {0, header_length(bytevector_argument(vm, argv, 1)->header)};
  return receive(vm, argv, span, flags_argument(vm, argc, argv, 2), &EMPTY_SOCKET_ADDRESS);
}

BUILTIN(recvfrom, "recvfrom!", 2, 5, "socket bytevector [flags [start [end]]]",
        "Receives bytes, and gives a pair of how many and the sender's address.") {
  Span span = span_arguments(vm, argc, argv, 3, bytevector_argument(vm, argv, 1)->header);
  SocketAddress sender;
  Value count = receive(vm, argv, span, flags_argument(vm, argc, argv, 2), &sender);
  return cons(vm, count, socket_address_to_value(vm, &sender));
}

// Sends the bytevector at argv[1], but for the first `done` bytes. `to` may be null. A stream may
// take only some at once, and the rest are then left to a built-in that can be called again.
static Value send_from(Vm *vm, const Value *argv, size_t done, int flags, const SocketAddress *to) {
  int descriptor = socket_argument(vm, argv);
  const Bytevector *message = bytevector_argument(vm, argv, 1);
  size_t left = header_length(message->header) - done;
  int quiet = vm->options.is_guest ? MSG_NOSIGNAL : 0;
  ssize_t count;
  do {
    count = sendto(descriptor, message->bytes + done, left, flags | MSG_DONTWAIT | quiet,
                   to ? &to->any : NULL, to ? to->size : 0);
  } while (count < 0 && has_waited(vm, descriptor, POLLOUT, flags));
  check_call(vm, count < 0 ? -1 : 0, "send to", descriptor_name(argv[0]));
  Value total = make_fixnum((int64_t)done + count);
  if ((size_t)count < left && !(flags & MSG_DONTWAIT) && !is_non_blocking(descriptor))
    call_instead(vm, system_value(vm, "%sockets:send"), 4,
                 (Value[]){argv[0], argv[1], make_fixnum(flags), total});
  return total;
}

BUILTIN(send_rest, "%sockets:send", 4, 4, "socket bytevector flags start", "Sends the rest.") {
  size_t done = index_argument(vm, argv, 3, bytevector_argument(vm, argv, 1)->header);
  return send_from(vm, argv, done, int_argument(vm, argv, 2), NULL);
}

BUILTIN(send, "send", 2, 3, "socket bytevector [flags]", "Sends bytes, and says how many.") {
  return send_from(vm, argv, 0, flags_argument(vm, argc, argv, 2), NULL);
}

BUILTIN(sendto, "sendto", 3, 8, "socket bytevector address ... [flags]",
        "As send, to an address that is given as for bind.") {
  size_t index = 2;
  SocketAddress address = socket_address_arguments(vm, argc, argv, &index);
  return send_from(vm, argv, 0, flags_argument(vm, argc, argv, index), &address);
}
