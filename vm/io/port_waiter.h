// Waiting for a port's descriptor. Once a program has installed Guile's suspendable ports, a port
// that is set not to block calls the program's own waiter instead, which may suspend its caller.
#pragma once

#include "vm/io/port.h"

// Whether await_port() would call a waiter.
bool port_has_waiter(Vm *vm, const Port *port);

// As await_descriptor(), and so the built-in may be called again.
void await_port(Vm *vm, const Port *port, short events);
