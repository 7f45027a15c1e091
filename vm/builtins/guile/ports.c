// The port procedures that Guile adds to R7RS. Those that call procedures are in guile/ports.scm.
#include "vm/builtins/data/sequence.h"
#include "vm/io/print.h"
#include "vm/io/print_labels.h"

static Port *any_port(Vm *vm, const Value *argv) {
  return as_port(checked_argument(vm, argv, 0, is_port, "a port"));
}

BUILTIN(setvbuf, "setvbuf", 2, 3, "port mode [size]",
        "Sets when output is sent on: the mode is none, line or block.") {
  static const char *const modes[] = {
      [BUFFER_BLOCKS] = "block", [BUFFER_LINES] = "line", [BUFFER_NOTHING] = "none"};
  Port *port = any_port(vm, argv);
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    if (argv[1] == intern_c(vm, modes[i])) {
      port->buffering = (Buffering)i;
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

BUILTIN(is_port_closed, "port-closed?", 1, 1, "port", "Whether the port has been closed.") {
  return make_boolean(!(any_port(vm, argv)->flags & PORT_OPEN));
}

BUILTIN(is_terminal, "isatty?", 1, 1, "port", "Whether the port is a terminal.") {
  return make_boolean(port_is_terminal(any_port(vm, argv)));
}

BUILTIN(port_filename, "port-filename", 1, 1, "port", "The path that it was opened by, or #f.") {
  const Port *port = any_port(vm, argv);
  bool is_standard = is_port_with(argv[0], PORT_TEXTUAL | PORT_BINARY);
  return port->descriptor == NO_DESCRIPTOR || is_standard ? VALUE_FALSE
                                                          : string_from_c(vm, port->name);
}

BUILTIN(port_line, "port-line", 1, 1, "input-port", "How many lines have been read.") {
  return make_fixnum((int64_t)port_argument(vm, argc, argv, 0, PORT_INPUT)->line - 1);
}

BUILTIN(port_column, "port-column", 1, 1, "port", "How many characters of this line have passed.") {
  Port *port = any_port(vm, argv);
  return make_fixnum(
      (int64_t)(port->flags & PORT_INPUT ? port->column - 1 : port_output_column(port)));
}

BUILTIN(read_to_line_feed, "%rdelim:read-line", 0, 1, "[port]", "Takes a line, and drops its LF.") {
  return port_read_line(vm, port_argument(vm, argc, argv, 0, PORT_INPUT | PORT_TEXTUAL),
                        ENDINGS_LF);
}

BUILTIN(unread_char, "unread-char", 1, 2, "char [port]", "Makes it the next character read.") {
  uint32_t code_point = char_argument(vm, argv, 0);
  port_unread_char(vm, port_argument(vm, argc, argv, 1, PORT_INPUT | PORT_TEXTUAL), code_point);
  return argv[0];
}

BUILTIN(is_circular, "%circular?", 1, 1, "object", "Whether `write` would label a cycle in it.") {
  return make_boolean(has_cycle(vm, argv[0]));
}
