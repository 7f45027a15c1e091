// Whether a figure differs between two sets of runs by more than it does among the runs of one.
//
// A machine's noise multiplies a time, so the test is Student's, on logarithms. That noise now and
// then makes a run much slower, but never much faster, so the slowest fifth of each side is set
// aside. As in Yuen's test, each of those counts in the spread as the slowest run that is kept.
#pragma once

#include "profiler/analysis/matching.h"

// One figure, which is positive, in each run of a side. The runs are in order, fastest first.
typedef struct Series {
  const double *values;
  size_t count;
} Series;

static inline size_t runs_kept(size_t count) {
  const size_t fifth = 5;
  return count - count / fifth;
}

// Of the runs that are kept.
double series_mean(Series series);

// The natural logarithm of a ratio, and its standard error.
typedef struct LogRatio {
  double value;
  double error;
} LogRatio;

// AFTER's mean over BEFORE's. With one run on each side, the error is 0.
LogRatio compare_series(const Series sides[SIDE_COUNT]);

// How well that error is known; 0 for one run on each side.
static inline size_t degrees_of_freedom(size_t runs_before, size_t runs_after) {
  return runs_kept(runs_before) + runs_kept(runs_after) - 2;
}

// The value that Student's t exceeds with probability `tail`, which is under a half.
double critical_t(double tail, size_t freedom);
