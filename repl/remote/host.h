// Serving the clients that attach to this process; see message.h.
#pragma once

#include "vm/api/run.h"

// Answers the doorbell from now on, which the caller has opened.
void host_start(Vm *vm);

// Ends every service, as the program ends. It waits only briefly for clients to read.
void host_stop(Vm *vm);
