#include "hooks/trace/histogram.h"

#include "vm/base/assert.h"
#include "vm/base/memory.h"

// The base-two logarithm of the width of each bucket in a band.
static size_t width_bits(size_t band) {
  return band == 0 ? 0 : band - 1;
}

int64_t band_start(size_t band) {
  return band == 0 ? 0 : (int64_t)BUCKETS_PER_BAND << width_bits(band);
}

static uint64_t *bucket_of(Histogram *histogram, int64_t nanoseconds) {
  ASSERT(nanoseconds >= 0);
  size_t band = nanoseconds < BUCKETS_PER_BAND ? 0 : BAND_COUNT - __builtin_clzll(nanoseconds);
  if (!histogram->bands[band])
    histogram->bands[band] = must_allocate(BUCKETS_PER_BAND * sizeof(uint64_t));
  return &histogram->bands[band][(nanoseconds >> width_bits(band)) % BUCKETS_PER_BAND];
}

void histogram_add(Histogram *histogram, int64_t nanoseconds) {
  ++*bucket_of(histogram, nanoseconds);
  histogram->count++;
  if (nanoseconds > histogram->greatest)
    histogram->greatest = nanoseconds;
}

void histogram_lengthen(Histogram *histogram, int64_t before, int64_t after) {
  ASSERT(before <= after && *bucket_of(histogram, before) > 0);
  --*bucket_of(histogram, before);
  histogram->count--;
  histogram_add(histogram, after);
}

int64_t histogram_percentile(const Histogram *histogram, unsigned percent) {
  ASSERT(histogram->count > 0);
  const uint64_t rank = (histogram->count * percent + 99) / 100;
  uint64_t passed = 0;
  for (size_t band = 0; rank < histogram->count && band < BAND_COUNT; band++) {
    const int64_t width = INT64_C(1) << width_bits(band);
    for (int64_t i = 0; histogram->bands[band] && i < BUCKETS_PER_BAND; i++) {
      passed += histogram->bands[band][i];
      int64_t middle = band_start(band) + i * width + width / 2;
      if (passed >= rank)
        return middle < histogram->greatest ? middle : histogram->greatest;
    }
  }
  return histogram->greatest;
}

uint64_t histogram_band_count(const Histogram *histogram, size_t band) {
  uint64_t count = 0;
  for (size_t i = 0; histogram->bands[band] && i < BUCKETS_PER_BAND; i++)
    count += histogram->bands[band][i];
  return count;
}

void histogram_free(Histogram *histogram) {
  for (size_t band = 0; band < BAND_COUNT; band++)
    free(histogram->bands[band]);
}
