// A ticker interrupts one thread as that thread uses CPU time, or as time passes.
//
// CPU ticks come from the kernel's task clock, which keeps any rate and never cuts a sleep short.
// Where perf events are refused they come from a CPU timer, which is no faster than the kernel's
// own tick. With any clock a tick stands for all the time since the one before, so ticks that never
// came lower the rate but take nothing from the total.
#pragma once

#include "profiler/model/profile.h"

enum {
  MAX_TICKERS = 4 // On one thread.
};

typedef struct Tick {
  uint64_t time; // On CLOCK_MONOTONIC.
  Cost running;
  Cost system;          // In the kernel; for the wall clock, also waiting.
  bool system_is_stray; // It may have been caused by any code since the last tick.
  bool at_system_call;
  const void *machine; // The interrupted ucontext_t.
} Tick;

// Runs in a signal handler, on the alternate stack.
typedef void TickHandler(void *client, Tick tick);

typedef struct Ticker {
  ClockKind kind;
  int refusal; // For the CPU timer: the errno value with which the task clock was refused.

  TickHandler *tick;
  void *client;
  uint64_t period;    // In nanoseconds, like the next two.
  uint64_t last_time; // Of the last tick, on CLOCK_MONOTONIC
  uint64_t last_cpu;  // and on the thread's CPU clock.
  unsigned rests;     // How many ticks have been let by since then,
  bool resting;       // and whether the next is to be.
  bool is_ahead;      // The task clock still has the short period of a head start.
  volatile bool held;
  size_t slot; // Among the thread's tickers.
  int signal;
  bool was_blocked; // That signal, before the ticker started.
  int event;
  timer_t timer;
} Ticker;

// Starts ticking for the calling thread. `kind` is TASK_CLOCK or WALL_CLOCK. Returns false, with
// errno set, if the thread has MAX_TICKERS or the system gives no clock at all. It borrows a
// signal, which for a thread's only ticker is SIGPROF.
//
// `head_start` is CPU time that an earlier ticker left without a tick. The first tick comes that
// much sooner, and stands for that time too.
bool ticker_start(Ticker *ticker, ClockKind kind, unsigned hz, uint64_t head_start,
                  TickHandler *tick, void *client);

// Holds back wall-clock ticks, which end system calls with EINTR. On release they come as one.
void ticker_hold(Ticker *ticker, bool held);

// No tick comes after this. Returns the nanoseconds since the last one.
uint64_t ticker_stop(Ticker *ticker);

// In the child of a fork, this takes the place of stopping the ticker, which is the parent's.
void ticker_disown(Ticker *ticker);

// The calling thread's ticker in a slot below MAX_TICKERS, or null.
Ticker *ticker_running(size_t slot);
