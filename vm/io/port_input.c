// Reading bytes, characters and lines from a port.
//
// Nothing is taken from the buffer until all of it is there, so an error or Ctrl-C in the middle
// of a read loses no input. A terminal can give more after an end of file, so each end of file is
// remembered until one read has returned it.
#include "vm/io/port.h"

#include "vm/base/unicode.h"
#include "vm/exec/error.h"
#include "vm/exec/process/wait.h"
#include "vm/io/custom_port.h"
#include "vm/io/port_encoding.h"
#include "vm/io/port_waiter.h"
#include "vm/object/make.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <unistr.h>

enum {
  INCOMPLETE_SEQUENCE = -2, // From u8_mbtoucr().
};

static size_t buffered(const Port *port) {
  return port->end - port->start;
}

void port_make_input_room(Vm *vm, Port *port, size_t count) {
  if (port->start > 0) {
    memmove(port->buffer, port->buffer + port->start, buffered(port));
    port->end -= port->start;
    port->start = 0;
  }
  if (count > port->capacity - port->end)
    port_grow(vm, port, port->end + count);
}

void port_discard_input(Port *port) {
  port->start = port->end = 0;
  port->eof_pending = false;
}

void port_mark_input(Vm *vm, Port *port) {
  if (vm->scheduler && port->may_block)
    port->mark = (ReadMark){vm->callee, false, port->start, port->line, port->column};
}

static bool is_marked(const Vm *vm, const Port *port) {
  return port->mark.reader && port->mark.reader == vm->callee;
}

static void swap_with_mark(Port *port) {
  const ReadMark mark = port->mark;
  port->mark = (ReadMark){mark.reader, false, port->start, port->line, port->column};
  port->start = mark.start;
  port->line = mark.line;
  port->column = mark.column;
}

// Makes room for input, and waits for it in a way that lets other threads and asyncs run. The port
// is meanwhile as the built-in found it.
static void await_input(Vm *vm, Port *port) {
  const bool rewinds = is_marked(vm, port);
  if ((rewinds && port->mark.is_committed) || !vm->callee || !is_port(port_value(vm, port))) {
    port_make_input_room(vm, port, 1);
    return;
  }
  const size_t taken = rewinds ? port->start - port->mark.start : 0;
  if (rewinds)
    swap_with_mark(port);
  await_port(vm, port, POLLIN);
  port_make_input_room(vm, port, 1);
  port->mark.start = port->start + taken;
  if (rewinds)
    swap_with_mark(port);
}

static size_t room_to_fill(const Port *port, size_t missing) {
  const size_t room = port->capacity - port->end;
  return port->buffering == BUFFER_NOTHING && missing < room ? missing : room;
}

// Takes what a socket has already, which spares a busy server a poll for each request. The end of
// the input is left for the ordinary read to find.
static bool receive_at_once(Vm *vm, Port *port, size_t missing) {
  port_make_input_room(vm, port, 1);
  ssize_t count =
      recv(port->descriptor, port->buffer + port->end, room_to_fill(port, missing), MSG_DONTWAIT);
  if (count < 0 && errno == ENOTSOCK) // The program has put another file on the descriptor.
    port->is_socket = false;
  else if (count < 0 && errno != EAGAIN && vm->run)
    raise_file_error(vm, "read", port->name, errno);
  port->end += count > 0 ? (size_t)count : 0;
  return count > 0;
}

// Adds to the buffer, or returns false at the end of the input. The unread bytes may move. The
// caller needs `missing` more bytes, but may get fewer.
static bool fill(Vm *vm, Port *port, size_t missing) {
  if (port->custom && !port->eof_pending)
    return custom_fill(vm, port, missing);
  if (port->descriptor == NO_DESCRIPTOR || port->eof_pending)
    return false;
  if (port == standard_input(vm)) // A prompt must show before its answer is awaited.
    port_flush(vm, standard_output(vm));
  if (port->is_socket && !is_marked(vm, port) && receive_at_once(vm, port, missing))
    return true;
  if (port->may_block)
    ports_flush_urgent(vm);
  if (port->may_block && vm->scheduler)
    await_input(vm, port);
  else
    port_make_input_room(vm, port, 1);
  for (bool was_refused = false;;) {
    if (port->may_block)
      wait_for_descriptor(vm, port->descriptor, POLLIN, was_refused);
    if (vm->run)
      check_interrupt(vm);
    ssize_t count = read(port->descriptor, port->buffer + port->end, room_to_fill(port, missing));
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
    if (!fill(vm, port, count - buffered(port)))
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
  return buffered(port) > 0 || fill(vm, port, 1) ? port->buffer[port->start] : PORT_EOF;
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
    if (vm->run && port->descriptor != NO_DESCRIPTOR && count >= 2 &&
        memcmp(bytes, utf16_marks[i], 2) == 0)
      raise_error(vm, ERROR_FILE, VALUE_NULL, "cannot read %s: it is UTF-16 text, not UTF-8",
                  port->name);
}

// The first character of what the buffer has from an unread byte on.
static Decoded decode_buffered(const Port *port, size_t offset) {
  const uint8_t *bytes = port->buffer + port->start + offset;
  size_t count = buffered(port) - offset;
  if (port->codec)
    return codec_decode(port->codec, bytes, count);
  ucs4_t code_point;
  int size = u8_mbtoucr(&code_point, bytes, count);
  if (size > 0)
    return (Decoded){(int32_t)code_point, size};
  return (Decoded){size == INCOMPLETE_SEQUENCE ? DECODED_INCOMPLETE : DECODED_INVALID,
                   u8_mbtouc(&code_point, bytes, count)};
}

// The character that starts `offset` bytes into what is yet to be read.
static Decoded decode_at(Vm *vm, Port *port, size_t offset) {
  if (port_gather(vm, port, offset + 1) == offset)
    return (Decoded){PORT_EOF, 0};
  Decoded next;
  do {
    next = decode_buffered(port, offset);
  } while (next.code_point == DECODED_INCOMPLETE && fill(vm, port, 1));
  if (next.code_point >= 0)
    return next;
  if (next.size == 0) // Only shifts of state came before the end.
    return (Decoded){PORT_EOF, 0};
  if (port->conversion != CONVERT_SUBSTITUTE && vm->run)
    raise_decoding_error(vm, port);
  return (Decoded){REPLACEMENT_CHARACTER, next.size};
}

static Decoded decode_slowly(Vm *vm, Port *port) {
  bool at_beginning = port->expects_bom && port->line == 1 && port->column == 1;
  if (port->codec)
    codec_read_mark(vm, port);
  else if (at_beginning && port_peek_byte(vm, port) >= ASCII_LIMIT)
    skip_byte_order_mark(vm, port);
  return decode_at(vm, port, 0);
}

static inline Decoded decode(Vm *vm, Port *port) {
  if (LIKELY(port_has_ascii_at(port, 0)))
    return (Decoded){port->buffer[port->start], 1};
  return decode_slowly(vm, port);
}

int32_t port_peek_char(Vm *vm, Port *port) {
  return decode(vm, port).code_point;
}

static inline void pass_char(Port *port, uint32_t code_point) {
  if (LIKELY(code_point > '\r')) {
    port->column++;
  } else if (code_point == '\n') {
    port->line++;
    port->column = 1;
  } else {
    port->column = column_after(port->column - 1, code_point) + 1;
  }
}

int32_t port_read_char(Vm *vm, Port *port) {
  Decoded next = decode(vm, port);
  port->start += (size_t)next.size;
  if (next.code_point == PORT_EOF)
    port->eof_pending = false;
  else
    pass_char(port, (uint32_t)next.code_point);
  return next.code_point;
}

// A seek in a string or bytevector must find what was there before anything else was unread.
static void keep_original(Vm *vm, Port *port) {
  port->extent = port->end;
  port->original = memcpy(must_reallocate(NULL, port->end + 1), port->buffer, port->end);
  heap_note_external(vm, port->end);
}

void port_unread(Vm *vm, Port *port, const uint8_t *bytes, size_t count) {
  if (port_is_in_memory(port) && !port->original &&
      (port->start < count || memcmp(port->buffer + port->start - count, bytes, count) != 0))
    keep_original(vm, port);
  if (port->start < count) { // The unread bytes go to the far end, which leaves room for more.
    size_t waiting = buffered(port);
    port_grow(vm, port, waiting + count);
    memmove(port->buffer + port->capacity - waiting, port->buffer + port->start, waiting);
    port->start = port->capacity - waiting;
    port->end = port->capacity;
  }
  port->start -= count;
  memcpy(port->buffer + port->start, bytes, count);
  port->expects_bom = false;
}

void port_unread_char(Vm *vm, Port *port, uint32_t code_point) {
  uint8_t bytes[ENCODED_MAX_BYTES];
  port_unread(vm, port, bytes, port_encode(vm, port, bytes, code_point));
  if (code_point == '\n' && port->line > 1)
    port->line--;
  else if (port->column > 1)
    port->column--;
}

static const uint32_t line_ends[] = {'\n', '\r'};

static size_t line_end_count(LineEndings endings) {
  return endings == ENDINGS_ANY ? 2 : 1;
}

// The number of bytes before the next line ending or the end of the input, all now in the buffer.
static size_t gather_line(Vm *vm, Port *port, LineEndings endings) {
  size_t length = 0;
  do {
    const uint8_t *bytes = port->buffer + port->start;
    for (size_t count = buffered(port); length < count; length++)
      if (bytes[length] == '\n' || (bytes[length] == '\r' && endings == ENDINGS_ANY))
        return length;
    if (port->custom)
      custom_await(port, line_ends, line_end_count(endings));
  } while (fill(vm, port, 1));
  return length;
}

// Whether the character is one of the `count` at `chars`.
static bool is_among(uint32_t code_point, const uint32_t *chars, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (chars[i] == code_point)
      return true;
  return false;
}

// Characters that have been decoded, but are still unread.
typedef struct Scan {
  ARRAY(uint32_t) chars;
  size_t bytes;
} Scan;

// Goes on until it has `count` characters, or the next is one of `stops`, or the input ends.
static Scan scan(Vm *vm, Port *port, size_t count, const uint32_t *stops, size_t stop_count) {
  Scan found = {0};
  while (found.chars.count < count) {
    // A custom port starts the scan again each time that it is filled, so ask it for much at once.
    if (found.bytes == buffered(port) && stop_count == 0)
      port_gather(vm, port, found.bytes + (count - found.chars.count));
    else if (found.bytes == buffered(port) && port->custom && count >= FIXNUM_MAX)
      custom_await(port, stops, stop_count);
    Decoded next = port_has_ascii_at(port, found.bytes)
                       ? (Decoded){port->buffer[port->start + found.bytes], 1}
                       : decode_at(vm, port, found.bytes);
    if (next.code_point == PORT_EOF || is_among((uint32_t)next.code_point, stops, stop_count))
      break;
    SCRATCH_PUSH(vm, found.chars, (uint32_t)next.code_point);
    found.bytes += (size_t)next.size;
  }
  return found;
}

static Value take(Vm *vm, Port *port, Scan found) {
  String *string = allocate_object(vm, TYPE_STRING, found.chars.count);
  for (size_t i = 0; i < found.chars.count; i++)
    pass_char(port, string->chars[i] = found.chars.items[i]);
  port->start += found.bytes;
  return tag_object(string);
}

// For a port whose bytes cannot just be searched for the ending, and then taken as UTF-8.
static Value read_decoded_line(Vm *vm, Port *port, LineEndings endings) {
  Scan line = scan(vm, port, SIZE_MAX, line_ends, line_end_count(endings));
  Decoded ending = decode_at(vm, port, line.bytes);
  if (ending.code_point == '\r') {
    Decoded next = decode_at(vm, port, line.bytes + (size_t)ending.size);
    ending.size += next.code_point == '\n' ? next.size : 0;
  }
  Value text = take(vm, port, line);
  port->start += (size_t)ending.size;
  if (ending.size > 0)
    pass_char(port, '\n');
  return text;
}

Value port_read_line(Vm *vm, Port *port, LineEndings endings) {
  if (port_peek_char(vm, port) == PORT_EOF) {
    port_read_char(vm, port);
    return VALUE_EOF;
  }
  if (port->codec || port->conversion != CONVERT_SUBSTITUTE)
    return read_decoded_line(vm, port, endings);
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

static Value read_until(Vm *vm, Port *port, size_t count, const uint32_t *stops,
                        size_t stop_count) {
  if (count > 0 && port_peek_char(vm, port) == PORT_EOF) {
    port_read_char(vm, port);
    return VALUE_EOF;
  }
  return take(vm, port, scan(vm, port, count, stops, stop_count));
}

Value port_read_string(Vm *vm, Port *port, size_t count) {
  return read_until(vm, port, count, NULL, 0);
}

Value port_read_delimited(Vm *vm, Port *port, size_t count, Value delimiters) {
  return read_until(vm, port, count, as_string(delimiters)->chars, object_length(delimiters));
}
