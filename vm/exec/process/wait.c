// The waits, and the notices that the sample listener gets of them. Each signal ends the system
// call, so that the listener can drain its ticks while the wait goes on.
#include "vm/exec/process/wait.h"

#include "vm/base/timer.h"
#include "vm/exec/builtin.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/sample.h"
#include "vm/exec/thread/scheduler.h"

#include <errno.h>

enum {
  LONG_WAIT_NANOSECONDS = 125 * 1000 * 1000, // A wait this long is worth a notice of its own.
  RETRY_NANOSECONDS = 5 * 1000 * 1000,
  FOREVER = -1, // As a timeout of poll().
};

static bool is_interrupted(const Vm *vm) {
  return vm->run && vm->requests & REQUEST_INTERRUPT;
}

static bool must_stop_waiting(const Vm *vm) {
  return is_interrupted(vm) || visit_is_due(vm);
}

// Unlike a read or a write, a poll is never restarted after a signal. Signals are held from the
// test to the wait, so that none is left waiting for the next event.
static int poll_once(Vm *vm, struct pollfd *requests, size_t count, uint64_t nanoseconds) {
  const struct timespec timeout = as_timespec(nanoseconds);
  sigset_t all, usual;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);
  int ready = must_stop_waiting(vm)
                  ? 0
                  : ppoll(requests, count, nanoseconds == NO_DEADLINE ? NULL : &timeout, &usual);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  errno = error;
  return ready < 0 && error == EINTR ? 0 : ready;
}

int poll_until(Vm *vm, struct pollfd *requests, size_t count, uint64_t deadline) {
  uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  const bool is_surely_long = count == 0 && deadline > now + LONG_WAIT_NANOSECONDS;
  const uint64_t long_after = is_surely_long ? now : now + LONG_WAIT_NANOSECONDS;
  int ready = count > 0 ? poll(requests, count, 0) : 0;
  if (ready < 0 && errno == EINTR)
    ready = 0;
  if (count == 0 && now >= deadline) // A sleep counts even if it was over before it could begin.
    sample_note_wait(vm, WAIT_BRIEF);
  while (ready == 0 && now < deadline && !must_stop_waiting(vm) && !vm->is_halting) {
    uint64_t until = now < long_after && long_after < deadline ? long_after : deadline;
    sample_note_wait(vm, now < long_after ? WAIT_BRIEF : WAIT_LONG);
    ready = poll_once(vm, requests, count, until == NO_DEADLINE ? until : until - now);
    now = clock_nanoseconds(CLOCK_MONOTONIC);
  }
  const int error = errno;
  sample_note_wait(vm, WAIT_OVER);
  errno = error;
  return ready;
}

void wait_for_descriptor(Vm *vm, int descriptor, short events, bool was_refused) {
  struct pollfd request = {.fd = descriptor, .events = events};
  do {
    visit_in_builtin(vm);
    if (sample_listens_for_waits(vm))
      poll_until(vm, &request, 1, NO_DEADLINE);
    else if (was_refused && !must_stop_waiting(vm))
      poll(&request, 1, FOREVER);
  } while (visit_is_due(vm));
}

// Waits that park.

uint64_t deadline_after(Vm *vm, uint64_t nanoseconds) {
  Scheduler *scheduler = vm->scheduler;
  if (scheduler && scheduler->kept_for && scheduler->kept_for == vm->callee) {
    scheduler->kept_for = NULL;
    return scheduler->kept_deadline;
  }
  const uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  return nanoseconds < FIXNUM_MAX - now ? now + nanoseconds : FIXNUM_MAX;
}

static bool can_call_again(const Vm *vm) {
  return vm->callee && vm->callee->builtin && is_procedure(vm->procedure) &&
         procedure_code(vm->procedure) == vm->callee;
}

bool wait_can_unwind(const Vm *vm) {
  return thread_can_step_aside(vm) && can_call_again(vm);
}

bool wait_would_park(const Vm *vm) {
  return threads_can_run_meanwhile(vm) && can_call_again(vm);
}

static _Noreturn void park(Vm *vm, const struct pollfd *requests, size_t count, uint64_t deadline) {
  ThreadWait *wait = make_wait(vm, STEP_CALL_UNPROBED);
  wait->is_interruptible = VALUE_TRUE;
  if (count > 0)
    wait->descriptors =
        bytevector_from_bytes(vm, (const uint8_t *)requests, count * sizeof *requests);
  thread_suspend(vm, wait, count > 0 ? vm->scheduler->polling : vm->scheduler->sleeping, deadline);
}

int wait_for_events(Vm *vm, struct pollfd *requests, size_t count, uint64_t deadline) {
  for (;;) {
    const bool has_asyncs = thread_has_due_asyncs(vm) && can_call_again(vm);
    const bool parks = wait_would_park(vm);
    int ready = poll_until(vm, requests, count, has_asyncs || parks ? 0 : deadline);
    if (ready != 0 || clock_nanoseconds(CLOCK_MONOTONIC) >= deadline)
      return ready;
    if (has_asyncs) {
      errno = EINTR;
      return -1;
    }
    if (parks)
      park(vm, requests, count, deadline);
    check_interrupt(vm);
    if (vm->is_halting)
      return 0;
  }
}

void run_asyncs_and_call_again(Vm *vm) {
  thread_run_asyncs(vm, STEP_CALL_UNPROBED);
}

void allow_asyncs(Vm *vm) {
  if (thread_has_due_asyncs(vm) && can_call_again(vm))
    run_asyncs_and_call_again(vm);
}

void await_descriptor(Vm *vm, int descriptor, short events) {
  struct pollfd request = {.fd = descriptor, .events = events};
  if (wait_for_events(vm, &request, 1, NO_DEADLINE) < 0 && errno == EINTR)
    run_asyncs_and_call_again(vm);
}

int await_system_call(Vm *vm, WaitingCall *call, void *context) {
  for (;;) {
    int result = call(context, false);
    if (result >= 0 || errno != EAGAIN)
      return result;
    allow_asyncs(vm);
    if (wait_would_park(vm))
      park(vm, NULL, 0, clock_nanoseconds(CLOCK_MONOTONIC) + RETRY_NANOSECONDS);
    int error = EINTR;
    if (!must_stop_waiting(vm)) {
      sample_note_wait(vm, WAIT_LONG);
      result = call(context, true);
      error = errno;
      sample_note_wait(vm, WAIT_OVER);
    }
    errno = error;
    if (result >= 0 || error != EINTR || (vm->is_halting && !is_interrupted(vm)))
      return result;
    check_interrupt(vm);
  }
}
