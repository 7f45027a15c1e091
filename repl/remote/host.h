// Serving the clients that attach to this process; see message.h.
#pragma once

#include "vm/api/run.h"

// Answers the doorbell from now on, which the caller has opened.
void host_start(Vm *vm);

// Takes the socket of a client that has started this process, and serves that until it says that
// the program may begin. If it leaves first, the outcome is an exit.
Outcome host_await_parent(Vm *vm, int socket);

// Ends every service, as the program ends. It waits only briefly for clients to read.
void host_stop(Vm *vm);
