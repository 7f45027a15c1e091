// Timers that interrupt one thread.
#pragma once

#include "vm/base/clock.h"

#include <signal.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

// The manual's name for this field, which older versions of glibc leave out.
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

// Makes a timer whose signal goes to the calling thread. Returns false, with errno set, if it
// fails.
static inline bool create_thread_timer(timer_t *timer, clockid_t source, int number) {
  struct sigevent notice = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number};
  notice.sigev_notify_thread_id = gettid();
  return timer_create(source, &notice, timer) == 0;
}

static inline struct timespec as_timespec(uint64_t nanoseconds) {
  return (struct timespec){(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                           (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
}

// Both are in nanoseconds. A `first` of 0 stops the timer; a `period` of 0 has it fire once.
static inline void arm_timer(timer_t timer, uint64_t first, uint64_t period) {
  timer_settime(timer, 0, &(struct itimerspec){as_timespec(period), as_timespec(first)}, NULL);
}
