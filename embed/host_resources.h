// What VMs borrow from their host's thread and process: an alternate signal stack, and GMP's
// allocation functions. Each is taken only if the host has none of its own.
#pragma once

#include <stdbool.h>

// For each VM, on its thread. Returns false, with errno set and nothing taken, if the system
// refuses.
bool host_resources_acquire(void);

// The last VM to need a thing gives it back, unless the host has replaced it meanwhile.
void host_resources_release(void);
