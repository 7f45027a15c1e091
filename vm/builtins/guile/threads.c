// The scheduler's built-ins, from which threads.sld and asyncs.scm make Guile's threads.
#include "vm/base/clock.h"
#include "vm/exec/builtin.h"
#include "vm/exec/process/wait.h"
#include "vm/exec/thread/scheduler.h"
#include "vm/io/port.h"

#include <sched.h>
#include <unistd.h>

static bool is_thread(Value value) {
  return is_internal(value, &thread_kind);
}

static bool is_queue(Value value) {
  return is_internal(value, &queue_kind);
}

static Value thread_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_thread, "a thread");
}

static Queue *queue_argument(Vm *vm, const Value *argv, size_t index) {
  return as_queue(checked_argument(vm, argv, index, is_queue, "a queue of threads"));
}

// Threads.

BUILTIN(this_thread, "%this-thread", 0, 0, "", "The thread that is running.") {
  return scheduler_of(vm)->current;
}

BUILTIN(live_threads, "%live-threads", 0, 0, "", "Those that have not ended, newest first.") {
  Value list = VALUE_NULL;
  for (Value thread = scheduler_of(vm)->oldest; thread != VALUE_FALSE;
       thread = as_thread(thread)->newer)
    list = cons(vm, thread, list);
  return list;
}

CONTROL_BUILTIN(start_thread, "%start-thread", 2, 2, "thunk name",
                "A new thread, which tools know by the symbol or by the procedure's label.") {
  Value name =
      is_procedure(argv[1]) ? procedure_code(argv[1])->label : symbol_argument(vm, argv, 1);
  return thread_start(vm, procedure_argument(vm, argv, 0),
                      is_symbol(name) ? name : intern_c(vm, "lambda"));
}

BUILTIN(thread_data, "%thread-data", 1, 2, "thread [data]", "Gives or sets what it is known by.") {
  Thread *thread = as_thread(thread_argument(vm, argv, 0));
  if (argc > 1)
    heap_store(vm, &thread->data, argv[1]);
  return thread->data;
}

BUILTIN(thread_status, "%thread-status", 1, 1, "thread",
        "A list of its number, its name, and whether it has ended.") {
  const Thread *thread = as_thread(thread_argument(vm, argv, 0));
  return LIST(vm, thread->id, thread->name, thread->has_ended);
}

BUILTIN(thread_alert, "%thread-alert", 2, 2, "thread alerted?",
        "Says whether it has asyncs to run. Gives whether the running thread is to run its own.") {
  thread_alert(vm, thread_argument(vm, argv, 0), argv[1] != VALUE_FALSE);
  return make_boolean(thread_has_due_asyncs(vm));
}

CONTROL_BUILTIN(thread_yield, "%thread-yield", 0, 0, "", "Lets the other threads have a turn.") {
  ports_flush_urgent(vm);
  vm->result = VALUE_TRUE;
  if (thread_count(vm) > 1)
    thread_yield(vm, STEP_RETURN);
  return VALUE_TRUE;
}

BUILTIN(processor_counts, "%processor-counts", 0, 0, "",
        "A pair of how many processors there are, and how many this process may use.") {
  const long total = sysconf(_SC_NPROCESSORS_CONF);
  cpu_set_t usable;
  const bool is_known = sched_getaffinity(0, sizeof usable, &usable) == 0;
  return cons(vm, make_fixnum(total), make_fixnum(is_known ? CPU_COUNT(&usable) : total));
}

// Guile's modules wrap what a thread is to run, and this is how to find it again.
BUILTIN(library_variable, "%library-variable", 2, 2, "procedure name",
        "What a procedure of one of Guile's modules closes over by that name; or else #f.") {
  const Code *code = procedure_code(procedure_argument(vm, argv, 0));
  for (size_t i = 0; code->is_library && i < code->free_names.count; i++) {
    if (code->free_names.items[i] == argv[1])
      return as_closure(argv[0])->free[i];
  }
  return VALUE_FALSE;
}

// Queues.

BUILTIN(make_queue, "%make-queue", 2, 2, "mutex? only-by-owner?",
        "A queue of the threads that wait for a mutex or a condition variable.") {
  Scheduler *scheduler = scheduler_of(vm);
  Value queue =
      make_queue(vm, argv[0] == VALUE_FALSE ? THREAD_AWAITS_CONDITION : THREAD_AWAITS_MUTEX);
  as_queue(queue)->number = make_fixnum((int64_t)++scheduler->last_lock);
  as_queue(queue)->origin = make_fixnum((int64_t)origin_here(vm));
  as_queue(queue)->only_by_owner = make_boolean(argv[1] != VALUE_FALSE);
  return queue;
}

BUILTIN(queue_number, "%queue-number", 1, 1, "queue", "The number that tools know it by.") {
  return queue_argument(vm, argv, 0)->number;
}

BUILTIN(queue_owner, "%queue-owner", 1, 2, "queue [owner]",
        "Gives or sets the thread that has the mutex, or #f. A condition variable that is given an "
        "owner stands for that thread's end.") {
  Queue *queue = queue_argument(vm, argv, 0);
  if (argc == 1)
    return queue->owner;
  heap_store(vm, &queue->owner, argv[1] == VALUE_FALSE ? argv[1] : thread_argument(vm, argv, 1));
  if (queue->state == make_fixnum(THREAD_AWAITS_CONDITION)) {
    queue->state = make_fixnum(THREAD_AWAITS_THREAD);
    queue->only_by_owner = VALUE_TRUE;
  }
  return queue->owner;
}

CONTROL_BUILTIN(
    queue_wait, "%queue-wait", 3, 3, "queue deadline interruptible?",
    "ThreadWaits to be woken, or until a time in jiffies or #f, or for an async. Gives 0, 1 "
    "or 2 for those.") {
  Value queue = tag_object(queue_argument(vm, argv, 0));
  uint64_t deadline =
      argv[1] == VALUE_FALSE ? NO_DEADLINE : (uint64_t)range_argument(vm, argv, 1, 0, FIXNUM_MAX);
  const bool is_interruptible = argv[2] != VALUE_FALSE && vm->thread_holds == 0;
  if (is_interruptible && thread_has_due_asyncs(vm))
    return make_fixnum(ENDED_BY_ALERT);
  if (deadline != NO_DEADLINE && deadline <= clock_nanoseconds(CLOCK_MONOTONIC))
    return make_fixnum(ENDED_BY_DEADLINE);
  ports_flush_urgent(vm);
  if (deadline == NO_DEADLINE)
    note_endless_wait(vm, queue);
  vm->result = VALUE_FALSE;
  ThreadWait *wait = make_wait(vm, STEP_RETURN);
  wait->is_interruptible = make_boolean(is_interruptible);
  thread_suspend(vm, wait, queue, deadline);
}

BUILTIN(queue_wake, "%queue-wake", 1, 1, "queue",
        "Wakes the thread that has waited longest, and gives it; or gives #f.") {
  Value wait = queue_argument(vm, argv, 0)->first;
  if (wait == VALUE_FALSE)
    return VALUE_FALSE;
  wait_end(vm, wait, ENDED_BY_EVENT);
  return as_wait(wait)->thread;
}
