// Asking the system which of the waiting threads can go on.
#include "vm/exec/thread/scheduler.h"

#include "vm/base/clock.h"
#include "vm/exec/process/wait.h"

#define FOR_EACH_REQUEST(request, wait)                                                            \
  for (const struct pollfd *request = (const void *)as_bytevector((wait)->descriptors)->bytes,     \
                           *end_ = request + object_length((wait)->descriptors) / sizeof *request; \
       request < end_; request++)                                                                  \
    if (request->fd >= 0)

// The system takes no more requests than a process may have descriptors, so threads share them.
static struct pollfd *shared_request(Scheduler *scheduler, int descriptor) {
  while (scheduler->request_of.count <= (size_t)descriptor)
    ARRAY_PUSH(scheduler->request_of, 0);
  uint32_t *index = &scheduler->request_of.items[descriptor];
  if (*index >= scheduler->requests.count || scheduler->requests.items[*index].fd != descriptor) {
    *index = (uint32_t)scheduler->requests.count;
    ARRAY_PUSH(scheduler->requests, (struct pollfd){.fd = descriptor});
  }
  return &scheduler->requests.items[*index];
}

static void gather_requests(Scheduler *scheduler) {
  scheduler->requests.count = 0;
  for (Value wait = as_queue(scheduler->polling)->first; wait != VALUE_FALSE;
       wait = as_wait(wait)->next) {
    FOR_EACH_REQUEST(request, as_wait(wait)) {
      struct pollfd *shared = shared_request(scheduler, request->fd);
      shared->events = (short)(shared->events | request->events);
    }
  }
}

static bool has_event(Scheduler *scheduler, const ThreadWait *wait) {
  FOR_EACH_REQUEST(request, wait) {
    if (shared_request(scheduler, request->fd)->revents &
        (request->events | POLLERR | POLLHUP | POLLNVAL))
      return true;
  }
  return false;
}

void end_due_waits(Vm *vm, bool may_block) {
  Scheduler *scheduler = vm->scheduler;
  gather_requests(scheduler);
  int ready = 0;
  if (may_block)
    ready = poll_until(vm, scheduler->requests.items, scheduler->requests.count,
                       earliest_deadline(scheduler));
  else if (scheduler->requests.count > 0)
    ready = poll(scheduler->requests.items, scheduler->requests.count, 0);

  for (Value wait = as_queue(scheduler->polling)->first, next; ready > 0 && wait != VALUE_FALSE;
       wait = next) {
    next = as_wait(wait)->next;
    if (has_event(scheduler, as_wait(wait)))
      wait_end(vm, wait, ENDED_BY_EVENT);
  }
  uint64_t now = scheduler->timer_count > 0 ? clock_nanoseconds(CLOCK_MONOTONIC) : 0;
  while (earliest_deadline(scheduler) <= now)
    wait_end(vm, as_vector(scheduler->timers)->items[0], ENDED_BY_DEADLINE);
}
