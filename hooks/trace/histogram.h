// Counts of durations, from which any percentile can be read to within 1%.
//
// Each doubling of the duration has the same number of equal buckets, which get their memory when
// the first of them is used. So the size depends on the range of the durations, not their number.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
  BUCKET_BITS = 6,
  BUCKETS_PER_BAND = 1 << BUCKET_BITS,
  // The first band has a bucket for each nanosecond from 0, and each other band is one doubling.
  BAND_COUNT = 64 - BUCKET_BITS,
};

// A zeroed one is empty.
typedef struct Histogram {
  uint64_t count;
  int64_t greatest;
  uint64_t *bands[BAND_COUNT];
} Histogram;

void histogram_add(Histogram *histogram, int64_t nanoseconds);

// Replaces a duration that was added by one that is no shorter.
void histogram_lengthen(Histogram *histogram, int64_t before, int64_t after);

// The least duration that this share of all do not exceed. The histogram must not be empty.
int64_t histogram_percentile(const Histogram *histogram, unsigned percent);

// The least duration that belongs to a band, and how many durations the band has.
int64_t band_start(size_t band);
uint64_t histogram_band_count(const Histogram *histogram, size_t band);

void histogram_free(Histogram *histogram);
