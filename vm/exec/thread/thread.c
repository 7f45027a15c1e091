// The scheduler's life, and those of threads.
#include "vm/exec/thread/scheduler.h"

#include "vm/exec/builtin.h"
#include "vm/exec/process/wait.h"
#include "vm/object/spaces.h"
#include "vm/object/symbol.h"

const InternalKind thread_kind = {"Thread"};

static Value add_thread(Vm *vm, Thread *thread, Value name, Position origin) {
  Scheduler *scheduler = vm->scheduler;
  *thread = (Thread){
      .header = thread->header,
      .id = make_fixnum(++scheduler->last_id),
      .name = pin_symbol(name),
      .origin = make_fixnum((int64_t)origin),
      .older = scheduler->newest,
      .newer = VALUE_FALSE,
      .wait = VALUE_FALSE,
      .is_alerted = VALUE_FALSE,
      .has_ended = VALUE_FALSE,
      .data = VALUE_FALSE,
  };
  if (scheduler->newest == VALUE_FALSE)
    scheduler->oldest = tag_object(thread);
  else
    heap_store(vm, &as_thread(scheduler->newest)->newer, tag_object(thread));
  scheduler->count++;
  return scheduler->newest = tag_object(thread);
}

Value thread_start(Vm *vm, Value thunk, Value name) {
  Scheduler *scheduler = scheduler_of(vm);
  Position origin = origin_here(vm);
  tail_call(vm, thunk, 0, NULL);
  ThreadWait *wait = make_wait(vm, STEP_CALL);
  Thread *thread = allocate_internal(vm, &thread_kind, FIELD_COUNT(Thread));
  wait->thread = add_thread(vm, thread, name, origin);
  wait->outer = wait->continuation = VALUE_FALSE;
  wait->run = &scheduler->base_run;
  wait->holds = make_fixnum(0);
  thread->wait = tag_object(wait);
  queue_add(vm, scheduler->ready, thread->wait);
  slices_start(vm);
  return wait->thread;
}

void thread_end(Vm *vm, Value thread) {
  Scheduler *scheduler = vm->scheduler;
  Thread *self = as_thread(thread);
  for (Value wait = self->wait; wait != VALUE_FALSE; wait = as_wait(wait)->outer)
    wait_unlink(vm, wait);
  if (self->older == VALUE_FALSE)
    scheduler->oldest = self->newer;
  else
    heap_store(vm, &as_thread(self->older)->newer, self->newer);
  if (self->newer == VALUE_FALSE)
    scheduler->newest = self->older;
  else
    heap_store(vm, &as_thread(self->newer)->older, self->older);
  self->older = self->newer = self->is_alerted = VALUE_FALSE;
  self->has_ended = VALUE_TRUE;
  scheduler->count--;
}

// Asyncs.

void thread_alert(Vm *vm, Value thread, bool is_alerted) {
  Thread *self = as_thread(thread);
  if (self->has_ended != VALUE_FALSE)
    return;
  self->is_alerted = make_boolean(is_alerted);
  if (is_alerted && self->wait != VALUE_FALSE &&
      as_wait(self->wait)->is_interruptible != VALUE_FALSE)
    wait_end(vm, self->wait, ENDED_BY_ALERT);
  threads_remind(vm);
}

bool thread_has_due_asyncs(const Vm *vm) {
  return vm->scheduler && running_thread(vm)->is_alerted != VALUE_FALSE && vm->thread_holds == 0 &&
         vm->heap->pauses == 0;
}

// The scheduler.

// As with the system's threads, only the one that forks lives on in the child.
static void follow_fork(Vm *vm, ForkListener *listener, ForkStage stage) {
  Scheduler *scheduler = (Scheduler *)listener;
  if (stage != FORK_CHILD)
    return;
  slices_forget(scheduler);
  scheduler->deadlocked = VALUE_FALSE;
  for (Value thread = scheduler->oldest, newer; thread != VALUE_FALSE; thread = newer) {
    newer = as_thread(thread)->newer;
    if (thread != scheduler->current)
      thread_end(vm, thread);
  }
}

static void destroy_scheduler(Vm *vm, void *state) {
  Scheduler *scheduler = state;
  slices_stop(scheduler);
  free(scheduler->requests.items);
  free(scheduler->request_of.items);
  vm->scheduler = NULL;
}

// All is allocated before anything is changed, since allocating may raise.
static void create_scheduler(Vm *vm) {
  static const ExtensionClass class = {sizeof(Scheduler), destroy_scheduler};
  Scheduler fresh = {
      .fork_listener.notify = follow_fork,
      .oldest = VALUE_FALSE,
      .newest = VALUE_FALSE,
      .ready = make_queue(vm, THREAD_READY),
      .sleeping = make_queue(vm, THREAD_SLEEPING),
      .polling = make_queue(vm, THREAD_AWAITS_DESCRIPTOR),
      .buried = make_queue(vm, THREAD_AWAITS_THREAD),
      .timers = make_vector(vm, 0, VALUE_FALSE),
      .errand = VALUE_FALSE,
      .deadlocked = VALUE_FALSE,
      .base_run.saved = {.hold.frames = {VALUE_FALSE, make_fixnum(0)},
                         .dynamic = {VALUE_NULL, VALUE_NULL, VALUE_NULL, VALUE_NULL}},
  };
  Value name = intern_c(vm, "main");
  Thread *main = allocate_internal(vm, &thread_kind, FIELD_COUNT(Thread));

  Scheduler *scheduler = vm->scheduler = vm_extension(vm, &class);
  *scheduler = fresh;
  scheduler->main = scheduler->current = add_thread(vm, main, name, NO_POSITION);
  for (Value *root = &scheduler->main; root <= &scheduler->deadlocked; root++)
    heap_add_root(vm, root);
  fork_add_listener(vm, &scheduler->fork_listener);
}

Scheduler *scheduler_of(Vm *vm) {
  if (!vm->scheduler)
    create_scheduler(vm);
  return vm->scheduler;
}

// Waiting from outside a built-in.

bool thread_can_step_aside(const Vm *vm) {
  return vm->thread_holds == 0 && vm->heap->pauses == 0 && stack_is_whole(vm) && !vm->is_halting;
}

bool threads_can_run_meanwhile(const Vm *vm) {
  return thread_count(vm) > 1 && thread_can_step_aside(vm);
}

BUILTIN(await_input, "%await-input", 2, 2, "descriptor deadline",
        "ThreadWaits for input, or until a time in jiffies, which may be #f.") {
  struct pollfd request = {.fd = (int)range_argument(vm, argv, 0, 0, INT32_MAX), .events = POLLIN};
  wait_for_events(vm, &request, 1,
                  is_fixnum(argv[1]) ? (uint64_t)fixnum_value(argv[1]) : NO_DEADLINE);
  return VALUE_UNSPECIFIED;
}

static Value await_input(Vm *vm, void *arguments) {
  return tail_call(vm, system_value(vm, "%await-input"), 2, arguments);
}

Outcome threads_run_until(Vm *vm, int descriptor, uint64_t deadline) {
  Value time = deadline == NO_DEADLINE ? VALUE_FALSE : make_fixnum((int64_t)deadline);
  return vm_protect(vm, await_input, (Value[]){make_fixnum(descriptor), time});
}
