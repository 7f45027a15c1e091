// Reading the system's clocks. A signal handler may call these.
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_nanoseconds(clockid_t id) {
  struct timespec now;
  clock_gettime(id, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t cpu_nanoseconds(void) {
  return clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}
