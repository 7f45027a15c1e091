#include "vm/io/outlet.h"

#include "vm/base/reserved.h"

#include <fcntl.h>

Value open_outlet_port(Vm *vm, Outlet *outlet, Buffering buffering) {
  Value value = open_file_port(vm, "/dev/null", O_WRONLY, 0, PORT_TEXTUAL);
  Port *port = as_port(value);
  port->descriptor = reserve_descriptor(port->descriptor);
  port->outlet = outlet;
  port->buffering = buffering;
  port->may_block = false;
  return value;
}

void close_outlet_port(Vm *vm, Port *port) {
  port_discard_output(port);
  port_close(vm, port);
  port->outlet = NULL;
}
