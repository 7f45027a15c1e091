// What the profiler does inside the signal handler.

#include "profiler/ticks.h"

static bool is_same_frame(const SampledFrame *a, const SampledFrame *b) {
  return a->clause == b->clause && a->pc == b->pc && a->unit == b->unit && a->offset == b->offset &&
         a->tier == b->tier && a->inlined == b->inlined;
}

static bool is_same_stack(const TickRecord *a, const TickRecord *b) {
  bool same = a->compiling == b->compiling && a->frame_count == b->frame_count;
  for (size_t i = 0; same && i < a->frame_count; i++)
    same = is_same_frame(&a->frames[i], &b->frames[i]);
  return same;
}

// A built-in may run for seconds with no safepoint, and so with no drain. All its ticks find the
// same stack, and share one record.
static void record_stack(TickBuffer *ticks, Cost cost, const void *machine) {
  if (ticks->frame_count + MAX_SAMPLED_FRAMES > MAX_TICK_FRAMES) {
    cost_add(&ticks->lost, cost);
    return;
  }
  SampledFrame *frames = &ticks->frames[ticks->frame_count];
  TickRecord record = {.frames = frames,
                       .frame_count = sample_stack(ticks->vm, machine, frames),
                       .compiling = ticks->vm->activity == ACTIVITY_COMPILING,
                       .cost = cost};

  size_t count = ticks->record_count;
  if (count > 0 && is_same_stack(&ticks->records[count - 1], &record)) {
    cost_add(&ticks->records[count - 1].cost, cost);
  } else if (count == MAX_TICK_RECORDS) {
    cost_add(&ticks->lost, cost);
  } else {
    ticks->records[ticks->record_count++] = record;
    ticks->frame_count += record.frame_count;
  }
}

void ticks_record(void *buffer, uint64_t nanoseconds, const void *machine) {
  TickBuffer *ticks = buffer;
  Cost cost = {.samples = 1, .nanoseconds = nanoseconds};
  if (ticks->draining) {
    cost_add(&ticks->overhead, cost);
    return;
  }
  if (ticks->vm->activity == ACTIVITY_COLLECTING)
    cost.gc_nanoseconds = nanoseconds;
  if (sample_stack_is_whole(ticks->vm))
    record_stack(ticks, cost, machine);
  else
    cost_add(&ticks->stackless, cost);
  vm_request(ticks->vm, REQUEST_DRAIN);
}

void ticks_begin_drain(TickBuffer *ticks) {
  atomic_store_explicit(&ticks->draining, true, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
}

void ticks_end_drain(TickBuffer *ticks) {
  ticks->stackless = (Cost){0};
  ticks->record_count = 0;
  ticks->frame_count = 0;
  atomic_signal_fence(memory_order_seq_cst);
  atomic_store_explicit(&ticks->draining, false, memory_order_relaxed);
}
