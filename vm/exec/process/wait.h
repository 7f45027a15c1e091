// Waiting for the world outside: a descriptor, a time or a child process.
//
// A program may be stuck in a wait for good, so these keep its recording up to date; the caller
// does the same for its trace, with ports_flush_urgent(). They let visits in (see visit.h), and
// raise only if one does. The first two return early at Ctrl-C, and leave it to check_interrupt().
#pragma once

#include "vm/object/state.h"

#include <sys/types.h>
#include <time.h>

// Call it before each read(), with POLLIN, or write(), with POLLOUT, of a descriptor that may
// block. `was_refused` says that the last try gave EAGAIN. It may return before the descriptor is
// ready.
void wait_for_descriptor(Vm *vm, int descriptor, short events, bool was_refused);

// `deadline` is on CLOCK_MONOTONIC, so a profiler's signals neither shorten nor stretch the wait.
void wait_until(Vm *vm, struct timespec deadline);

// As waitpid(), but it returns an errno value, or 0. It ends early, with EINTR, only if the
// program is halting.
int wait_for_child(Vm *vm, pid_t child, int *status);
