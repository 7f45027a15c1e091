// What the profiler does inside the signal handler.

#include "profiler/sampler/ticks.h"

enum {
  // For this many nanoseconds after a tick has found a system call, more are expected.
  SYSTEM_CALL_MEMORY = 200000000
};

static bool is_same_frame(const SampledFrame *a, const SampledFrame *b) {
  return a->clause == b->clause && sampled_place(*a) == sampled_place(*b) &&
         a->offset == b->offset && a->running == b->running;
}

static bool is_same_stack(const TickRecord *a, const TickRecord *b) {
  bool same = a->activity == b->activity && a->frame_count == b->frame_count;
  for (size_t i = 0; same && i < a->frame_count; i++)
    same = is_same_frame(&a->frames[i], &b->frames[i]);
  return same;
}

static void add_whole_tick(Cost *sum, Tick tick) {
  cost_add(sum, tick.running);
  cost_add(sum, tick.system);
}

// A built-in may run for seconds with no safepoint, and so with no drain. All its ticks find the
// same stack, and share one record.
static void record_stack(TickBuffer *ticks, Tick tick) {
  if (ticks->frame_count + MAX_SAMPLED_FRAMES > MAX_TICK_FRAMES) {
    add_whole_tick(&ticks->lost, tick);
    return;
  }
  TickRecord record = {NULL,         0,          ticks->vm->activity, tick.time, tick.time,
                       tick.running, tick.system};
  if (stack_is_whole(ticks->vm)) {
    SampledFrame *frames = &ticks->frames[ticks->frame_count];
    record.frames = frames;
    record.frame_count = sample_stack(ticks->vm, tick.machine, frames);
    ASSERT(record.frame_count <= MAX_SAMPLED_FRAMES);
  }

  size_t count = ticks->record_count;
  if (count > 0 && is_same_stack(&ticks->records[count - 1], &record)) {
    TickRecord *last = &ticks->records[count - 1];
    last->last_time = tick.time;
    cost_add(&last->running, tick.running);
    cost_add(&last->system, tick.system);
  } else if (count == MAX_TICK_RECORDS) {
    add_whole_tick(&ticks->lost, tick);
  } else {
    ticks->records[ticks->record_count++] = record;
    ticks->frame_count += record.frame_count;
  }
}

// In a program that makes system calls, system time that was only noticed afterwards goes to the
// next tick that finds one: such ticks fall on each caller in proportion to its time in the kernel.
// In any other it is from page faults, and the tick that noticed it is the nearest.
static void place_system_time(TickBuffer *ticks, Tick *tick) {
  if (tick->at_system_call)
    ticks->calls_expected_until = tick->time + SYSTEM_CALL_MEMORY;
  ticks->stray_nanoseconds += tick->system.nanoseconds;
  bool here = tick->at_system_call || tick->time >= ticks->calls_expected_until;
  tick->system.nanoseconds = here ? ticks->stray_nanoseconds : 0;
  ticks->stray_nanoseconds -= tick->system.nanoseconds;
}

// A CPU runs a branch that was never taken almost for free, so one stop at a hot safepoint can slow
// the program by several percent for long after. Ticks therefore wait, while they can, for a drain
// that the VM makes anyway.
static void request_drain(TickBuffer *ticks, uint64_t time, uint64_t patience) {
  ASSERT(ticks->record_count > 0);
  if (stack_is_whole(ticks->vm) && time - ticks->records[0].first_time < patience &&
      ticks->record_count < MAX_TICK_RECORDS / 2 && ticks->frame_count < MAX_TICK_FRAMES / 2) {
    atomic_fetch_or(&ticks->vm->requests, REQUEST_DRAIN);
    return;
  }
  if (ticks->urged_at == 0)
    ticks->urged_at = time;
  vm_request(ticks->vm, REQUEST_DRAIN);
}

void ticks_record(TickBuffer *ticks, Tick tick, uint64_t patience) {
  // A collection's page faults are its own.
  if (tick.system_is_stray && ticks->vm->activity != ACTIVITY_COLLECTING)
    place_system_time(ticks, &tick);
  if (cost_is_zero(tick.running) && cost_is_zero(tick.system))
    return;
  if (ticks->draining) {
    add_whole_tick(&ticks->during_drain, tick);
    return;
  }
  cost_add(&ticks->overhead, ticks->during_drain);
  ticks->during_drain = (Cost){0};
  record_stack(ticks, tick);
  request_drain(ticks, tick.time, patience);
}

void ticks_begin_drain(TickBuffer *ticks) {
  ASSERT(!ticks->draining);
  atomic_store_explicit(&ticks->draining, true, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
}

void ticks_end_drain(TickBuffer *ticks) {
  ticks->lost = (Cost){0};
  ticks->overhead = (Cost){0};
  ticks->record_count = 0;
  ticks->frame_count = 0;
  ticks->urged_at = 0;
  atomic_signal_fence(memory_order_seq_cst);
  atomic_store_explicit(&ticks->draining, false, memory_order_relaxed);
}

void ticks_discard(TickBuffer *ticks) {
  ticks_end_drain(ticks);
  ticks->stray_nanoseconds = 0;
  ticks->during_drain = (Cost){0};
}
