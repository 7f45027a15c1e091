// Waiting for the world outside: a descriptor, a time or a child process.
//
// A program may be stuck in a wait for good, so these keep its recording up to date; the caller
// does the same for its trace, with ports_flush_urgent(). They let visits in (see visit.h).
#pragma once

#include "vm/object/state.h"

#include <poll.h>

#define NO_DEADLINE UINT64_MAX

// Waits for built-ins, during which the other threads run.
//
// If there are other threads, these *park* the running one: they unwind the C stack, as an error
// does, and when the wait is over the built-in is called again with the same arguments. So it must
// do nothing before the wait that may be done only once. One that has to, as after starting a
// process, goes on with call_instead() in a second built-in that only waits. Ctrl-C ends the
// evaluation.

// A time on CLOCK_MONOTONIC. A built-in that is called again after parking gets the same time as
// before, so it must ask before it first tests whether it has to wait.
uint64_t deadline_after(Vm *vm, uint64_t nanoseconds);

// As poll(): gives how many of the requests have events, or 0 at the deadline, or -1 with errno
// set. EINTR means only that the thread has asyncs to run, such as a signal's handler; it runs them
// once the built-in has returned. With no requests, this is a sleep.
int wait_for_events(Vm *vm, struct pollfd *requests, size_t count, uint64_t deadline);

// Returns once the descriptor is ready for POLLIN or POLLOUT, or has failed. If asyncs come
// meanwhile, the thread runs them, and then calls the built-in again.
void await_descriptor(Vm *vm, int descriptor, short events);

// Makes a system call whose wait no descriptor stands for, such as waitpid() or flock(). Unless it
// `may_wait`, it gives -1 and EAGAIN instead of waiting; a parked thread asks so every few
// milliseconds. The result and errno are those of the call, which no signal cuts short.
typedef int WaitingCall(void *context, bool may_wait);
int await_system_call(Vm *vm, WaitingCall *call, void *context);

// That answer to EINTR, for a built-in that is not to return early.
_Noreturn void run_asyncs_and_call_again(Vm *vm);

// The same if the thread has asyncs to run, for after a system call that a signal has ended.
void allow_asyncs(Vm *vm);

// Whether the built-in could be left now, and called again later.
bool wait_can_unwind(const Vm *vm);

// Whether the waits above would park.
bool wait_would_park(const Vm *vm);

// Waits that stop every thread, for C code that cannot start again. They raise only if a visit
// does. The first two return early at Ctrl-C, and leave it to check_interrupt().

// Call it before each read(), with POLLIN, or write(), with POLLOUT, of a descriptor that may
// block. `was_refused` says that the last try gave EAGAIN. It may return before the descriptor is
// ready.
void wait_for_descriptor(Vm *vm, int descriptor, short events, bool was_refused);

// As poll(). It gives 0 at the deadline, and also when a visit is due, which it does not make.
int poll_until(Vm *vm, struct pollfd *requests, size_t count, uint64_t deadline);
