// The procedures for ports. Those that call procedures are in vm/scheme/ports.scm.
#include "vm/base/unicode.h"
#include "vm/builtins/data/sequence.h"
#include "vm/builtins/guile/posix/finalizers.h"
#include "vm/io/custom_port.h"
#include "vm/io/port_encoding.h"
#include "vm/io/print.h"

enum {
  CHUNK_BYTES = 4096,
};

// Kinds of port.

#define PORT_PREDICATE(id, name, flags, words)                            \
  BUILTIN(id, name, 1, 1, "object", "Whether the object is " words ".") { \
    return make_boolean(is_port_with(argv[0], flags));                    \
  }

PORT_PREDICATE(is_port, "port?", 0, "a port")
PORT_PREDICATE(is_input_port, "input-port?", PORT_INPUT, "an input port")
PORT_PREDICATE(is_output_port, "output-port?", PORT_OUTPUT, "an output port")
PORT_PREDICATE(is_textual_port, "textual-port?", PORT_TEXTUAL, "a port for characters")
PORT_PREDICATE(is_binary_port, "binary-port?", PORT_BINARY, "a port for bytes")

BUILTIN(is_input_port_open, "input-port-open?", 1, 1, "port", "Whether it can still be read.") {
  any_port_argument(vm, argv, 0);
  return make_boolean(is_port_with(argv[0], PORT_INPUT | PORT_OPEN));
}

BUILTIN(is_output_port_open, "output-port-open?", 1, 1, "port",
        "Whether it can still be written.") {
  any_port_argument(vm, argv, 0);
  return make_boolean(is_port_with(argv[0], PORT_OUTPUT | PORT_OPEN));
}

// Says whether the port was open.
static bool close_argument(Vm *vm, const Value *argv, unsigned flags, const char *expected) {
  if (!is_port_with(argv[0], flags))
    raise_wrong_type(vm, 0, argv[0], expected);
  Port *port = as_port(argv[0]);
  bool was_open = port->flags & PORT_OPEN;
  if (was_open && port->custom)
    custom_request(vm, argv[0], "close");
  if (was_open && port->may_block && port->flags & PORT_OUTPUT)
    port_await_flush(vm, port);
  if (was_open && port->descriptor != NO_DESCRIPTOR)
    finalize_descriptor(vm, port->descriptor, argv[0]);
  port_close(vm, port);
  return was_open;
}

#define PORT_CLOSER(id, name, flags, words)                                   \
  BUILTIN(id, name, 1, 1, "port", "Closes " words ", if it is still open.") { \
    close_argument(vm, argv, flags, words);                                   \
    return VALUE_UNSPECIFIED;                                                 \
  }

BUILTIN(close_port, "close-port", 1, 1, "port", "Closes a port, and says whether it was open.") {
  return make_boolean(close_argument(vm, argv, 0, "a port"));
}

PORT_CLOSER(close_input_port, "close-input-port", PORT_INPUT, "an input port")
PORT_CLOSER(close_output_port, "close-output-port", PORT_OUTPUT, "an output port")

// String and bytevector ports.

BUILTIN(open_input_string, "open-input-string", 1, 1, "string", "A port that reads a string.") {
  size_t length;
  const char *text = string_to_utf8(vm, tag_object(string_argument(vm, argv, 0)), &length);
  return open_memory_input(vm, text, length, PORT_TEXTUAL);
}

BUILTIN(open_input_bytevector, "open-input-bytevector", 1, 1, "bytevector",
        "A port that reads a bytevector.") {
  const Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  return with_default_encoding(
      vm, open_memory_input(vm, bytevector->bytes, object_length(argv[0]), PORT_BINARY));
}

BUILTIN(open_output_string, "open-output-string", 0, 0, "",
        "A port that gathers characters for get-output-string.") {
  return open_memory_output(vm, PORT_TEXTUAL);
}

BUILTIN(open_output_bytevector, "open-output-bytevector", 0, 0, "",
        "A port that gathers bytes for get-output-bytevector.") {
  return with_default_encoding(vm, open_memory_output(vm, PORT_BINARY));
}

static Port *memory_port_argument(Vm *vm, const Value *argv, PortFlag kind, const char *expected) {
  if (!is_port_with(argv[0], PORT_OUTPUT | kind) || !port_is_in_memory(as_port(argv[0])))
    raise_wrong_type(vm, 0, argv[0], expected);
  return as_port(argv[0]);
}

BUILTIN(get_output_string, "get-output-string", 1, 1, "port", "All that was written so far.") {
  const Port *port = memory_port_argument(vm, argv, PORT_TEXTUAL, "a string output port");
  if (!port->codec)
    return string_from_utf8(vm, (const char *)port->buffer, port_extent(port));
  Port *input = as_port(open_memory_input(vm, port->buffer, port_extent(port), PORT_TEXTUAL));
  port_set_encoding(vm, input, port_encoding(vm, port));
  Value text = port_read_string(vm, input, port_extent(port));
  return is_string(text) ? text : string_from_c(vm, "");
}

BUILTIN(get_output_bytevector, "get-output-bytevector", 1, 1, "port",
        "All that was written so far.") {
  const Port *port = memory_port_argument(vm, argv, PORT_BINARY, "a bytevector output port");
  return bytevector_from_bytes(vm, port->buffer, port_extent(port));
}

// Input.

BUILTIN(eof_object, "eof-object", 0, 0, "", "The object that stands for the end of the input.") {
  return VALUE_EOF;
}

BUILTIN(is_eof_object, "eof-object?", 1, 1, "object", "Whether it is the end-of-file object.",
        INTRINSIC_IS_EOF_OBJECT) {
  return make_boolean(argv[0] == VALUE_EOF);
}

static Value char_or_eof(int32_t code_point) {
  return code_point == PORT_EOF ? VALUE_EOF : make_char((uint32_t)code_point);
}

static Value byte_or_eof(int byte) {
  return byte == PORT_EOF ? VALUE_EOF : make_fixnum(byte);
}

BUILTIN(read_char, "read-char", 0, 1, "[port]", "Takes the next character.", INTRINSIC_READ_CHAR) {
  return char_or_eof(port_read_char(vm, port_argument(vm, argc, argv, 0, PORT_INPUT)));
}

BUILTIN(peek_char, "peek-char", 0, 1, "[port]", "The next character, which is left unread.",
        INTRINSIC_PEEK_CHAR) {
  return char_or_eof(port_peek_char(vm, port_argument(vm, argc, argv, 0, PORT_INPUT)));
}

static Value is_ready(Vm *vm, size_t argc, const Value *argv) {
  const Port *port = port_argument(vm, argc, argv, 0, PORT_INPUT);
  if (port->custom && port->start == port->end && !port->eof_pending)
    custom_request(vm, port_value(vm, port), "ready?");
  return make_boolean(port_is_ready(port));
}

BUILTIN(is_char_ready, "char-ready?", 0, 1, "[port]", "Whether read-char would not wait.") {
  return is_ready(vm, argc, argv);
}

BUILTIN(read_line, "read-line", 0, 1, "[port]", "Takes a line, and drops its LF, CR or CRLF.") {
  return port_read_line(vm, port_argument(vm, argc, argv, 0, PORT_INPUT), ENDINGS_ANY);
}

BUILTIN(read_string, "read-string", 1, 2, "count [port]",
        "Takes that many characters, or as many as are left.") {
  size_t count = count_argument(vm, argv, 0);
  return port_read_string(vm, port_argument(vm, argc, argv, 1, PORT_INPUT), count);
}

BUILTIN(read_u8, "read-u8", 0, 1, "[port]", "Takes the next byte.") {
  return byte_or_eof(port_read_byte(vm, port_argument(vm, argc, argv, 0, PORT_INPUT)));
}

BUILTIN(peek_u8, "peek-u8", 0, 1, "[port]", "The next byte, which is left unread.") {
  return byte_or_eof(port_peek_byte(vm, port_argument(vm, argc, argv, 0, PORT_INPUT)));
}

BUILTIN(is_u8_ready, "u8-ready?", 0, 1, "[port]", "Whether read-u8 would not wait.") {
  return is_ready(vm, argc, argv);
}

BUILTIN(read_bytevector, "read-bytevector", 1, 2, "count [port]",
        "Takes that many bytes, or as many as are left.") {
  size_t wanted = count_argument(vm, argv, 0);
  Port *port = port_argument(vm, argc, argv, 1, PORT_INPUT);
  size_t count = port_gather(vm, port, wanted);
  if (count == 0 && wanted > 0)
    return byte_or_eof(port_read_byte(vm, port));
  Value bytevector = bytevector_from_bytes(vm, port->buffer + port->start, count);
  port->start += count;
  return bytevector;
}

BUILTIN(read_bytevector_into, "read-bytevector!", 1, 4, "bytevector [port [start [end]]]",
        "Fills a bytevector from start up to end, and returns how many bytes there were.") {
  Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  Port *port = port_argument(vm, argc, argv, 1, PORT_INPUT);
  Span span = span_arguments(vm, argc, argv, 2, bytevector->header);
  size_t count = port_gather(vm, port, span.count);
  if (count == 0 && span.count > 0)
    return byte_or_eof(port_read_byte(vm, port));
  memcpy(bytevector->bytes + span.start, port->buffer + port->start, count);
  port->start += count;
  return make_fixnum((int64_t)count);
}

// Output.

static void write_chars(Vm *vm, Port *port, const uint32_t *chars, size_t count) {
  uint8_t chunk[CHUNK_BYTES];
  const size_t most = sizeof chunk / UTF8_MAX_BYTES;
  for (size_t done = 0; done < count; done += most) {
    size_t taken = count - done < most ? count - done : most;
    port_write(vm, port, chunk, encode_all_utf8(chunk, chars + done, taken));
  }
}

static Value print_argument(Vm *vm, size_t argc, const Value *argv, PrintStyle style) {
  Port *port = port_argument(vm, argc, argv, 1, PORT_OUTPUT);
  const bool displays = style == PRINT_DISPLAY || style == PRINT_GUILE_DISPLAY;
  if (displays && is_string(argv[0])) {
    write_chars(vm, port, as_string(argv[0])->chars, object_length(argv[0]));
    return VALUE_UNSPECIFIED;
  }
  Value rest = print_until_own_printer(vm, port, argv[0], style);
  if (LIKELY(rest == VALUE_NULL))
    return VALUE_UNSPECIFIED;
  Value arguments[] = {rest, argc > 1 ? argv[1] : current_output_port(vm), make_boolean(displays)};
  call_instead(vm, system_value(vm, "%print-rest"), COUNT_OF(arguments), arguments);
}

#define PRINTER(id, name, style, documentation)             \
  BUILTIN(id, name, 1, 2, "object [port]", documentation) { \
    return print_argument(vm, argc, argv, style);           \
  }

PRINTER(display, "display", PRINT_DISPLAY, "Prints for people: strings and characters as they are.")
PRINTER(write, "write", PRINT_WRITE, "Prints so that `read` can take it back; labels cycles.")
PRINTER(guile_display, "%guile:display", PRINT_GUILE_DISPLAY, "Prints for people, as Guile does.")
PRINTER(guile_write, "%guile:write", PRINT_GUILE_WRITE,
        "Prints so that Guile's `read` can take it back.")
PRINTER(write_shared, "write-shared", PRINT_WRITE_SHARED,
        "As write, but labels all that is shared.")
PRINTER(write_simple, "write-simple", PRINT_WRITE_SIMPLE, "As write, but labels nothing.")

BUILTIN(newline, "newline", 0, 1, "[port]", "Ends the line.") {
  port_write_char(vm, port_argument(vm, argc, argv, 0, PORT_OUTPUT), '\n');
  return VALUE_UNSPECIFIED;
}

BUILTIN(write_char, "write-char", 1, 2, "char [port]", "Writes a character as it is.",
        INTRINSIC_WRITE_CHAR) {
  uint32_t code_point = char_argument(vm, argv, 0);
  port_write_char(vm, port_argument(vm, argc, argv, 1, PORT_OUTPUT), code_point);
  return VALUE_UNSPECIFIED;
}

BUILTIN(write_string, "write-string", 1, 4, "string [port [start [end]]]",
        "Writes the characters from start up to end as they are.") {
  const String *string = string_argument(vm, argv, 0);
  Port *port = port_argument(vm, argc, argv, 1, PORT_OUTPUT);
  Span span = span_arguments(vm, argc, argv, 2, string->header);
  write_chars(vm, port, string->chars + span.start, span.count);
  return VALUE_UNSPECIFIED;
}

BUILTIN(write_u8, "write-u8", 1, 2, "byte [port]", "Writes a byte.") {
  uint8_t byte = byte_argument(vm, argv, 0);
  port_write_bytes(vm, port_argument(vm, argc, argv, 1, PORT_OUTPUT), &byte, 1);
  return VALUE_UNSPECIFIED;
}

BUILTIN(write_bytevector, "write-bytevector", 1, 4, "bytevector [port [start [end]]]",
        "Writes the bytes from start up to end.") {
  const Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  Port *port = port_argument(vm, argc, argv, 1, PORT_OUTPUT);
  Span span = span_arguments(vm, argc, argv, 2, bytevector->header);
  port_write_bytes(vm, port, bytevector->bytes + span.start, span.count);
  return VALUE_UNSPECIFIED;
}

BUILTIN(flush_output_port, "flush-output-port", 0, 1, "[port]", "Sends on what is buffered.") {
  port_await_flush(vm, port_argument(vm, argc, argv, 0, PORT_OUTPUT));
  return VALUE_UNSPECIFIED;
}
