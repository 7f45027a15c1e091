// The waits, and the notices that the sample listener gets of them. Each signal ends the system
// call, so that the listener can drain its ticks while the wait goes on.
#include "vm/exec/process/wait.h"

#include "vm/base/clock.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/sample.h"

#include <errno.h>
#include <poll.h>
#include <sys/wait.h>

enum {
  LONG_WAIT_MILLISECONDS = 125, // A wait that has lasted this long is worth a notice of its own.
  MILLISECONDS_PER_SECOND = 1000,
  NANOSECONDS_PER_MILLISECOND = 1000000,
  FOREVER = -1, // As a timeout of poll().
};

static bool is_interrupted(const Vm *vm) {
  return vm->run && vm->requests & REQUEST_INTERRUPT;
}

static bool must_stop_waiting(const Vm *vm) {
  return is_interrupted(vm) || visit_is_due(vm);
}

static void allow_visit(Vm *vm) {
  if (visit_is_due(vm))
    sample_note_wait(vm, WAIT_OVER);
  visit_in_builtin(vm);
}

static int64_t milliseconds_now(void) {
  return (int64_t)(clock_nanoseconds(CLOCK_MONOTONIC) / NANOSECONDS_PER_MILLISECOND);
}

// Unlike a read or a write, a poll is never restarted after a signal.
static void poll_with_notices(Vm *vm, struct pollfd *request) {
  int64_t long_after = milliseconds_now() + LONG_WAIT_MILLISECONDS;
  int ready = poll(request, 1, 0);
  while ((ready == 0 || (ready < 0 && errno == EINTR)) && !must_stop_waiting(vm) &&
         !vm->is_halting) {
    int64_t left = long_after - milliseconds_now();
    sample_note_wait(vm, left > 0 ? WAIT_BRIEF : WAIT_LONG);
    ready = poll(request, 1, left > 0 ? (int)left : FOREVER);
  }
  sample_note_wait(vm, WAIT_OVER);
}

void wait_for_descriptor(Vm *vm, int descriptor, short events, bool was_refused) {
  struct pollfd request = {.fd = descriptor, .events = events};
  do {
    visit_in_builtin(vm);
    if (sample_listens_for_waits(vm))
      poll_with_notices(vm, &request);
    else if (was_refused && !must_stop_waiting(vm))
      poll(&request, 1, FOREVER);
  } while (visit_is_due(vm));
}

void wait_until(Vm *vm, struct timespec deadline) {
  int64_t end =
      deadline.tv_sec * MILLISECONDS_PER_SECOND + deadline.tv_nsec / NANOSECONDS_PER_MILLISECOND;
  bool is_long = end >= milliseconds_now() + LONG_WAIT_MILLISECONDS;
  do {
    allow_visit(vm);
    sample_note_wait(vm, is_long ? WAIT_LONG : WAIT_BRIEF);
  } while (!is_interrupted(vm) &&
           clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR);
  sample_note_wait(vm, WAIT_OVER);
}

int wait_for_child(Vm *vm, pid_t child, int *status) {
  int error;
  do {
    allow_visit(vm);
    sample_note_wait(vm, WAIT_LONG);
    error = waitpid(child, status, 0) < 0 ? errno : 0;
  } while (error == EINTR && !vm->is_halting);
  sample_note_wait(vm, WAIT_OVER);
  return error;
}
