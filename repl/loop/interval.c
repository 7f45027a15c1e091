#include "repl/loop/interval.h"

#include "repl/session/diagnostic.h"
#include "vm/api/values.h"
#include "vm/base/clock.h"

typedef struct Interval {
  Session *session;   // Null while there is none.
  const Watch *watch; // Null if it failed to begin.
  Value state;        // Its plan, and then what its beginning gave. A root while there is one.
  uint64_t nanoseconds;
  uint64_t deadline; // Or 0, until it has begun.
} Interval;

static Interval *interval_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Interval), NULL};
  return vm_extension(vm, &class);
}

Outcome interval_plan(Vm *vm, const Watch *watch, const Invocation *invocation) {
  Session *session = session_of(vm);
  if (!is_stop(session->level))
    raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL,
                   "#:for needs a program that is paused or stopped; give an expression instead");
  Interval *interval = interval_of(vm);
  ASSERT(!interval->session);
  *interval = (Interval){session, watch, watch->plan(vm, invocation),
                         .nanoseconds = (uint64_t)invocation->remote.nanoseconds};
  heap_add_root(vm, &interval->state);
  session_leave_level(vm);
  return command_done();
}

bool interval_is_planned(Vm *vm) {
  return interval_of(vm)->session && !interval_of(vm)->deadline;
}

// Returns false if it has failed, and has said why.
static bool try_in_session(Vm *vm, Value (*body)(Vm *vm, void *context), Interval *interval) {
  Session *outer = session_switch(vm, interval->session);
  Outcome outcome = vm_protect(vm, body, interval);
  if (outcome.kind == OUTCOME_RAISED)
    report_failure(vm, &outcome, false);
  session_switch(vm, outer);
  return outcome.kind == OUTCOME_RETURNED;
}

static Value begin_watch(Vm *vm, void *context) {
  Interval *interval = context;
  interval->state = interval->watch->begin(vm, interval->state);
  return VALUE_UNSPECIFIED;
}

void interval_begin(Vm *vm) {
  Interval *interval = interval_of(vm);
  if (!interval_is_planned(vm))
    return;
  if (!try_in_session(vm, begin_watch, interval))
    interval->watch = NULL;
  interval->deadline =
      clock_nanoseconds(CLOCK_MONOTONIC) + (interval->watch ? interval->nanoseconds : 0);
  doorbell_ring_at(vm, interval->deadline);
}

Session *interval_expired(Vm *vm) {
  const Interval *interval = interval_of(vm);
  if (!interval->deadline)
    return NULL;
  if (clock_nanoseconds(CLOCK_MONOTONIC) >= interval->deadline)
    return interval->session;
  doorbell_ring_at(vm, interval->deadline);
  return NULL;
}

static Value end_watch(Vm *vm, void *context) {
  const Interval *ended = context;
  ended->watch->end(vm, ended->state);
  return VALUE_UNSPECIFIED;
}

// A visit may come as it reports, and must find no interval.
void interval_end(Vm *vm, const Session *session) {
  Interval *interval = interval_of(vm);
  if (!interval->session || (session && session != interval->session))
    return;
  Interval ended = *interval;
  heap_remove_root(vm, &interval->state);
  *interval = (Interval){0};
  if (ended.deadline && ended.watch)
    try_in_session(vm, end_watch, &ended);
}
