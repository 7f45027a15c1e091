// Where a program's time has gone so far. The difference of two readings says that of a call.
//
// What is evaluated at a stop is left out once the program resumes; see hooks_pause().
#pragma once

#include "vm/api/run.h"

// In nanoseconds. The last three are parts of the first.
typedef struct TimeUsage {
  int64_t elapsed; // As hooks_clock().
  int64_t collecting;
  int64_t compiling;
  int64_t off_cpu; // Waiting, or ready to run while the CPU ran another thread or process.
} TimeUsage;

enum {
  // Reading the CPU's clock takes a system call, so `off_cpu` is brought up to date only when it is
  // this many nanoseconds old, and may be that much behind.
  OFF_CPU_RESOLUTION = 50000
};

// It costs little more than hooks_clock(), and is good until the next reading.
const TimeUsage *usage_now(Vm *vm);

// What has been used since an earlier reading. The parts never add up to more than the whole.
TimeUsage usage_between(TimeUsage earlier, TimeUsage later);

// The rest is for hooks/core/.

typedef struct Stopwatch {
  TimeUsage latest;
  TimeUsage left_out;  // What the process has used besides.
  int64_t cpu_read_at; // When the CPU's clock was last read,
  int64_t cpu_lag;     // and how far behind the monotonic clock it was.
} Stopwatch;

// For pauses: a reading in which nothing is behind, and making the next ones go on from it.
TimeUsage usage_now_exactly(Vm *vm);
void usage_set_back(Vm *vm, TimeUsage reading);

// Readings are those of the running thread, for which the others' work is time off the CPU. This
// takes the work that the new thread has done so far, and gives that of the former one.
int64_t usage_switch_thread(Vm *vm, int64_t worked);
