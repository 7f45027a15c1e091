// From a sampled stack to a place in a profile: its context, its zone and its machine instruction.
//
// Nothing here raises or allocates on the Scheme heap, so a sample listener may call it.
#pragma once

#include "profiler/sampler/catalog.h"
#include "profiler/sampler/ticks.h"

// Where the program was, as a Sample gives it.
typedef struct Whereabouts {
  ContextId context;
  ZoneId zone;
  uint32_t unit;
  uint32_t offset;
  ThreadIndex thread;
} Whereabouts;

enum {
  RECENT_STEP_BITS = 10
};

// What locator_extend() gave for one frame.
typedef struct RecentStep {
  const Code *clause; // Null in an unused one.
  uint64_t place;     // The frame's pc, tier and unit.
  uint32_t older;
  uint32_t identity;
} RecentStep;

// It starts zeroed, but for the first four.
typedef struct Locator {
  Catalog *catalog;
  const SampleListener *listener;
  const Code *boundary; // See RecorderSettings.
  ThreadId bounded;     // The thread whose stack has the boundary. Those of the others are whole.
  Map zones;            // By name. A symbol never moves.
  RecentStep recent[1 << RECENT_STEP_BITS];
} Locator;

void locator_free(Locator *locator);

// The listener's `extend`.
uint32_t locator_extend(Locator *locator, uint32_t older, SampledFrame frame);

// To be called whenever Code may have been freed.
void locator_forget_code(Locator *locator);

// The record's frames must lie on the base that the stack has now.
Whereabouts locate(Locator *locator, const TickRecord *record);

// For a thread that is not running. The newest frame is what it waits for.
Whereabouts locate_waiting(Locator *locator, const ThreadInfo *thread);

ThreadIndex locate_running_thread(Locator *locator);

// The context of a runtime row that has no caller.
ContextId locate_row(Locator *locator, RuntimeRow row);
