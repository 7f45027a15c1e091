// What changed from one profile to another, each of which may be several runs of one job. The
// tallies of all runs are merged into one tree of changes, in which a flat view's rows are all at
// the top. Results are in scratch memory.
#pragma once

#include "profiler/analysis/significance.h"
#include "profiler/analysis/tally.h"

#define LEAST_TREE_PERCENT 0.5 // Of a whole tree. Smaller rows are left out.

// The growth above which a comparison fails.
typedef struct Gate {
  bool is_set;
  double percent;
} Gate;

// Growth in percent. Each bound alone holds with 95% confidence.
typedef struct Growth {
  double least;
  double most;
} Growth;

// What one run has for a row.
typedef struct Figures {
  uint64_t amount;
  uint64_t counts[COUNT_KINDS];
} Figures;

typedef struct Change {
  uint32_t parent;
  const Caption *caption; // The newer, if there are two. The total has none.
  bool is_tail_call;      // Likewise.
  bool is_counted[COUNT_KINDS];
  Figures *runs[SIDE_COUNT]; // Fastest first.
  Figures mean[SIDE_COUNT];  // The amount is that of the runs that are kept; see spread.h.

  bool is_shown; // It is worth a row. The rest is set only if it is.
  Significance verdict;
  Growth growth;
  bool fails;
} Change;

typedef struct Changes {
  const char *title; // As in a Tally.
  bool is_tree;
  bool in_bytes;
  bool has_counts[COUNT_KINDS];
  bool counts_vary; // Between the runs of a side.
  size_t run_counts[SIDE_COUNT];
  size_t freedom;        // See spread.h. If it is 0, sampling error is all that is known.
  Comparison comparison; // Its populations are the sums of all runs.

  Change *items; // The first is the root, and stands for the whole run.
  size_t count;
  bool fails;
} Changes;

typedef struct ChangeRequest {
  const Profile *profiles[SIDE_COUNT];
  bool in_bytes;
  Gate gate;
  bool gates_total; // And not only the rows.
  Tally (*tally)(Vm *vm, const Profile *run, const void *context);
  const void *context;
} ChangeRequest;

Changes find_changes(Vm *vm, const ChangeRequest *request);

static inline uint64_t distance(uint64_t a, uint64_t b) {
  return a > b ? a - b : b - a;
}

// The growth in percent, from a figure that is not 0.
static inline double percent_more(uint64_t before, uint64_t after) {
  return 100 * ((double)after - (double)before) / (double)before;
}
