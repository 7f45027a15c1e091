// Suspending one thread and resuming another.
#include "vm/exec/thread/scheduler.h"

#include "vm/exec/builtin.h"
#include "vm/exec/continuation.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/process/wait.h"
#include "vm/exec/sample.h"

// What a thread was in the middle of, besides its frames.

typedef struct Resumption {
  InternalHeader header;
  Value step;
  Value call;   // A list of vm->procedure and its arguments, for the steps that call; or #f.
  Value result; // vm->result.
} Resumption;

static const InternalKind resumption_kind = {"Resumption"};

static bool step_calls(Step step) {
  return step == STEP_CALL || step == STEP_CALL_UNPROBED;
}

static Value make_resumption(Vm *vm, Step step) {
  Value call = step_calls(step)
                   ? cons(vm, vm->procedure, make_list(vm, vm->argument_count, vm->arguments))
                   : VALUE_FALSE;
  Resumption *resumption = allocate_internal(vm, &resumption_kind, FIELD_COUNT(Resumption));
  *resumption = (Resumption){resumption->header, make_fixnum(step), call,
                             step_calls(step) ? VALUE_FALSE : vm->result};
  return tag_object(resumption);
}

Value pending_call(const ThreadWait *wait) {
  return ((const Resumption *)as_object(wait->resumption))->call;
}

static Step take_resumption(Vm *vm, Value value) {
  const Resumption *resumption = as_object(value);
  forget_call(vm);
  vm->result = resumption->result;
  if (resumption->call != VALUE_FALSE) {
    vm->procedure = car(resumption->call);
    for (Value rest = cdr(resumption->call); is_pair(rest); rest = cdr(rest))
      vm->arguments[vm->argument_count++] = car(rest);
  }
  return (Step)fixnum_value(resumption->step);
}

void thread_interject(Vm *vm, Value call, Step step) {
  Value arguments[] = {call, make_resumption(vm, step)};
  call_instead(vm, system_value(vm, "%interject"), COUNT_OF(arguments), arguments);
}

void thread_run_asyncs(Vm *vm, Step step) {
  thread_interject(vm, LIST(vm, system_value(vm, "%run-asyncs")), step);
}

static bool is_resumption(Value value) {
  return is_internal(value, &resumption_kind);
}

CONTROL_BUILTIN(resume, "%resume", 1, 1, "resumption",
                "Goes on with what the newest frame was doing when `%interject` was called.") {
  Value resumption = checked_argument(vm, argv, 0, is_resumption, "a resumption");
  run_continue(vm, take_resumption(vm, resumption));
}

// Suspending.

ThreadWait *make_wait(Vm *vm, Step step) {
  ThreadWait wait = {
      .thread = vm->scheduler->current,
      .outer = running_thread(vm)->wait,
      .is_aside = VALUE_FALSE,
      .resumption = make_resumption(vm, step),
      .continuation = capture_continuation(vm),
      .run = vm->run,
      .holds = make_fixnum(vm->thread_holds),
      .queue = VALUE_FALSE,
      .previous = VALUE_FALSE,
      .next = VALUE_FALSE,
      .deadline = VALUE_FALSE,
      .timer = VALUE_FALSE,
      .descriptors = VALUE_FALSE,
      .is_interruptible = VALUE_FALSE,
      .since = wait_clock(vm),
      .ending = VALUE_FALSE,
  };
  return as_wait(COPY_TO_INTERNAL(vm, ThreadWait, wait));
}

void thread_suspend(Vm *vm, ThreadWait *wait, Value queue, uint64_t deadline) {
  if (deadline != NO_DEADLINE)
    timers_reserve(vm);
  if (vm->requests & REQUEST_DRAIN) // The ticks so far are those of a thread that was running.
    sample_drain(vm);
  if (deadline != NO_DEADLINE) {
    wait->deadline = make_fixnum((int64_t)deadline);
    timer_add(vm, tag_object(wait));
  }
  queue_add(vm, queue, tag_object(wait));
  heap_store(vm, &running_thread(vm)->wait, tag_object(wait));
  run_continue(vm, STEP_SCHEDULE);
}

static bool has_ready_thread(const Scheduler *scheduler) {
  return as_queue(scheduler->ready)->first != VALUE_FALSE;
}

void thread_yield(Vm *vm, Step step) {
  Scheduler *scheduler = vm->scheduler;
  if (scheduler->is_slice_over || !has_ready_thread(scheduler))
    end_due_waits(vm, false);
  scheduler->is_slice_over = false;
  if (has_ready_thread(scheduler) || vm->requests & REQUEST_INTERRUPT ||
      vm->options.stress & STRESS_THREADS)
    thread_suspend(vm, make_wait(vm, step), scheduler->ready, NO_DEADLINE);
}

// Resuming.

// Gives the VM the frames and the state of a suspended thread, which stays suspended.
static Step enter_wait(Vm *vm, const ThreadWait *wait) {
  Scheduler *scheduler = vm->scheduler;
  Thread *former = running_thread(vm);
  ASSERT(!vm->stack->holds); // Suspending the former thread has captured its frames.
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  scheduler->current = wait->thread;
  scheduler->kept_for = NULL;
  scheduler->base_run.serial = make_fixnum(-(int64_t)current_thread_id(vm));
  vm->run = wait->run;
  vm->thread_holds = (unsigned)fixnum_value(wait->holds);
  vm->callee = NULL;
  if (wait->continuation == VALUE_FALSE) {
    stack_reinstate(vm, vm->run->saved.hold.frames);
    vm->dynamic = vm->run->saved.dynamic;
    stack_push_entry(vm, vm->run->depth, NULL);
  } else {
    stack_reinstate(vm, as_continuation(wait->continuation)->frames);
    vm->dynamic = as_continuation(wait->continuation)->dynamic;
  }
  stack_end_change(vm, before);
  if (former != running_thread(vm) && vm->probes)
    vm->probes->switched(vm, &former->for_probes, &running_thread(vm)->for_probes);
  return take_resumption(vm, wait->resumption);
}

// Makes a wait's thread the running one, whether or not the wait is over.
static Step resume(Vm *vm, Value value) {
  const ThreadWait *wait = as_wait(value);
  Step step = enter_wait(vm, wait);
  if (vm->requests & REQUEST_DRAIN)
    sample_drain(vm);
  wait_note_change(vm, value);
  wait_unlink(vm, value);
  heap_store(vm, &running_thread(vm)->wait, wait->outer);
  if (step == STEP_RETURN && wait->ending != VALUE_FALSE) {
    vm->result = wait->ending;
  } else if (step == STEP_FINISH) {
    vm->run->outcome.value = car(vm->result);
    vm->run->outcome.continuation = cdr(vm->result);
  } else if (step_calls(step) && wait->deadline != VALUE_FALSE) {
    vm->scheduler->kept_deadline = (uint64_t)fixnum_value(wait->deadline);
    vm->scheduler->kept_for = procedure_code(vm->procedure);
  }
  threads_remind(vm);
  return step;
}

// In the child of a fork, the host may be a thread that has ended.
static Thread *host_of(const Vm *vm) {
  const Scheduler *scheduler = vm->scheduler;
  Value thread = scheduler->oldest;
  while (thread != VALUE_FALSE && fixnum_value(as_thread(thread)->id) != vm->driver->thread)
    thread = as_thread(thread)->newer;
  return thread == VALUE_FALSE ? NULL : as_thread(thread);
}

// The thread that stands for the program while all of them wait.
static Thread *principal_of(const Vm *vm) {
  Thread *host = host_of(vm);
  return host ? host : as_thread(vm->scheduler->oldest);
}

static bool can_ever_go_on(const Vm *vm) {
  const Scheduler *scheduler = vm->scheduler;
  return scheduler->timer_count > 0 || as_queue(scheduler->polling)->first != VALUE_FALSE ||
         as_queue(scheduler->sleeping)->first != VALUE_FALSE || vm->handles_signals;
}

// Samples and visits meanwhile find the VM inside the wait of the principal thread.
static void idle(Vm *vm) {
  if (step_calls(enter_wait(vm, as_wait(principal_of(vm)->wait))))
    vm->callee = procedure_code(vm->procedure);
  end_due_waits(vm, true);
  if (!has_ready_thread(vm->scheduler))
    visit_in_builtin(vm);
  vm->callee = NULL;
}

Step step_schedule(Vm *vm) {
  Scheduler *scheduler = vm->scheduler;
  for (;;) {
    if (vm->requests & REQUEST_INTERRUPT) {
      atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_INTERRUPT);
      scheduler->interrupted_at = 0;
      resume(vm, principal_of(vm)->wait);
      return STEP_INTERRUPT;
    }
    if (scheduler->is_slice_over) {
      scheduler->is_slice_over = false;
      end_due_waits(vm, false);
    }
    if (has_ready_thread(scheduler))
      return resume(vm, as_queue(scheduler->ready)->first);
    if (!can_ever_go_on(vm)) {
      const char *text = total_deadlock_text(vm);
      resume(vm, principal_of(vm)->wait);
      raise_error_at(vm, user_position(vm), ERROR_GENERAL, VALUE_NULL, "%s", text);
    }
    warn_of_deadlock(vm);
    idle(vm);
  }
}

// The ends of runs.

static Step finish_as_host(Vm *vm, Outcome outcome) {
  Thread *host = host_of(vm);
  if (host) {
    resume(vm, host->wait);
    if (outcome.kind != OUTCOME_EXITED) {
      run_leave(vm, outcome);
      return STEP_CALL_UNPROBED;
    }
  }
  vm->run = vm->driver;
  vm->run->outcome = outcome;
  return STEP_FINISH;
}

// What ends a thread other than by its returning, such as an exit, ends the host's call too.
Step step_finish_elsewhere(Vm *vm) {
  Scheduler *scheduler = vm->scheduler;
  Outcome outcome = vm->run->outcome;
  const bool is_final = outcome.kind == OUTCOME_EXITED || vm->is_halting;
  if (vm->run != &scheduler->base_run && !is_final) {
    vm->result = cons(vm, outcome.value, outcome.continuation);
    thread_suspend(vm, make_wait(vm, STEP_FINISH), scheduler->buried, NO_DEADLINE);
  }
  if (vm->requests & REQUEST_DRAIN)
    sample_drain(vm);
  if (vm->run == &scheduler->base_run) {
    thread_end(vm, scheduler->current);
  } else {
    Value wait = tag_object(make_wait(vm, STEP_INTERRUPT));
    heap_store(vm, &running_thread(vm)->wait, wait);
  }
  if (scheduler->count <= 1)
    slices_stop(scheduler);
  if (outcome.kind != OUTCOME_RETURNED || is_final)
    return finish_as_host(vm, outcome);
  if (scheduler->count == 0)
    return finish_as_host(vm, (Outcome){OUTCOME_EXITED, make_fixnum(0), VALUE_FALSE, NO_POSITION});
  return STEP_SCHEDULE;
}

void threads_unbury(Vm *vm) {
  const Queue *buried = as_queue(vm->scheduler->buried);
  while (buried->first != VALUE_FALSE)
    wait_end(vm, buried->first, ENDED_BY_EVENT);
}

// Visits.

bool thread_set_wait_aside(Vm *vm) {
  Value value = vm->scheduler ? running_thread(vm)->wait : VALUE_FALSE;
  if (value == VALUE_FALSE || as_wait(value)->is_aside != VALUE_FALSE)
    return false;
  if (as_wait(value)->queue == vm->scheduler->ready)
    wait_unlink(vm, value);
  as_wait(value)->is_aside = VALUE_TRUE;
  return true;
}

void thread_take_up_wait(Vm *vm, bool goes_on) {
  Thread *thread = running_thread(vm);
  ThreadWait *wait = as_wait(thread->wait);
  ASSERT(wait->is_aside != VALUE_FALSE);
  wait->is_aside = VALUE_FALSE;
  if (!goes_on) {
    wait_unlink(vm, thread->wait);
    heap_store(vm, &thread->wait, wait->outer);
  } else if (wait->queue == VALUE_FALSE) {
    queue_add(vm, vm->scheduler->ready, thread->wait);
  }
}
