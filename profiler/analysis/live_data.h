// The sums of a census of the heap, and how they have grown since another. Results are in scratch
// memory. Each function's `base` may be null, and then all that is alive counts as growth.
#pragma once

#include "profiler/analysis/label.h"
#include "profiler/analysis/selection.h"

typedef struct LiveSum {
  Bulk now;
  Bulk before;
} LiveSum;

static inline int64_t growth_of(LiveSum sum) {
  return (int64_t)(sum.now.bytes - sum.before.bytes);
}

// One retainer with all that is beneath it. In a comparison, what a root holds alone and what it
// shares are one branch, since a running program's frames come to share one thing and then another.
typedef struct HeapBranch {
  uint32_t parent;
  TermId term;
  TermId sharer; // As in a Retainer.
  LiveSum sum;
  uint32_t first_child; // These two go by falling growth, and are 0 for none.
  uint32_t next_sibling;
} HeapBranch;

// The first stands for all the roots. A parent's index is below its children's.
typedef ARRAY(HeapBranch) HeapBranches;

HeapBranches retainer_branches(Vm *vm, const Profile *profile, const Profile *base);

// A row of the types view or of the sites view.
typedef struct LiveRow {
  TermId term; // NO_INDEX for a site.
  ShownName name;
  const char *place; // Or "".
  LiveSum sum;
} LiveRow;

// By falling growth.
typedef ARRAY(LiveRow) LiveRows;

LiveRows type_rows(Vm *vm, const Profile *profile, const Profile *base, Selection selection);
LiveRows site_rows(Vm *vm, const Profile *profile, const Profile *base, Selection selection);

// For each term, whether the selection has it. Terms are selected as procedures are.
const bool *selected_terms(Vm *vm, const Profile *profile, Selection selection);

// As `listeners` or `frame of main`, and safe in a terminal.
ShownName term_label(Vm *vm, const HeapTerm *term);

// FILE:LINE:COLUMN, or "".
const char *term_place(Vm *vm, const Profile *profile, const HeapTerm *term);
