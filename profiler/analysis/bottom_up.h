// The call tree turned upside down. Results are in scratch memory.
#pragma once

#include "profiler/analysis/summary.h"

typedef struct BottomUp {
  // A top row for each selected procedure, with its self time. Each row is followed by its callers,
  // costliest first, among which that time is shared out. A row's time is in `self`, and again in
  // `cumulative`. Recursion is folded as in tree_rows().
  Rows rows;
  size_t pruned; // Branches that were too small to follow.
} BottomUp;

// The top row of `subject`, unless that is #f, has all the time that it was active. A row needs
// `least_percent` of the selected time, which bounds the work: the whole inverted tree can be as
// large as the square of the profile.
BottomUp bottom_up_rows(Vm *vm, const Profile *profile, Selection selection, Value subject,
                        double least_percent);
