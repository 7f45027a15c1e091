// Reading bytes, characters and lines from a port.
//
// Nothing is taken from the buffer until all of it is there, so an error or Ctrl-C in the middle
// of a read loses no input. A terminal can give more after an end of file, so each end of file is
// remembered until one read has returned it.
#include "vm/io/port.h"

#include "vm/base/unicode.h"
#include "vm/exec/error.h"
#include "vm/exec/process/wait.h"
#include "vm/object/make.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>
#include <unistr.h>

enum {
  INCOMPLETE_SEQUENCE = -2, // From u8_mbtoucr().
};

static size_t buffered(const Port *port) {
  return port->end - port->start;
}

// Adds to the buffer, or returns false at the end of the input. The unread bytes may move.
static bool fill(Vm *vm, Port *port) {
  if (port->descriptor == NO_DESCRIPTOR || port->eof_pending)
    return false;
  if (port->start > 0) {
    memmove(port->buffer, port->buffer + port->start, buffered(port));
    port->end -= port->start;
    port->start = 0;
  }
  if (port->end == port->capacity)
    port_grow(vm, port, port->capacity + 1);
  if (port == standard_input(vm)) // A prompt must show before its answer is awaited.
    port_flush(vm, standard_output(vm));
  if (port->may_block)
    ports_flush_urgent(vm);
  for (bool was_refused = false;;) {
    if (port->may_block)
      wait_for_descriptor(vm, port->descriptor, POLLIN, was_refused);
    if (vm->run)
      check_interrupt(vm);
    ssize_t count = read(port->descriptor, port->buffer + port->end, port->capacity - port->end);
    if (count > 0) {
      port->end += (size_t)count;
      return true;
    }
    was_refused = count < 0 && errno == EAGAIN;
    if (was_refused || (count < 0 && errno == EINTR))
      continue;
    if (count < 0 && vm->run)
      raise_file_error(vm, "read", port->name, errno);
    port->eof_pending = true;
    return false;
  }
}

size_t port_gather(Vm *vm, Port *port, size_t count) {
  while (buffered(port) < count)
    if (!fill(vm, port))
      return buffered(port);
  return count;
}

bool port_is_ready(const Port *port) {
  if (buffered(port) > 0 || port->descriptor == NO_DESCRIPTOR || port->eof_pending)
    return true;
  struct pollfd request = {.fd = port->descriptor, .events = POLLIN};
  return poll(&request, 1, 0) > 0;
}

int port_peek_byte(Vm *vm, Port *port) {
  return buffered(port) > 0 || fill(vm, port) ? port->buffer[port->start] : PORT_EOF;
}

int port_read_byte(Vm *vm, Port *port) {
  int byte = port_peek_byte(vm, port);
  if (byte == PORT_EOF)
    port->eof_pending = false;
  else
    port->start++;
  return byte;
}

// For a port whose next byte is the first of its text, and not ASCII.
static void skip_byte_order_mark(Vm *vm, Port *port) {
  static const uint8_t utf8_mark[] = {0xEF, 0xBB, 0xBF};
  static const uint8_t utf16_marks[][2] = {{0xFF, 0xFE}, {0xFE, 0xFF}};
  size_t count = port_gather(vm, port, sizeof utf8_mark);
  const uint8_t *bytes = port->buffer + port->start;
  port->expects_bom = false;
  if (count == sizeof utf8_mark && memcmp(bytes, utf8_mark, count) == 0)
    port->start += count;
  for (size_t i = 0; i < COUNT_OF(utf16_marks); i++)
    if (vm->run && count >= 2 && memcmp(bytes, utf16_marks[i], 2) == 0)
      raise_error(vm, ERROR_FILE, VALUE_NULL, "cannot read %s: it is UTF-16 text, not UTF-8",
                  port->name);
}

typedef struct Decoded {
  int32_t code_point;
  int size; // In bytes.
} Decoded;

// The character that starts at an unread byte of the buffer.
static Decoded decode_at(Vm *vm, Port *port, size_t offset) {
  ucs4_t code_point;
  int size;
  do {
    size = u8_mbtoucr(&code_point, port->buffer + port->start + offset, buffered(port) - offset);
  } while (size == INCOMPLETE_SEQUENCE && fill(vm, port));
  if (size < 0)
    size = u8_mbtouc(&code_point, port->buffer + port->start + offset, buffered(port) - offset);
  return (Decoded){(int32_t)code_point, size};
}

static Decoded decode_slowly(Vm *vm, Port *port) {
  bool at_beginning = port->expects_bom && port->line == 1 && port->column == 1;
  if (at_beginning && port_peek_byte(vm, port) >= ASCII_LIMIT)
    skip_byte_order_mark(vm, port);
  if (port_peek_byte(vm, port) == PORT_EOF)
    return (Decoded){PORT_EOF, 0};
  return decode_at(vm, port, 0);
}

static inline Decoded decode(Vm *vm, Port *port) {
  if (LIKELY(buffered(port) > 0 && port->buffer[port->start] < ASCII_LIMIT))
    return (Decoded){port->buffer[port->start], 1};
  return decode_slowly(vm, port);
}

int32_t port_peek_char(Vm *vm, Port *port) {
  return decode(vm, port).code_point;
}

int32_t port_read_char(Vm *vm, Port *port) {
  Decoded next = decode(vm, port);
  port->start += (size_t)next.size;
  if (next.code_point == '\n') {
    port->line++;
    port->column = 1;
  } else if (next.code_point == PORT_EOF) {
    port->eof_pending = false;
  } else {
    port->column++;
  }
  return next.code_point;
}

void port_unread_char(Vm *vm, Port *port, uint32_t code_point) {
  uint8_t bytes[UTF8_MAX_BYTES];
  size_t size = encode_utf8(bytes, code_point);
  if (port->start < size) { // The unread bytes go to the far end, which leaves room for more.
    size_t count = buffered(port);
    port_grow(vm, port, count + size);
    memmove(port->buffer + port->capacity - count, port->buffer + port->start, count);
    port->start = port->capacity - count;
    port->end = port->capacity;
  }
  port->start -= size;
  memcpy(port->buffer + port->start, bytes, size);
  port->expects_bom = false;
  if (code_point == '\n' && port->line > 1)
    port->line--;
  else if (port->column > 1)
    port->column--;
}

// The number of bytes before the next line ending or the end of the input, all now in the buffer.
static size_t gather_line(Vm *vm, Port *port, LineEndings endings) {
  size_t length = 0;
  do {
    const uint8_t *bytes = port->buffer + port->start;
    for (size_t count = buffered(port); length < count; length++)
      if (bytes[length] == '\n' || (bytes[length] == '\r' && endings == ENDINGS_ANY))
        return length;
  } while (fill(vm, port));
  return length;
}

Value port_read_line(Vm *vm, Port *port, LineEndings endings) {
  if (port_peek_char(vm, port) == PORT_EOF) {
    port_read_char(vm, port);
    return VALUE_EOF;
  }
  size_t length = gather_line(vm, port, endings);
  size_t ending = length < buffered(port) ? 1 : 0;
  if (ending && port->buffer[port->start + length] == '\r' &&
      port_gather(vm, port, length + 2) == length + 2 &&
      port->buffer[port->start + length + 1] == '\n')
    ending = 2;
  Value line = string_from_utf8(vm, (const char *)port->buffer + port->start, length);
  port->start += length + ending;
  port->line += ending ? 1 : 0;
  port->column = ending ? 1 : port->column + object_length(line);
  return line;
}

Value port_read_string(Vm *vm, Port *port, size_t count) {
  if (count > 0 && port_peek_char(vm, port) == PORT_EOF) {
    port_read_char(vm, port);
    return VALUE_EOF;
  }
  size_t length = 0;
  for (size_t offset = 0; length < count; length++) {
    if (port_gather(vm, port, offset + 1) == offset)
      break;
    offset += (size_t)decode_at(vm, port, offset).size;
  }
  String *string = allocate_object(vm, TYPE_STRING, length);
  for (size_t i = 0; i < length; i++)
    string->chars[i] = (uint32_t)port_read_char(vm, port);
  return tag_object(string);
}
