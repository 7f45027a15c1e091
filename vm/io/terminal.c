// A terminal is asked for its size each time, since that may change.
#include "vm/io/terminal.h"

#include "vm/io/outlet.h"

#include <sys/ioctl.h>

TerminalSize terminal_size(const Port *port) {
  if (port->outlet)
    return port->outlet->size;
  struct winsize size;
  if (ioctl(port->descriptor, TIOCGWINSZ, &size) != 0)
    return (TerminalSize){0, 0};
  return (TerminalSize){size.ws_row, size.ws_col};
}

void fresh_line(Vm *vm, Port *port) {
  if (!port_at_line_start(port))
    port_write_c(vm, port, "\n");
}
