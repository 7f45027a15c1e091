// Ports whose text goes to a function in C, as to a client in another process.
#pragma once

#include "vm/io/terminal.h"

typedef struct Outlet {
  // Takes all of the bytes. It must not raise, collect or write to a port.
  void (*put)(Vm *vm, struct Outlet *self, const char *bytes, size_t length);
  TerminalSize size; // Of the terminal that the text is for, if it is for one.
} Outlet;

// A textual output port that borrows the outlet. Raises a file error.
Value open_outlet_port(Vm *vm, Outlet *outlet, Buffering buffering);

// Closes it, and drops what is yet to be flushed. It never raises.
void close_outlet_port(Vm *vm, Port *port);
