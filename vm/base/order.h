// Comparisons for qsort().
#pragma once

#include <stdint.h>

// The lesser comes first.
static inline int rising(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

// The greater comes first.
static inline int falling(uint64_t a, uint64_t b) {
  return rising(b, a);
}
