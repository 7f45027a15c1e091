#include "repl/remote/connection.h"

#include "vm/api/values.h"
#include "vm/base/clock.h"
#include "vm/base/reserved.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum {
  OUTBOX_BYTES = 1 << 20,
  RETRY_NANOSECONDS = 20000000, // For output that found no room.
  DRAIN_STEP_MILLISECONDS = 50,
  WAKE_MILLISECONDS = 100, // A signal that comes just before a wait does not end it.
};

void connection_drop(Connection *connection) {
  if (!has_left(connection))
    close_reserved(connection->socket);
  connection->socket = NO_DESCRIPTOR;
  connection->outbox.length = 0;
}

// Sending.

// A socket stops being writable when a quarter of it is used, which leaves room for a farewell.
static bool is_writable(const Connection *connection, int milliseconds) {
  return poll(&(struct pollfd){.fd = connection->socket, .events = POLLOUT}, 1, milliseconds) > 0;
}

static void send_output(Connection *connection) {
  Sink *outbox = &connection->outbox;
  size_t sent = 0;
  while (sent < outbox->length && is_writable(connection, 0)) {
    size_t length = outbox->length - sent < MESSAGE_BYTES ? outbox->length - sent : MESSAGE_BYTES;
    int error = send_packet(connection->socket, MESSAGE_OUTPUT, outbox->bytes + sent, length,
                            NO_DESCRIPTOR);
    if (error == EAGAIN)
      break;
    if (error) {
      connection_drop(connection);
      return;
    }
    sent += length;
  }
  if (sent > 0)
    memmove(outbox->bytes, outbox->bytes + sent, outbox->length -= sent);
}

void connection_drain(Vm *vm, Connection *connection, int milliseconds) {
  send_output(connection);
  for (int waited = 0; connection->outbox.length > 0; waited += DRAIN_STEP_MILLISECONDS) {
    if (milliseconds < 0 ? vm->is_halting : waited >= milliseconds)
      return;
    is_writable(connection, DRAIN_STEP_MILLISECONDS);
    send_output(connection);
  }
}

static void note_dropped_lines(Connection *connection) {
  if (connection->dropped == 0)
    return;
  sink_printf(&connection->outbox, ";; %" PRIu64 " line%s dropped: ", connection->dropped,
              connection->dropped == 1 ? "" : "s");
  if (connection->was_unread)
    sink_put(&connection->outbox, "not read in time\n");
  else
    sink_printf(&connection->outbox, "over %" PRId64 " a second\n", connection->request.rate);
  connection->dropped = 0;
  connection->was_unread = false;
}

static bool is_waited_for(const Connection *connection) {
  return has_stopped_program(connection) || connection->is_parent;
}

static bool has_room_for_line(Connection *connection) {
  if (is_waited_for(connection) || connection->stage != STAGE_SERVING)
    return true;
  connection->was_unread |= connection->outbox.length >= OUTBOX_BYTES;
  return connection->outbox.length < OUTBOX_BYTES && connection->lines_left-- > 0;
}

static bool is_over(const Connection *connection) {
  return connection->stage == STAGE_SERVING && connection->service->is_over &&
         connection->service->is_over(connection);
}

static void send_soon(Vm *vm, Connection *connection) {
  send_output(connection);
  if (connection->outbox.length > 0)
    doorbell_ring_at(vm, clock_nanoseconds(CLOCK_MONOTONIC) + RETRY_NANOSECONDS);
}

static void put(Vm *vm, Outlet *outlet, const char *bytes, size_t length) {
  Connection *connection = (Connection *)outlet;
  const int program_errno = errno;
  uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  if (now >= connection->second_ends) {
    connection->second_ends = now + NANOSECONDS_PER_SECOND;
    connection->lines_left = connection->request.rate ? connection->request.rate : INT64_MAX;
  }
  for (const char *end = bytes + length; bytes < end && !has_left(connection);) {
    const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
    const char *next = newline ? newline + 1 : end;
    if (!connection->is_in_line) {
      connection->drops_line = !has_room_for_line(connection);
      connection->dropped += connection->drops_line;
      if (!connection->drops_line)
        note_dropped_lines(connection);
    }
    if (!connection->drops_line)
      sink_write(&connection->outbox, bytes, (size_t)(next - bytes));
    connection->is_in_line = !newline;
    bytes = next;
  }
  if (is_waited_for(connection))
    connection_drain(vm, connection, -1);
  else
    send_soon(vm, connection);
  if (has_left(connection) || is_over(connection))
    vm_request(vm, REQUEST_VISIT);
  errno = program_errno;
}

static void flush_port(Vm *vm, const Connection *connection) {
  if (connection->port != VALUE_FALSE)
    port_flush_quietly(vm, as_port(connection->port));
}

void connection_say(Vm *vm, Connection *connection, MessageKind kind, const char *text,
                    size_t length) {
  flush_port(vm, connection);
  connection_drain(vm, connection, -1);
  if (!has_left(connection) &&
      send_message(connection->socket, kind, text, length, NO_DESCRIPTOR) != 0)
    connection_drop(connection);
}

void connection_part(Vm *vm, Connection *connection, int status, const char *words) {
  flush_port(vm, connection);
  note_dropped_lines(connection);
  sink_write(&connection->farewell, &(char){(char)status}, 1);
  sink_write(&connection->farewell, words, strnlen(words, MESSAGE_BYTES / 2));
  connection->stage = STAGE_PARTING;
}

void connection_abandon_output(Connection *connection) {
  size_t lines = 0;
  for (size_t i = 0; i < connection->outbox.length; i++)
    lines += connection->outbox.bytes[i] == '\n';
  connection->outbox.length = 0;
  if (lines > 0)
    sink_printf(&connection->farewell, "; its last %zu lines were not read in time", lines);
}

// Receiving.

static void take_mail(Connection *connection) {
  while (!has_left(connection) && !connection->has_mail) {
    MessageKind kind = receive_message(connection->socket, &connection->inbox);
    if (kind == MESSAGE_NONE)
      return;
    if (kind == MESSAGE_HANG_UP)
      connection_drop(connection);
    else if (kind == MESSAGE_INTERRUPT)
      connection->is_interrupted = true;
    else if (kind == MESSAGE_FINISH)
      connection->is_asked_to_finish = true;
    else
      connection->has_mail = true;
  }
}

void connection_poll(Vm *vm, Connection *connection) {
  take_mail(connection);
  flush_port(vm, connection);
  send_soon(vm, connection);
  if (connection->stage == STAGE_PARTING && !has_left(connection) &&
      connection->outbox.length == 0) {
    send_packet(connection->socket, MESSAGE_FAREWELL, connection->farewell.bytes,
                connection->farewell.length, NO_DESCRIPTOR);
    connection_drop(connection);
  }
}

void connection_wait_briefly(const Connection *connection) {
  poll(&(struct pollfd){.fd = connection->socket, .events = POLLIN}, 1, WAKE_MILLISECONDS);
}

MessageKind connection_await(Vm *vm, Connection *connection) {
  for (;;) {
    connection_poll(vm, connection);
    connection->is_interrupted = false;
    if (has_left(connection))
      return MESSAGE_HANG_UP;
    if (vm->requests & REQUEST_INTERRUPT) {
      connection->session.is_aborting = true;
      check_interrupt(vm);
    }
    if (connection->has_mail)
      return connection->inbox.kind;
    connection_wait_briefly(connection);
    visit_in_builtin(vm);
  }
}

// Opening and closing.

// A program that has changed its user lets only root in.
static bool is_trusted(int socket) {
  struct ucred peer;
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == 0 || (peer.uid == getuid() && peer.uid == geteuid()));
}

Connection *connection_open(Vm *vm, uint64_t number) {
  int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (descriptor < 0)
    return NULL;
  struct sockaddr_un address;
  socklen_t length = message_address(number, &address);
  if (connect(descriptor, (struct sockaddr *)&address, length) != 0 || !is_trusted(descriptor)) {
    close(descriptor);
    return NULL;
  }
  return connection_adopt(vm, descriptor);
}

Connection *connection_adopt(Vm *vm, int socket) {
  Connection *connection = must_allocate(sizeof *connection);
  *connection = (Connection){.outlet.put = put,
                             .socket = reserve_descriptor(socket),
                             .inbox.descriptor = NO_DESCRIPTOR,
                             .subject = VALUE_FALSE,
                             .port = VALUE_FALSE};
  heap_add_root(vm, &connection->subject);
  heap_add_root(vm, &connection->port);
  return connection;
}

void connection_free(Vm *vm, Connection *connection) {
  connection_drop(connection);
  if (connection->port != VALUE_FALSE)
    close_outlet_port(vm, as_port(connection->port));
  heap_remove_root(vm, &connection->port);
  heap_remove_root(vm, &connection->subject);
  if (connection->inbox.descriptor != NO_DESCRIPTOR)
    close(connection->inbox.descriptor);
  free(connection->inbox.text.bytes);
  free(connection->outbox.bytes);
  free(connection->farewell.bytes);
  free(connection->state);
  free(connection);
}
