// The port procedures that Guile adds to R7RS. Those that call procedures are in guile/ports.scm.
#include "vm/builtins/data/sequence.h"
#include "vm/builtins/system/calls.h"
#include "vm/io/custom_port.h"
#include "vm/io/port_encoding.h"
#include "vm/io/print.h"
#include "vm/io/print_labels.h"

#include <errno.h>
#include <unistd.h>

static Port *any_port(Vm *vm, const Value *argv) {
  return any_port_argument(vm, argv, 0);
}

// Buffering.

static const char *const buffering_names[] = {
    [BUFFER_BLOCKS] = "block", [BUFFER_LINES] = "line", [BUFFER_NOTHING] = "none"};

BUILTIN(port_buffering, "%port-buffering", 1, 1, "port", "The mode that setvbuf has set.") {
  return intern_c(vm, buffering_names[any_port(vm, argv)->buffering]);
}

BUILTIN(setvbuf, "setvbuf", 2, 3, "port mode [size]",
        "Sets when output is sent on: the mode is none, line or block.") {
  Port *port = any_port(vm, argv);
  if (!(port->flags & PORT_OPEN))
    raise_wrong_type(vm, 0, argv[0], "an open port");
  Value size = argc > 2 ? make_fixnum(range_argument(vm, argv, 2, 0, INT32_MAX)) : VALUE_FALSE;
  for (size_t i = 0; i < COUNT_OF(buffering_names); i++) {
    if (argv[1] == intern_c(vm, buffering_names[i])) {
      input_side(port)->buffering = port->buffering = (Buffering)i;
      port_set_property(vm, argv[0], intern_c(vm, "%buffer-size"), size);
      return VALUE_UNSPECIFIED;
    }
  }
  raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[1]), "expected none, line or block, got");
}

BUILTIN(flush_all_ports, "flush-all-ports", 0, 0, "", "Sends on all buffered output.") {
  if (!ports_flush(vm))
    raise_error(vm, ERROR_FILE, VALUE_NULL, "some output could not be written");
  return VALUE_UNSPECIFIED;
}

// What a port is.

BUILTIN(is_port_closed, "port-closed?", 1, 1, "port", "Whether the port has been closed.") {
  return make_boolean(!(any_port(vm, argv)->flags & PORT_OPEN));
}

BUILTIN(is_terminal, "isatty?", 1, 1, "port", "Whether the port is a terminal.") {
  return make_boolean(port_is_terminal(any_port(vm, argv)));
}

BUILTIN(port_property, "%port-property", 2, 2, "port key", "What was set for the symbol, or #f.") {
  any_port(vm, argv);
  return port_property(argv[0], symbol_argument(vm, argv, 1), VALUE_FALSE);
}

BUILTIN(set_port_property, "%set-port-property!", 3, 3, "port key value",
        "Keeps a value with the port, under a symbol.") {
  any_port(vm, argv);
  port_set_property(vm, argv[0], symbol_argument(vm, argv, 1), argv[2]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(port_filename, "port-filename", 1, 1, "port", "The path that it was opened by, or #f.") {
  const Port *port = any_port(vm, argv);
  Value name = port_property(argv[0], intern_c(vm, "%filename"), VALUE_UNBOUND);
  if (name != VALUE_UNBOUND)
    return name;
  return port->path && !port->custom ? string_from_c(vm, port->path) : VALUE_FALSE;
}

BUILTIN(set_port_filename, "set-port-filename!", 2, 2, "port name",
        "Changes what port-filename and errors call the port.") {
  Port *port = any_port(vm, argv);
  if (is_string(argv[1]))
    port_rename(port, path_argument(vm, argv, 1));
  port_set_property(vm, argv[0], intern_c(vm, "%filename"), argv[1]);
  return VALUE_UNSPECIFIED;
}

// Encodings.

BUILTIN(port_encoding, "port-encoding", 1, 1, "port", "The name of its encoding.") {
  return port_encoding(vm, any_port(vm, argv));
}

BUILTIN(set_port_encoding, "set-port-encoding!", 2, 2, "port encoding",
        "Sets how text becomes bytes from here on, by a name that iconv knows.") {
  port_set_encoding(vm, any_port(vm, argv), argv[1]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(port_conversion, "%ports:port-conversion-strategy", 1, 1, "port",
        "What becomes of text that its encoding lacks: substitute, escape or error.") {
  return port_conversion(vm, any_port(vm, argv));
}

BUILTIN(set_port_conversion, "%ports:set-port-conversion-strategy!", 2, 2, "port strategy",
        "Sets what becomes of text that its encoding lacks.") {
  port_set_conversion(vm, any_port(vm, argv), argv[1]);
  return VALUE_UNSPECIFIED;
}

// Lines and columns. Those of a port that goes both ways are of its input.

static Port *counted_port(Vm *vm, const Value *argv) {
  Port *port = input_side(any_port(vm, argv));
  if (port->flags & PORT_OUTPUT)
    port_output_column(port);
  return port;
}

BUILTIN(port_line, "port-line", 1, 1, "port", "How many lines have passed.") {
  return make_fixnum((int64_t)counted_port(vm, argv)->line - 1);
}

BUILTIN(port_column, "port-column", 1, 1, "port", "How many columns of this line have passed.") {
  const Port *port = counted_port(vm, argv);
  return make_fixnum((int64_t)(port->flags & PORT_INPUT ? port->column - 1 : port->counted_column));
}

BUILTIN(set_port_line, "set-port-line!", 2, 2, "port line", "Sets what port-line gives.") {
  Port *port = counted_port(vm, argv);
  port->line = (uint64_t)range_argument(vm, argv, 1, -1, FIXNUM_MAX - 1) + 1;
  return VALUE_UNSPECIFIED;
}

BUILTIN(set_port_column, "set-port-column!", 2, 2, "port column", "Sets what port-column gives.") {
  Port *port = counted_port(vm, argv);
  port->counted_column = (size_t)range_argument(vm, argv, 1, 0, INT32_MAX);
  port->column = port->counted_column + 1;
  return VALUE_UNSPECIFIED;
}

// Positions.

BUILTIN(seek, "seek", 3, 3, "port-or-descriptor offset whence",
        "Moves by bytes from SEEK_SET, SEEK_CUR or SEEK_END, and gives the new position.") {
  int64_t offset = range_argument(vm, argv, 1, -FIXNUM_MAX / 2, FIXNUM_MAX / 2);
  int whence = (int)range_argument(vm, argv, 2, SEEK_SET, SEEK_END);
  if (is_fixnum(argv[0])) {
    off_t position = lseek((int)range_argument(vm, argv, 0, 0, INT32_MAX), offset, whence);
    if (position < 0)
      raise_file_error(vm, "seek in", "a file descriptor", errno);
    return make_fixnum(position);
  }
  Port *port = any_port(vm, argv);
  if (!(port->flags & PORT_OPEN))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[0]), "the port is closed:");
  if (port->custom) {
    port->custom->is_driven = false; // The driver does all of a seek itself.
    custom_request(vm, argv[0], "seek");
  }
  return make_fixnum(port_seek(vm, port, offset, whence));
}

BUILTIN(truncate_file, "truncate-file", 1, 2, "file [length]",
        "Cuts a path, port or descriptor to a length in bytes, by default its position.") {
  if (is_fixnum(argv[0])) {
    int descriptor = descriptor_argument(vm, argv, 0);
    off_t length = argc > 1 ? (off_t)count_argument(vm, argv, 1) : lseek(descriptor, 0, SEEK_CUR);
    return check_call(vm, ftruncate(descriptor, length), "truncate", descriptor_name(argv[0]));
  }
  if (is_string(argv[0])) {
    if (argc == 1)
      raise_error(vm, ERROR_GENERAL, LIST(vm, argv[0]), "a length is needed with the path");
    const char *path = path_argument(vm, argv, 0);
    return check_call(vm, truncate(path, (off_t)count_argument(vm, argv, 1)), "truncate", path);
  }
  if (is_port_with(argv[0], PORT_CUSTOM))
    raise_wrong_type(vm, 0, argv[0], "a port that can be truncated");
  Port *port = port_argument(vm, argc, argv, 0, PORT_OUTPUT);
  port_truncate(vm, port,
                argc > 1 ? (int64_t)count_argument(vm, argv, 1) : port_seek(vm, port, 0, SEEK_CUR));
  return VALUE_UNSPECIFIED;
}

// Reading.

BUILTIN(read_to_line_feed, "%rdelim:read-line", 0, 1, "[port]", "Takes a line, and drops its LF.") {
  return port_read_line(vm, port_argument(vm, argc, argv, 0, PORT_INPUT), ENDINGS_LF);
}

BUILTIN(read_before, "%read-before", 3, 3, "delimiters count port",
        "Takes at most that many characters, and none of the delimiters.") {
  string_argument(vm, argv, 0);
  size_t count = count_argument(vm, argv, 1);
  return port_read_delimited(vm, port_argument(vm, argc, argv, 2, PORT_INPUT), count, argv[0]);
}

BUILTIN(take_buffered, "%take-buffered", 2, 2, "port count",
        "Takes at most that many of the bytes that the port has read ahead.") {
  Port *port = port_argument(vm, argc, argv, 0, PORT_INPUT);
  size_t count = count_argument(vm, argv, 1);
  count = count < port->end - port->start ? count : port->end - port->start;
  Value bytes = bytevector_from_bytes(vm, port->buffer + port->start, count);
  port->start += count;
  return bytes;
}

BUILTIN(unread_char, "unread-char", 1, 2, "char [port]", "Makes it the next character read.") {
  uint32_t code_point = char_argument(vm, argv, 0);
  port_unread_char(vm, port_argument(vm, argc, argv, 1, PORT_INPUT), code_point);
  return argv[0];
}

// The optional start and count at argv[2] and argv[3], within the bytevector at argv[1].
static Span counted_span(Vm *vm, size_t argc, const Value *argv) {
  int64_t length = (int64_t)header_length(bytevector_argument(vm, argv, 1)->header);
  int64_t start = argc > 2 ? range_argument(vm, argv, 2, 0, length) : 0;
  int64_t count = argc > 3 ? range_argument(vm, argv, 3, 0, length - start) : length - start;
  return (Span){(size_t)start, (size_t)count};
}

BUILTIN(unget_bytevector, "%ports:unget-bytevector", 2, 4, "port bytevector [start [count]]",
        "Makes them the next bytes read.") {
  Port *port = port_argument(vm, argc, argv, 0, PORT_INPUT);
  Span span = counted_span(vm, argc, argv);
  port_unread(vm, port, as_bytevector(argv[1])->bytes + span.start, span.count);
  return VALUE_UNSPECIFIED;
}

// Writing.

BUILTIN(put_bytevector, "%ports:put-bytevector", 2, 4, "port bytevector [start [count]]",
        "Writes the bytes.") {
  Span span = counted_span(vm, argc, argv);
  Port *port = port_argument(vm, argc, argv, 0, PORT_OUTPUT);
  port_write_bytes(vm, port, as_bytevector(argv[1])->bytes + span.start, span.count);
  return VALUE_UNSPECIFIED;
}

BUILTIN(is_circular, "%circular?", 1, 1, "object", "Whether `write` would label a cycle in it.") {
  return make_boolean(has_cycle(vm, argv[0]));
}
