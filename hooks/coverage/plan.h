// Where to count: from a clause's landmarks to the few probes that give their counts.
#pragma once

#include "vm/api/code.h"

// One counter's part in a landmark's count.
typedef struct Term {
  uint32_t landmark; // An index of Code.landmarks,
  bool outcome;      // and for a test, which of its two counts.
  bool subtracted;   // Never all of a count's terms, and not needed to tell whether it is zero.
  uint32_t counter;  // An index of Code.hits: an instruction's, or an edge's.
} Term;

typedef ARRAY(Term) Terms;

// The terms of all landmarks, in their order, for the caller to free. A test that can go only one
// way, or whose two ways lead to the same place, has none.
Terms plan_counters(const Code *clause);
