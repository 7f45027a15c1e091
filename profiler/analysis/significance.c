// The two tests. Counts are not whole numbers, since samples stand for slightly unequal amounts.

#include "profiler/analysis/significance.h"

#include <math.h>

static const double false_alarm_rate = 0.05;

Population time_population(const Profile *profile) {
  Cost total = profile->total;
  return (Population){total.nanoseconds, total.samples, (double)total.samples};
}

// The gap between samples of allocation grows during a run, so their weights are far from equal.
Population byte_population(const Profile *profile) {
  Population population = {0};
  double squares = 0;
  for (size_t i = 0; i < profile->timeline.allocations.count; i++) {
    const Allocation *allocation = &profile->timeline.allocations.items[i];
    population.amount += allocation->bytes;
    population.samples += 1 + allocation->merged;
    squares += pow((double)allocation->bytes, 2) / (1 + (double)allocation->merged);
  }
  if (squares > 0)
    population.effective_samples = pow((double)population.amount, 2) / squares;
  return population;
}

static double g_term(double observed, double expected) {
  return observed > 0 ? 2 * observed * log(observed / expected) : 0;
}

// The G statistic for counts that should be in proportion to `weights`.
static double g_statistic(const double counts[SIDE_COUNT], const double weights[SIDE_COUNT]) {
  double scale = (counts[BEFORE] + counts[AFTER]) / (weights[BEFORE] + weights[AFTER]);
  return g_term(counts[BEFORE], scale * weights[BEFORE]) +
         g_term(counts[AFTER], scale * weights[AFTER]);
}

Significance judge_change(const Comparison *comparison, uint64_t before, uint64_t after) {
  const uint64_t amounts[] = {[BEFORE] = before, [AFTER] = after};
  double sizes[SIDE_COUNT];
  double rates[SIDE_COUNT];
  double inside[SIDE_COUNT];
  double outside[SIDE_COUNT];
  for (Side side = 0; side < SIDE_COUNT; side++) {
    Population run = comparison->runs[side];
    if (run.samples == 0 || run.amount == 0)
      return VERDICT_NOISE;
    sizes[side] = run.effective_samples;
    rates[side] = sizes[side] / (double)run.amount;
    inside[side] = rates[side] * (double)amounts[side];
    outside[side] = fmax(0, sizes[side] - inside[side]);
  }

  double threshold = 2 * log(2 * fmax(1, (double)comparison->rows) / false_alarm_rate);
  if (g_statistic(inside, rates) <= threshold)
    return VERDICT_NOISE;
  bool share_changed = g_statistic(inside, sizes) + g_statistic(outside, sizes) > threshold;
  bool share_rose = inside[AFTER] / sizes[AFTER] > inside[BEFORE] / sizes[BEFORE];
  return share_changed && share_rose == (after > before) ? VERDICT_CHANGED : VERDICT_IN_STEP;
}
