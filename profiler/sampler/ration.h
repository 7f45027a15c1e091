// Rations something that is worth doing at once, but not all the time.
#pragma once

#include "profiler/sampler/ticker.h"

// Times are in nanoseconds. What is not used is saved up, for two seconds at most.
typedef struct Ration {
  uint64_t period; // In the long run it is allowed once in each.
  uint64_t used_until;
} Ration;

static inline bool ration_take(Ration *ration, uint64_t now) {
  if (ration->used_until < now)
    ration->used_until = now;
  if (ration->used_until > now + 2 * NANOSECONDS_PER_SECOND)
    return false;
  ration->used_until += ration->period;
  return true;
}
