// A token bucket, for work that is worth doing at once, but not all the time.
#pragma once

#include "vm/base/clock.h"

#include <stdbool.h>

// Times are in nanoseconds. What is not used is saved up, for two seconds at most.
typedef struct RateLimit {
  uint64_t period; // In the long run it is allowed once in each.
  uint64_t used_until;
} RateLimit;

static inline bool rate_limit_allows(RateLimit *limit, uint64_t now) {
  if (limit->used_until < now)
    limit->used_until = now;
  if (limit->used_until > now + 2 * NANOSECONDS_PER_SECOND)
    return false;
  limit->used_until += limit->period;
  return true;
}
