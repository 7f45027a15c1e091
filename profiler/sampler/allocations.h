// Sampling allocation by bytes, and blaming collections on what was allocated.
//
// The gaps between samples are exponential, so every byte is as likely to be chosen as any other,
// whatever the rhythm of the program; and a sample stands for the mean gap.
#pragma once

#include "profiler/sampler/locator.h"

typedef struct AllocationCause {
  Whereabouts where;
  uint64_t bytes;
} AllocationCause;

typedef struct AllocationSampler {
  const struct AllocationRate *rate;
  uint64_t bytes;    // That the samples so far stand for.
  uint64_t interval; // The mean of the gap that is being waited out.
  unsigned short random_state[3];

  ARRAY(AllocationCause) causes; // The samples since the last collection, and a few before it.
  size_t fresh_causes;           // How many of them are since.
  double blame;                  // From 0 to 1: how far through their bytes its last tick went.
} AllocationSampler;

void allocations_init(AllocationSampler *sampler, ProfileMode mode);
void allocations_free(AllocationSampler *sampler);

// The bytes until the next sample. It is further off after one that had many frames to read.
size_t allocations_next_gap(AllocationSampler *sampler, size_t frame_count);

// Notes the sample that ended the gap, and returns the bytes that it stands for.
uint64_t allocations_add(AllocationSampler *sampler, Whereabouts where, size_t overshoot);

// How many objects of that size those bytes are. It rounds at random, so that sums stay right.
uint64_t allocations_objects(AllocationSampler *sampler, uint64_t bytes, size_t object_bytes);

void allocations_note_collection(AllocationSampler *sampler);

// Chooses where to charge a tick of the last collection: among the allocations that led to it, in
// proportion to bytes. Leaves `where` alone if none was ever sampled.
void allocations_blame(AllocationSampler *sampler, Whereabouts *where);
