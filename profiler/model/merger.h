// Adding whole profiles up into one that every view, export and recording can take.
//
// The runs follow each other in time. A source is shared if its text and the last part of its name
// are the same, and then so are its procedures and their bytecode. Each unit of native code stays
// apart, under a new number.
#pragma once

#include "profiler/model/profile.h"

// Start with `sum` set to an empty profile, which the merger borrows, and the rest zeroed.
typedef struct Merger {
  Profile *sum;
  size_t run_count;
  uint32_t unit_count;
  double asked_ticks; // What the runs' rates and times come to.
  void *known;        // A search tree, from the descriptions of entries to their indices.
} Merger;

// Returns null; or, having added nothing, the end of a sentence on why the run does not belong.
const char *merger_add(Merger *merger, const Profile *run);

// Frees what the merger itself holds. The sum stays.
void merger_free(Merger *merger);
