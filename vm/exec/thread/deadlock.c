// Finding deadlocks and putting them into words.
//
// If no thread can ever go on, that is an error. A cycle of threads that wait for each other, while
// others still run, gets a warning: the program goes on as it would have, and can be inspected.
#include "vm/exec/thread/scheduler.h"

#include "vm/base/quiet_write.h"
#include "vm/exec/source/printable.h"
#include "vm/exec/source/source.h"
#include "vm/object/scratch_text.h"

#include <inttypes.h>

enum {
  MOST_THREADS_NAMED = 8
};

static Value sole_waker(Value queue) {
  return as_queue(queue)->only_by_owner == VALUE_FALSE ? VALUE_FALSE : as_queue(queue)->owner;
}

// The only thread that can end this one's wait, or #f.
static Value awaited_thread(Value thread) {
  if (as_thread(thread)->wait == VALUE_FALSE)
    return VALUE_FALSE;
  const ThreadWait *wait = as_wait(as_thread(thread)->wait);
  return wait->queue == VALUE_FALSE || wait->deadline != VALUE_FALSE ? VALUE_FALSE
                                                                     : sole_waker(wait->queue);
}

// The way from `start` may lead into a cycle that `goal` is not in, so its length is bounded.
static bool leads_to(const Scheduler *scheduler, Value start, Value goal) {
  for (size_t i = 0; i < scheduler->count && start != VALUE_FALSE && start != goal; i++)
    start = awaited_thread(start);
  return start == goal;
}

void note_endless_wait(Vm *vm, Value queue) {
  Scheduler *scheduler = vm->scheduler;
  if (!leads_to(scheduler, sole_waker(queue), scheduler->current))
    return;
  warn_of_deadlock(vm);
  scheduler->deadlocked = scheduler->current;
}

// `index` counts the threads of one report.
static void name_thread(Vm *vm, Sink *sink, Value thread, size_t index) {
  if (index == MOST_THREADS_NAMED)
    sink_put(sink, "; and more");
  if (index >= MOST_THREADS_NAMED)
    return;
  ThreadInfo info;
  describe_thread(vm, thread, &info);
  sink_printf(sink, "%sthread %" PRIu32 " (%s) ", index > 0 ? "; " : "", info.id, info.name);
  Position position = thread_position(vm, &info);
  if (position != NO_POSITION)
    sink_printf(sink, "at %s ", place_text(vm, position));
  describe_thread_state(vm, sink, &info);
}

static size_t name_cycle(Vm *vm, Sink *sink, Value first) {
  size_t count = 0;
  if (first == VALUE_FALSE || !leads_to(vm->scheduler, awaited_thread(first), first))
    return count;
  for (Value thread = first; count == 0 || thread != first; thread = awaited_thread(thread))
    name_thread(vm, sink, thread, count++);
  return count;
}

void warn_of_deadlock(Vm *vm) {
  Value first = vm->scheduler->deadlocked;
  if (first == VALUE_FALSE)
    return;
  vm->scheduler->deadlocked = VALUE_FALSE;
  Sink text = scratch_sink(vm);
  if (name_cycle(vm, &text, first) > 0)
    print_warning("sonde: warning: deadlock: %s\n", safe_text(vm, sink_text(&text)));
}

// A cycle is the cause, so then the threads that merely wait for it are left out.
const char *total_deadlock_text(Vm *vm) {
  Scheduler *scheduler = vm->scheduler;
  Sink text = scratch_sink(vm);
  sink_put(&text, "deadlock: ");
  if (name_cycle(vm, &text, scheduler->deadlocked) == 0) {
    size_t count = 0;
    for (Value thread = scheduler->oldest; thread != VALUE_FALSE; thread = as_thread(thread)->newer)
      name_thread(vm, &text, thread, count++);
  }
  scheduler->deadlocked = VALUE_FALSE;
  return sink_text(&text);
}
