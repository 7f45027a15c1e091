// Reading the system's clocks. A signal handler may call these.
#pragma once

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_MICROSECOND INT64_C(1000)
#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)
#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

static inline uint64_t clock_nanoseconds(clockid_t id) {
  struct timespec now;
  clock_gettime(id, &now);
  return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t cpu_nanoseconds(void) {
  return clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}
