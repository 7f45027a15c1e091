// The two orders that waits are kept in: by arrival at what they wait for, and by deadline.
#include "vm/exec/thread/scheduler.h"

#include "vm/base/clock.h"
#include "vm/exec/process/wait.h"
#include "vm/exec/sample.h"
#include "vm/object/make.h"

enum {
  FIRST_TIMERS = 8
};

const InternalKind queue_kind = {"Queue"};

Value make_queue(Vm *vm, ThreadState state) {
  Queue *queue = allocate_internal(vm, &queue_kind, FIELD_COUNT(Queue));
  *queue = (Queue){
      .header = queue->header,
      .state = make_fixnum(state),
      .first = VALUE_FALSE,
      .last = VALUE_FALSE,
      .origin = make_fixnum(NO_POSITION),
      .owner = VALUE_FALSE,
      .only_by_owner = VALUE_FALSE,
  };
  return tag_object(queue);
}

static Value *link_after(Queue *queue, Value wait) {
  return wait == VALUE_FALSE ? &queue->first : &as_wait(wait)->next;
}

static Value *link_before(Queue *queue, Value wait) {
  return wait == VALUE_FALSE ? &queue->last : &as_wait(wait)->previous;
}

void queue_add(Vm *vm, Value queue, Value wait) {
  Queue *self = as_queue(queue);
  ASSERT(as_wait(wait)->queue == VALUE_FALSE);
  heap_store(vm, &as_wait(wait)->queue, queue);
  heap_store(vm, &as_wait(wait)->previous, self->last);
  heap_store(vm, link_after(self, self->last), wait);
  heap_store(vm, &self->last, wait);
}

static void queue_remove(Vm *vm, ThreadWait *wait) {
  Queue *queue = as_queue(wait->queue);
  heap_store(vm, link_after(queue, wait->previous), wait->next);
  heap_store(vm, link_before(queue, wait->next), wait->previous);
  wait->queue = wait->previous = wait->next = VALUE_FALSE;
}

// Timers.

static ThreadWait *timer_at(const Scheduler *scheduler, size_t index) {
  return as_wait(as_vector(scheduler->timers)->items[index]);
}

static void put_timer(Vm *vm, size_t index, ThreadWait *wait) {
  heap_store(vm, &as_vector(vm->scheduler->timers)->items[index], tag_object(wait));
  wait->timer = make_fixnum((int64_t)index);
}

// Fills the hole at `index` with `wait`, and moves it up or down to its place.
static void settle_timer(Vm *vm, size_t index, ThreadWait *wait) {
  const Scheduler *scheduler = vm->scheduler;
  for (; index > 0 && wait->deadline < timer_at(scheduler, (index - 1) / 2)->deadline;
       index = (index - 1) / 2)
    put_timer(vm, index, timer_at(scheduler, (index - 1) / 2));
  for (size_t child; (child = 2 * index + 1) < scheduler->timer_count; index = child) {
    child += child + 1 < scheduler->timer_count &&
             timer_at(scheduler, child + 1)->deadline < timer_at(scheduler, child)->deadline;
    if (wait->deadline <= timer_at(scheduler, child)->deadline)
      break;
    put_timer(vm, index, timer_at(scheduler, child));
  }
  put_timer(vm, index, wait);
}

void timers_reserve(Vm *vm) {
  Scheduler *scheduler = vm->scheduler;
  const size_t count = scheduler->timer_count;
  if (count < object_length(scheduler->timers))
    return;
  Value larger = make_vector(vm, 2 * count + FIRST_TIMERS, VALUE_FALSE);
  for (size_t i = 0; i < count; i++)
    heap_store(vm, &as_vector(larger)->items[i], tag_object(timer_at(scheduler, i)));
  scheduler->timers = larger;
}

void timer_add(Vm *vm, Value wait) {
  ASSERT(vm->scheduler->timer_count < object_length(vm->scheduler->timers));
  settle_timer(vm, vm->scheduler->timer_count++, as_wait(wait));
}

static void timer_remove(Vm *vm, ThreadWait *wait) {
  Scheduler *scheduler = vm->scheduler;
  ThreadWait *last = timer_at(scheduler, --scheduler->timer_count);
  as_vector(scheduler->timers)->items[scheduler->timer_count] = VALUE_FALSE;
  if (last != wait)
    settle_timer(vm, (size_t)fixnum_value(wait->timer), last);
  wait->timer = VALUE_FALSE;
}

uint64_t earliest_deadline(const Scheduler *scheduler) {
  return scheduler->timer_count > 0 ? (uint64_t)fixnum_value(timer_at(scheduler, 0)->deadline)
                                    : NO_DEADLINE;
}

// Ending waits.

void wait_unlink(Vm *vm, Value wait) {
  if (as_wait(wait)->queue != VALUE_FALSE)
    queue_remove(vm, as_wait(wait));
  if (as_wait(wait)->timer != VALUE_FALSE)
    timer_remove(vm, as_wait(wait));
}

static bool waits_are_sampled(const Vm *vm) {
  return vm->sample_listener && vm->sample_listener->waited;
}

Value wait_clock(const Vm *vm) {
  return make_fixnum(waits_are_sampled(vm) ? (int64_t)clock_nanoseconds(CLOCK_MONOTONIC) : 0);
}

void wait_note_change(Vm *vm, Value wait) {
  const Value thread = as_wait(wait)->thread;
  if (!waits_are_sampled(vm) || as_thread(thread)->wait != wait) // A newer one counts instead.
    return;
  ThreadInfo info;
  describe_thread(vm, thread, &info);
  vm->sample_listener->waited(vm, vm->sample_listener, &info);
  as_wait(wait)->since = wait_clock(vm);
}

void wait_end(Vm *vm, Value wait, Ending ending) {
  ThreadWait *self = as_wait(wait);
  if (self->ending != VALUE_FALSE)
    return;
  wait_note_change(vm, wait);
  wait_unlink(vm, wait);
  self->ending = make_fixnum(ending);
  if (self->is_aside == VALUE_FALSE)
    queue_add(vm, vm->scheduler->ready, wait);
}
