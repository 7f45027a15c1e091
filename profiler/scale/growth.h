// How the cost of each procedure grows with the size of a program's input: a power of the size,
// fitted to profiles at several sizes. Results are in scratch memory.
//
// The cost of a user's procedure is taken to grow as its *steps* do, which are its calls and its
// loops' iterations. Those are exact. What has no steps, such as a built-in, goes by its samples.
#pragma once

#include "profiler/analysis/selection.h"

enum {
  FEWEST_SIZES = 3,      // With two, any power fits.
  PROJECTED_FACTOR = 10, // Rows are ranked at this many times the largest size.
};

typedef struct SizedProfile {
  uint64_t size;
  const Profile *profile; // It has counts of loops.
  uint64_t rounds;        // How often the program ran in it.
} SizedProfile;

typedef enum FitQuality {
  FIT_GOOD,
  FIT_CURVED, // No one power suits all sizes. The power is that between the two largest.
  FIT_LOOSE,  // There is too little to go by. The power leans towards its caller's, or towards 1.
} FitQuality;

typedef struct Fit {
  double power;
  FitQuality quality;
} Fit;

typedef struct GrowthRow {
  const Procedure *procedure; // Of the largest size's profile.
  const Procedure *caller;    // A built-in has a row for each of its callers. It is null otherwise.
  Fit fit;
  double nanoseconds; // Its self time in one round at the largest size,
  double projected;   // and at PROJECTED_FACTOR times that size.
} GrowthRow;

typedef struct Scaling {
  const SizedProfile *sizes; // Rising.
  size_t size_count;
  Fit fit;               // Of the whole run's time.
  double projected;      // Of all rows, selected or not.
  ARRAY(GrowthRow) rows; // Those that are selected, by falling `projected`.
} Scaling;

Scaling fit_growth(Vm *vm, const SizedProfile *sizes, size_t count, Selection selection);

static inline double round_nanoseconds(const SizedProfile *sized) {
  return (double)sized->profile->total.nanoseconds / (double)sized->rounds;
}

static inline const SizedProfile *largest_size(const Scaling *scaling) {
  return &scaling->sizes[scaling->size_count - 1];
}

// The row's share of the time at the largest size.
static inline double growth_row_percent(const Scaling *scaling, const GrowthRow *row) {
  double whole = round_nanoseconds(largest_size(scaling));
  return whole > 0 ? 100 * row->nanoseconds / whole : 0;
}
