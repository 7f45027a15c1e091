// It draws from a generator of its own, so the program's random numbers are not disturbed.
#include "profiler/sampler/allocations.h"

#include <math.h>

// The mean gap, in bytes, grows with the bytes so far: a short run has samples enough, and a long
// one pays little.
typedef struct AllocationRate {
  uint64_t shortest;
  uint64_t longest;
  uint64_t bytes_per_growth;
} AllocationRate;

static const AllocationRate usual_rate = {16 << 10, 16 << 20, 512};
static const AllocationRate alloc_mode_rate = {2 << 10, 1 << 20, 2048};

enum {
  FREE_FRAMES = 16,          // A sample that reads more frames than this
  BYTES_PER_FRAME = 4 << 10, // is paid for with a gap this long for each.
  MIN_BLAMED_CAUSES = 16,    // With fewer, one large object would get more than its share.
};

void allocations_init(AllocationSampler *sampler, ProfileMode mode) {
  *sampler = (AllocationSampler){.rate = mode == MODE_ALLOC ? &alloc_mode_rate : &usual_rate};
  uint64_t seed = clock_nanoseconds(CLOCK_MONOTONIC);
  memcpy(sampler->random_state, &seed, sizeof sampler->random_state);
  sampler->blame = erand48(sampler->random_state);
}

void allocations_free(AllocationSampler *sampler) {
  free(sampler->causes.items);
}

size_t allocations_next_gap(AllocationSampler *sampler, size_t frame_count) {
  const AllocationRate *rate = sampler->rate;
  uint64_t mean = rate->shortest + sampler->bytes / rate->bytes_per_growth;
  if (mean > rate->longest)
    mean = rate->longest;
  if (frame_count > FREE_FRAMES && mean < (frame_count - FREE_FRAMES) * BYTES_PER_FRAME)
    mean = (frame_count - FREE_FRAMES) * BYTES_PER_FRAME;
  sampler->interval = mean;
  return (size_t)(-log(1 - erand48(sampler->random_state)) * (double)mean) + 1;
}

uint64_t allocations_add(AllocationSampler *sampler, Whereabouts where, size_t overshoot) {
  uint64_t bytes = sampler->interval + overshoot;
  sampler->bytes += bytes;
  ARRAY_PUSH(sampler->causes, (AllocationCause){where, bytes});
  sampler->fresh_causes++;
  return bytes;
}

uint64_t allocations_objects(AllocationSampler *sampler, uint64_t bytes, size_t object_bytes) {
  return (uint64_t)((double)bytes / (double)object_bytes + erand48(sampler->random_state));
}

void allocations_note_collection(AllocationSampler *sampler) {
  size_t count = sampler->causes.count;
  ASSERT(sampler->fresh_causes <= count);
  size_t kept =
      sampler->fresh_causes > MIN_BLAMED_CAUSES ? sampler->fresh_causes : MIN_BLAMED_CAUSES;
  if (kept < count) {
    AllocationCause *causes = sampler->causes.items;
    memmove(causes, causes + count - kept, kept * sizeof *causes);
    sampler->causes.count = kept;
  }
  sampler->fresh_causes = 0;
}

// Steps of the golden ratio cover the bytes evenly, however few of them are taken.
void allocations_blame(AllocationSampler *sampler, Whereabouts *where) {
  const double golden_step = 0.6180339887498949;
  sampler->blame = fmod(sampler->blame + golden_step, 1);
  uint64_t bytes = 0;
  for (size_t i = 0; i < sampler->causes.count; i++)
    bytes += sampler->causes.items[i].bytes;
  uint64_t chosen = (uint64_t)(sampler->blame * (double)bytes);
  uint64_t passed = 0;
  for (size_t i = 0; i < sampler->causes.count && passed <= chosen; i++) {
    *where = sampler->causes.items[i].where;
    passed += sampler->causes.items[i].bytes;
  }
}
