// The C stack, on which the expander and the compiler recur.
#pragma once

#include <stddef.h>

// The bytes by which the calling thread's stack may grow past `local`, an address in it. If the
// system cannot tell, as on a stack that a host made for itself, it is SIZE_MAX.
size_t c_stack_room(const void *local);
