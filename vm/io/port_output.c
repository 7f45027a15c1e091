// Writing to a port, and flushing it.
//
// A port and its partner never both have bytes waiting. A write that the system refuses is
// reported once, and its bytes are dropped, so that the port can still be closed.
#include "vm/io/port.h"

#include "vm/base/clock.h"
#include "vm/base/quiet_write.h"
#include "vm/base/unicode.h"
#include "vm/exec/builtin.h"
#include "vm/exec/process/wait.h"
#include "vm/exec/source/printable.h"
#include "vm/exec/thread/thread.h"
#include "vm/io/custom_port.h"
#include "vm/io/outlet.h"
#include "vm/io/port_encoding.h"
#include "vm/io/port_waiter.h"
#include "vm/object/heap.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
  SHORT_TEXT_BYTES = 512,
  // How long a program that is halting waits for a reader that takes nothing, in nanoseconds.
  HALTING_PATIENCE = 2000000000,
};

static ssize_t write_from_buffer(const Vm *vm, const Port *port, size_t count) {
  return (vm->options.is_guest ? quiet_write : write)(port->descriptor, port->buffer + port->start,
                                                      count);
}

// Writes some of the buffer, or waits a while to do so. Returns an errno value, or 0.
static int write_some(Vm *vm, Port *port, bool interruptible) {
  if (port->outlet) {
    port->outlet->put(vm, port->outlet, (char *)port->buffer + port->start,
                      port->end - port->start);
    port->start = port->end;
    return 0;
  }
  ssize_t count = write_from_buffer(vm, port, port->end - port->start);
  if (count >= 0)
    port->start += (size_t)count;
  else if (errno == EAGAIN && interruptible)
    wait_for_descriptor(vm, port->descriptor, POLLOUT, true);
  else if (errno == EAGAIN)
    poll(&(struct pollfd){.fd = port->descriptor, .events = POLLOUT}, 1, -1);
  else if (errno != EINTR)
    return errno;
  return 0;
}

// Whether a halting program should stop waiting for the port's reader. `*deadline` starts as 0.
static bool has_lost_patience(const Port *port, bool has_advanced, uint64_t *deadline) {
  uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  if (has_advanced || *deadline == 0)
    *deadline = now + HALTING_PATIENCE;
  return port->has_failed || now > *deadline;
}

// Empties the buffer into the descriptor. Returns an errno value, or 0.
static int drain(Vm *vm, Port *port, bool interruptible) {
  if (port->end == 0)
    return 0;
  int error = 0;
  for (uint64_t deadline = 0; port->start < port->end && !error;) {
    size_t start = port->start;
    if (interruptible && port->may_block)
      wait_for_descriptor(vm, port->descriptor, POLLOUT, false);
    error = write_some(vm, port, interruptible);
    if (error || port->start == port->end)
      break;
    // A signal makes a write fail or come back short.
    if (interruptible)
      check_interrupt(vm);
    if (vm->is_halting && has_lost_patience(port, port->start > start, &deadline))
      error = ETIMEDOUT;
  }
  port->has_failed |= error != 0;
  port_output_column(port);
  port_discard_output(port);
  // A pipe or a terminal whose reader has gone must not keep the last reports from other places.
  return vm->is_halting && port->may_block ? 0 : error;
}

void port_discard_output(Port *port) {
  port->start = port->end = port->counted_end = 0;
  port->is_urgent = false;
}

void port_flush(Vm *vm, Port *port) {
  if (port->custom)
    port->custom->is_flush_due = true;
  if (port->descriptor == NO_DESCRIPTOR)
    return;
  if (port->may_block && port->end > 0 && !port->is_urgent)
    ports_flush_urgent(vm);
  // Once a file is closed, its descriptor may be another's.
  int error = port->link ? drain(vm, port, vm->run != NULL) : EBADF;
  if (!error)
    return;
  port_discard_output(port);
  if (vm->run)
    raise_file_error(vm, "write to", port->name, error);
  port->unreported_error = error;
}

void port_flush_quietly(Vm *vm, Port *port) {
  int error = drain(vm, port, false);
  if (error)
    port->unreported_error = error;
}

void report_file_failure(const char *action, const char *name, const char *reason) {
  Sink shown = {0};
  sink_escaped(&shown, name, strlen(name));
  print_warning("sonde: cannot %s %s: %s\n", action, sink_text(&shown), reason);
  free(shown.bytes);
}

bool port_flush_or_report(Vm *vm, Port *port) {
  port_flush_quietly(vm, port);
  int error = port->unreported_error;
  port->unreported_error = 0;
  if (error)
    report_file_failure("write to", port->name, strerror(error));
  return !error;
}

// Flushing while other threads run.

// As write(), but it gives EAGAIN instead of waiting. Once a poll has found room in a pipe or a
// terminal, only so many bytes are sure to fit.
static ssize_t write_at_once(const Vm *vm, Port *port) {
  const size_t left = port->end - port->start;
  if (port->is_socket)
    return send(port->descriptor, port->buffer + port->start, left,
                MSG_DONTWAIT | (vm->options.is_guest ? MSG_NOSIGNAL : 0));
  if (poll(&(struct pollfd){.fd = port->descriptor, .events = POLLOUT}, 1, 0) > 0)
    return write_from_buffer(vm, port, left < PIPE_BUF ? left : PIPE_BUF);
  errno = EAGAIN;
  return -1;
}

// Whether anything else could run while the running built-in waits for the port.
static bool can_step_aside(Vm *vm, const Port *port) {
  return wait_would_park(vm) || port_has_waiter(vm, port) ||
         (vm->handles_signals && wait_can_unwind(vm));
}

// Sends what the descriptor takes without waiting, and says whether the rest has to wait for room.
// A failure is left for port_flush() to meet again.
static bool is_congested(Vm *vm, Port *port) {
  if (!port->may_block || port->outlet || !port->link || !can_step_aside(vm, port))
    return false;
  while (port->start < port->end) {
    ssize_t count = write_at_once(vm, port);
    if (count < 0)
      return errno == EAGAIN || errno == EINTR;
    port->start += (size_t)count;
  }
  return false;
}

void port_await_flush(Vm *vm, Port *port) {
  while (is_congested(vm, port))
    await_port(vm, port, POLLOUT);
  port_flush(vm, port);
}

void port_offer_output(Vm *vm, Port *port) {
  if (!is_congested(vm, port))
    port_flush(vm, port);
}

BUILTIN(await_flush, "%await-flush", 1, 1, "port", "Flushes the port, if it is open for output.") {
  if (is_port_with(argv[0], PORT_OUTPUT | PORT_OPEN))
    port_await_flush(vm, as_port(argv[0]));
  return VALUE_UNSPECIFIED;
}

// A built-in that has begun to write cannot be called again, so its thread waits once it is done.
static void flush_soon(Vm *vm, Port *port) {
  if (!is_congested(vm, port) || !is_port(port_value(vm, port)) ||
      !thread_give_errand(vm, system_value(vm, "%await-flush"), port_value(vm, port)))
    port_flush(vm, port);
}

// Writing.

// Makes room for some of `wanted` more bytes, and says for how many.
static size_t make_room(Vm *vm, Port *port, size_t wanted) {
  if (port->descriptor != NO_DESCRIPTOR)
    flush_soon(vm, port);
  if (port->descriptor == NO_DESCRIPTOR || port->end > 0)
    port_grow(vm, port, port->end + wanted);
  size_t room = port->capacity - port->end;
  return wanted < room ? wanted : room;
}

static bool partner_is_waiting(const Port *port) {
  return port->partner && port->partner->end > 0;
}

// All of a port's output comes through here, so it takes eight bytes at a time.
static size_t count_newlines(const uint8_t *text, const uint8_t *end) {
  const uint64_t ones = UINT64_MAX / UINT8_MAX; // A one in each byte.
  const uint64_t low_bits = ones * INT8_MAX;
  size_t count = 0;
  for (uint64_t word; (size_t)(end - text) >= sizeof word; text += sizeof word) {
    memcpy(&word, text, sizeof word);
    word ^= ones * '\n';
    uint64_t zero_bytes = ~(((word & low_bits) + low_bits) | word) >> (CHAR_BIT - 1) & ones;
    count += zero_bytes * ones >> (sizeof word - 1) * CHAR_BIT; // The top byte has their sum.
  }
  for (; text < end; text++)
    count += *text == '\n';
  return count;
}

// Moves the line and the column past some text, in which a character is one byte unless `is_utf8`.
static void count_text(Port *port, const uint8_t *text, size_t length, bool is_utf8) {
  const uint8_t *end = text + length;
  const uint8_t *newline = memrchr(text, '\n', length);
  if (newline) {
    port->line += count_newlines(text, newline + 1);
    port->counted_column = 0;
    text = newline + 1;
  }
  size_t column = port->counted_column;
  for (; text < end; text++)
    column = *text > '\r' ? column + !(is_utf8 && is_utf8_continuation(*text))
                          : column_after(column, *text);
  port->counted_column = column;
}

static inline void append_bytes(Vm *vm, Port *port, const void *bytes, size_t length) {
  if (UNLIKELY(partner_is_waiting(port)))
    port_flush(vm, port->partner);
  for (const uint8_t *next = bytes; length > 0;) {
    size_t count = length <= port->capacity - port->end ? length : make_room(vm, port, length);
    memcpy(port->buffer + port->end, next, count);
    port->end += count;
    next += count;
    length -= count;
  }
}

static void append_encoded(Vm *vm, Port *port, const char *text, size_t length) {
  uint8_t bytes[ENCODED_MAX_BYTES];
  if (length > 0 && codec_owes_mark(port))
    append_bytes(vm, port, bytes, port_encode(vm, port, bytes, BYTE_ORDER_MARK));
  for (size_t index = 0; index < length;)
    append_bytes(vm, port, bytes, port_encode(vm, port, bytes, decode_utf8(text, length, &index)));
  if (port->flags & PORT_CONVERTED)
    count_text(port, (const uint8_t *)text, length, true);
}

void port_append(Vm *vm, Port *port, const void *bytes, size_t length) {
  if (UNLIKELY(port->codec != NULL))
    append_encoded(vm, port, bytes, length);
  else
    append_bytes(vm, port, bytes, length);
}

static inline void flush_as_buffering_asks(Vm *vm, Port *port, const void *written, size_t length) {
  if (port->buffering == BUFFER_NOTHING ||
      (port->buffering == BUFFER_LINES && memchr(written, '\n', length)))
    flush_soon(vm, port);
}

void port_write_bytes(Vm *vm, Port *port, const void *bytes, size_t length) {
  append_bytes(vm, port, bytes, length);
  flush_as_buffering_asks(vm, port, bytes, length);
}

void port_write(Vm *vm, Port *port, const void *bytes, size_t length) {
  port_append(vm, port, bytes, length);
  flush_as_buffering_asks(vm, port, bytes, length);
}

void port_write_c(Vm *vm, Port *port, const char *text) {
  port_write(vm, port, text, strlen(text));
}

void port_write_char(Vm *vm, Port *port, uint32_t code_point) {
  if (LIKELY(code_point < ASCII_LIMIT && port->end < port->capacity &&
             port->buffering == BUFFER_BLOCKS && !(port->flags & PORT_CONVERTED) &&
             !partner_is_waiting(port))) {
    port->buffer[port->end++] = (uint8_t)code_point;
    return;
  }
  uint8_t bytes[UTF8_MAX_BYTES];
  port_write(vm, port, bytes, encode_utf8(bytes, code_point));
}

// Short text takes no scratch memory, so that a report of a million lines does not fill the heap.
void port_printf(Vm *vm, Port *port, const char *format, ...) {
  char short_text[SHORT_TEXT_BYTES];
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(short_text, sizeof short_text, format, arguments);
  va_end(arguments);
  va_start(arguments, format);
  const char *text =
      length < sizeof short_text ? short_text : scratch_vprintf(vm, format, arguments);
  va_end(arguments);
  port_write_c(vm, port, text);
}

void sink_flush(Sink *sink) {
  if (sink->length > 0)
    port_write(sink->vm, sink->port, sink->bytes, sink->length);
  sink->length = 0;
}

static void empty_into_port(Sink *sink, size_t wanted) {
  sink_flush(sink);
  if (wanted > sink->capacity) {
    sink->bytes = heap_scratch(sink->vm, 2 * wanted);
    sink->capacity = 2 * wanted;
  }
}

Sink port_sink(Vm *vm, Port *port) {
  return (Sink){.make_room = empty_into_port, .vm = vm, .port = port};
}

bool port_at_line_start(const Port *port) {
  bool can_look = port->end > 0 && !(port->flags & PORT_CONVERTED);
  return can_look ? port->buffer[port->end - 1] == '\n' : port->counted_column == 0;
}

// Converted text is counted as it is written, and other text only when that is needed.
size_t port_output_column(Port *port) {
  if (!(port->flags & PORT_CONVERTED))
    count_text(port, port->buffer + port->counted_end, port->end - port->counted_end, !port->codec);
  port->counted_end = port->end;
  return port->counted_column;
}
