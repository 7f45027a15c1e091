// Threads as tools see them.
#include "vm/exec/thread/scheduler.h"

#include "vm/exec/source/printable.h"
#include "vm/exec/source/source.h"
#include "vm/object/symbol.h"

#include <inttypes.h>

enum {
  ORIGIN_FRAMES = 16
};

static ThreadId id_of(Value thread) {
  return thread == VALUE_FALSE ? NO_THREAD : (ThreadId)fixnum_value(as_thread(thread)->id);
}

ThreadId current_thread_id(const Vm *vm) {
  return vm->scheduler ? id_of(vm->scheduler->current) : MAIN_THREAD;
}

size_t thread_count(const Vm *vm) {
  return vm->scheduler ? vm->scheduler->count : 1;
}

bool has_had_threads(const Vm *vm) {
  return vm->scheduler && vm->scheduler->last_id > MAIN_THREAD;
}

bool code_starts_threads(const Code *code) {
  const char *module = code->is_library && code->module ? symbol_name(code->module) : "";
  return code->origin == ORIGIN_BUILTIN || strcmp(module, "(ice-9 threads)") == 0 ||
         strcmp(module, "(srfi srfi-18)") == 0;
}

static void describe_wait(const Vm *vm, const ThreadWait *wait, ThreadInfo *info) {
  info->continuation = wait->continuation;
  info->since = (uint64_t)fixnum_value(wait->since);
  info->state = THREAD_READY;
  if (wait->queue == VALUE_FALSE || wait->queue == vm->scheduler->ready)
    return;
  const Queue *queue = as_queue(wait->queue);
  info->state = (ThreadState)fixnum_value(queue->state);
  info->call = pending_call(wait);
  info->lock = (uint64_t)fixnum_value(queue->number);
  info->lock_origin = (Position)fixnum_value(queue->origin);
  info->holder = wait->queue == vm->scheduler->buried ? vm->driver->thread : id_of(queue->owner);
  if (info->state == THREAD_AWAITS_DESCRIPTOR) {
    const struct pollfd *request = (const void *)as_bytevector(wait->descriptors)->bytes;
    info->descriptor = request->fd;
    info->awaits_output = !(request->events & POLLIN);
  }
}

static ThreadInfo main_thread_alone(void) {
  return (ThreadInfo){.id = MAIN_THREAD,
                      .name = "main",
                      .state = THREAD_RUNNING,
                      .continuation = VALUE_FALSE,
                      .call = VALUE_FALSE,
                      .thread = VALUE_FALSE};
}

void describe_thread(const Vm *vm, Value thread, ThreadInfo *info) {
  *info = main_thread_alone();
  if (thread == VALUE_FALSE)
    return;
  const Thread *self = as_thread(thread);
  info->id = id_of(thread);
  info->name = symbol_name(self->name);
  info->origin = (Position)fixnum_value(self->origin);
  info->thread = thread;
  if (self->wait != VALUE_FALSE)
    describe_wait(vm, as_wait(self->wait), info);
}

void thread_first(const Vm *vm, ThreadInfo *info) {
  describe_thread(vm, vm->scheduler ? vm->scheduler->oldest : VALUE_FALSE, info);
}

void thread_current(const Vm *vm, ThreadInfo *info) {
  describe_thread(vm, vm->scheduler ? vm->scheduler->current : VALUE_FALSE, info);
}

bool thread_next(const Vm *vm, ThreadInfo *info) {
  if (info->thread == VALUE_FALSE || as_thread(info->thread)->newer == VALUE_FALSE)
    return false;
  describe_thread(vm, as_thread(info->thread)->newer, info);
  return true;
}

bool thread_find(const Vm *vm, ThreadId id, ThreadInfo *info) {
  for (thread_first(vm, info); info->id != id;) {
    if (!thread_next(vm, info))
      return false;
  }
  return true;
}

static bool is_users_own(Vm *vm, Position position) {
  return position_is_user(vm, position) && !position_is_system(vm, position);
}

Position origin_here(Vm *vm) {
  Position in_library = NO_POSITION;
  Frame frame;
  size_t left = ORIGIN_FRAMES;
  for (bool found = frame_newest(vm, &frame); found && left-- > 0;
       found = frame_older(vm, &frame)) {
    const Position position = frame_position(&frame);
    if (is_users_own(vm, position))
      return position;
    if (in_library == NO_POSITION && position_is_user(vm, position))
      in_library = position;
  }
  return in_library;
}

Position thread_position(Vm *vm, const ThreadInfo *info) {
  Frame frame;
  bool found = info->state == THREAD_RUNNING
                   ? frame_newest(vm, &frame)
                   : info->continuation != VALUE_FALSE &&
                         frame_in_continuation(vm, info->continuation, &frame);
  for (; found; found = frame_older(vm, &frame)) {
    if (is_users_own(vm, frame_position(&frame)))
      return frame_position(&frame);
  }
  return NO_POSITION;
}

static void describe_lock(Vm *vm, Sink *sink, const char *kind, const ThreadInfo *info) {
  sink_printf(sink, "waits for %s %" PRIu64, kind, info->lock);
  if (info->lock_origin != NO_POSITION)
    sink_printf(sink, " (%s)", place_text(vm, info->lock_origin));
  if (info->holder != NO_THREAD)
    sink_printf(sink, ", held by thread %" PRIu32, info->holder);
}

void describe_thread_state(Vm *vm, Sink *sink, const ThreadInfo *info) {
  switch (info->state) {
  case THREAD_RUNNING:
    sink_put(sink, "is running");
    break;
  case THREAD_READY:
    sink_put(sink, "is ready to run");
    break;
  case THREAD_SLEEPING:
    sink_put(sink, "sleeps");
    break;
  case THREAD_AWAITS_DESCRIPTOR:
    sink_printf(sink, "waits to %s descriptor %d", info->awaits_output ? "write to" : "read from",
                info->descriptor);
    break;
  case THREAD_AWAITS_MUTEX:
    describe_lock(vm, sink, "mutex", info);
    break;
  case THREAD_AWAITS_CONDITION:
    describe_lock(vm, sink, "condition variable", info);
    break;
  case THREAD_AWAITS_THREAD:
    sink_printf(sink, "waits for thread %" PRIu32, info->holder);
    break;
  }
}

void threads_survey(Vm *vm, Collection *survey) {
  ASSERT(collection_is_survey(survey));
  for (Value next = vm->scheduler ? vm->scheduler->oldest : VALUE_FALSE; next != VALUE_FALSE;
       next = as_thread(next)->newer) {
    const Thread *thread = as_thread(next);
    if (thread->wait == VALUE_FALSE || as_wait(thread->wait)->is_aside != VALUE_FALSE)
      continue;
    name_holder(survey, (Holder){HOLDER_THREAD, symbol_name(thread->name),
                                 .position = (Position)fixnum_value(thread->origin)});
    trace_slot(survey, &as_wait(thread->wait)->continuation);
    trace_slot(survey, &as_wait(thread->wait)->resumption);
  }
  name_holder(survey, (Holder){.kind = HOLDER_NONE});
}
