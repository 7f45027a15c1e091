// A profile's observations, summed for each stack, zone, thread and kind of work seen together;
// and merged further, for readers that take only so many. Results are in scratch memory.
#pragma once

#include "profiler/export/stacks.h"

typedef struct StackSum {
  StackId stack;
  ZoneId zone;
  Work work; // WORK_COUNT for allocations.
  Weight weight;
  ThreadIndex thread;
} StackSum;

typedef struct StackSums {
  ARRAY(StackSum) list;

  // For merge_light_sums().
  const Stacks *stacks;
  Measure measure;
  uint64_t total;
  uint64_t ceiling; // The most that a merged sum may weigh; 0 before the first merge.
  unsigned short random_state[3];
} StackSums;

// Of the samples, if `measure` is MEASURE_TIME; of the allocations, if it is MEASURE_BYTES.
StackSums sum_stacks(const Export *export, const Stacks *stacks, Measure measure);

// Makes the list shorter; it must have two sums or more. Light sums join similar ones, and keep the
// stack of one of them, which is drawn by weight. So totals stay exact, and no stack gains or loses
// on average. The result is the same on every run.
void merge_light_sums(Vm *vm, StackSums *sums);
