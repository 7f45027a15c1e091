// Starting the program of a `launch` request.
#pragma once

#include "repl/dap/protocol.h"

#include <sys/types.h>

// The caller closes its descriptors, and waits for the process.
typedef struct Launched {
  pid_t pid;  // It leads a session of its own, and so has no terminal.
  int socket; // For client_adopt().
  int output; // Pipes from its standard output
  int errors; // and its standard error.
} Launched;

// The program is another Sonde, which waits for the debugger before it runs anything. It has none
// of this process's streams. Raises an error if it cannot be started.
Launched launch_program(Vm *vm, const json_t *arguments);
