// The level that a session opens at a stop; see hooks/debug/stops.h. To leave it is to let the
// program go on.
#pragma once

#include "repl/session/session.h"

// Makes breakpoints and Ctrl-C open levels in the process's own session.
void stops_enable(Vm *vm);

// Lets a guest session stop the program. It raises a file error if there is such a guest already.
void admit_guest(Vm *vm, Session *guest);

// Takes out all that the guest has set. It must have no level open.
void dismiss_guest(Vm *vm, Session *guest);

// The line for a built-in that a level's cause names and that has no frame, if there is one.
void show_level_builtin(Vm *vm, Port *port, const Level *level, size_t columns);
