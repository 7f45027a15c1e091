// The test's arithmetic, and Student's distribution.

#include "profiler/analysis/spread.h"

#include "vm/base/assert.h"

#include <math.h>
#include <sys/param.h>

double series_mean(Series series) {
  size_t kept = runs_kept(series.count);
  double sum = 0;
  for (size_t i = 0; i < kept; i++)
    sum += series.values[i];
  return sum / (double)kept;
}

static double winsorised_log(Series series, size_t index) {
  ASSERT(series.values[index] > 0);
  return log(series.values[MIN(index, runs_kept(series.count) - 1)]);
}

static double squared_deviations(Series series) {
  double mean = 0;
  for (size_t i = 0; i < series.count; i++)
    mean += winsorised_log(series, i) / (double)series.count;
  double sum = 0;
  for (size_t i = 0; i < series.count; i++)
    sum += pow(winsorised_log(series, i) - mean, 2);
  return sum;
}

LogRatio compare_series(const Series sides[SIDE_COUNT]) {
  Series before = sides[BEFORE];
  Series after = sides[AFTER];
  size_t freedom = degrees_of_freedom(before.count, after.count);
  double variance =
      (squared_deviations(before) + squared_deviations(after)) / (double)MAX(freedom, 1);
  return (LogRatio){
      log(series_mean(after) / series_mean(before)),
      sqrt(variance / (double)runs_kept(before.count) + variance / (double)runs_kept(after.count))};
}

// The probability that |t| is under sqrt(freedom) tan(angle). For a whole number of degrees of
// freedom it is a finite sum of powers of the cosine.
static double central_probability(double angle, size_t freedom) {
  bool is_odd = freedom % 2 == 1;
  double term = is_odd ? cos(angle) : 1;
  double sum = 0;
  for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= pow(cos(angle), 2) * (double)(power + 1) / (double)(power + 2);
  }
  return is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double critical_t(double tail, size_t freedom) {
  ASSERT(freedom > 0);
  const int halvings = 50;
  double low = 0;
  double high = M_PI_2;
  for (int i = 0; i < halvings; i++) {
    double middle = (low + high) / 2;
    if (central_probability(middle, freedom) < 1 - 2 * tail)
      low = middle;
    else
      high = middle;
  }
  return sqrt((double)freedom) * tan(low);
}
