// Whether a difference between two profiles is more than sampling error.
//
// An amount is turned back into the samples that it stands for, at its own run's rate. Two
// likelihood-ratio (G) tests then ask whether the amount changed, and whether its share of the run
// did. Each must exceed 2 ln(2 m / 0.05), where m is the number of rows that are judged. By
// Chernoff's bound and Bonferroni's, equal runs then get any mark in under 5% of comparisons.
#pragma once

#include "profiler/analysis/matching.h"

// A whole run.
typedef struct Population {
  uint64_t amount; // Nanoseconds, or bytes.
  uint64_t samples;
  double effective_samples; // Of equal weight, that would tell as much; see Kish's design effect.
} Population;

Population time_population(const Profile *profile);
Population byte_population(const Profile *profile);

typedef struct Comparison {
  Population runs[SIDE_COUNT];
  size_t rows; // How many will be judged.
} Comparison;

typedef enum Significance {
  VERDICT_NOISE,   // The amount is the same, within sampling error.
  VERDICT_IN_STEP, // It changed, but its share did not follow: as on a slower or faster machine.
  VERDICT_CHANGED, // It changed, and its share moved the same way.
} Significance;

// The amounts are parts of their runs' amounts.
Significance judge_change(const Comparison *comparison, uint64_t before, uint64_t after);
