// The ticks that wait between the signal handler and the next drain.
//
// The handler runs on the thread that drains, so the two need no lock: a flag keeps the handler
// out while the buffer is read. A drain must take every record, because the base of the stack is
// about to change, so the buffer starts again from its beginning and never has to wrap.
#pragma once

#include "profiler/sampler/ticker.h"
#include "vm/api/observe.h"

enum {
  MAX_TICK_RECORDS = 4096,
  MAX_TICK_FRAMES = 8 * MAX_SAMPLED_FRAMES,
};

// Consecutive ticks that found the same stack.
typedef struct TickRecord {
  const SampledFrame *frames; // The active part, newest first; or null if it was not whole.
  size_t frame_count;
  Activity activity;
  uint64_t first_time; // On CLOCK_MONOTONIC.
  uint64_t last_time;
  Cost running;
  Cost system;
} TickRecord;

// It starts zeroed as far as `records`, but for `vm`.
typedef struct TickBuffer {
  Vm *vm;
  atomic_bool draining;

  // Emptied by each drain.
  Cost lost;     // The buffer was full.
  Cost overhead; // Ticks that came during the drain before.
  size_t record_count;
  size_t frame_count;
  uint64_t urged_at; // When the next safepoint was first asked to drain; or 0.

  // The handler's own, until the ticker has stopped.
  Cost during_drain;
  uint64_t stray_nanoseconds; // System time that waits for a tick to say who caused it.
  uint64_t calls_expected_until;

  TickRecord records[MAX_TICK_RECORDS];
  SampledFrame frames[MAX_TICK_FRAMES];
} TickBuffer;

// For the signal handler: it never allocates, locks or reads a heap object. Once a tick has waited
// `patience` nanoseconds, the next one asks for a drain.
void ticks_record(TickBuffer *ticks, Tick tick, uint64_t patience);

// Between these two, what a drain empties stays as it is. The second empties it.
void ticks_begin_drain(TickBuffer *ticks);
void ticks_end_drain(TickBuffer *ticks);

// Empties the buffer, even of what a drain leaves. The ticker must have stopped.
void ticks_discard(TickBuffer *ticks);
