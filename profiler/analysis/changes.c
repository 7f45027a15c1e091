// The runs of each side are matched with each other, then the sides are, and then each row is
// judged.

#include "profiler/analysis/changes.h"

#include "profiler/analysis/spread.h"
#include "vm/api/values.h"
#include "vm/base/order.h"

#include <math.h>
#include <sys/param.h>

// With nothing changed, the total is taken to have grown in this share of comparisons, and so is
// some one of the rows.
static const double false_growth_rate = 0.01;

static const double bound_tail = 0.05;
static const double normal_bound = 1.645; // The standard errors that leave that tail.

// A row that has grown by less than this share of the whole run fails no comparison.
static const double least_failing_share = 0.01;

// Gathering.

typedef struct TalliedRun {
  const Profile *profile;
  uint64_t amount;
  Tally tally;
  const uint32_t *things; // For each of the tally's things, its index among those of the side.
} TalliedRun;

typedef struct TalliedSide {
  TalliedRun *runs;
  size_t count;
  ARRAY(Features) things; // That any run has.
} TalliedSide;

static Population population_of(const Profile *profile, bool in_bytes) {
  return in_bytes ? byte_population(profile) : time_population(profile);
}

static int compare_runs(const void *first, const void *second) {
  return rising(((const TalliedRun *)first)->amount, ((const TalliedRun *)second)->amount);
}

static const uint32_t *add_things(Vm *vm, TalliedSide *side, const Tally *tally) {
  Matching matching =
      match_unedited(vm, (FeatureList[]){[BEFORE] = {side->things.items, side->things.count},
                                         [AFTER] = {tally->features.items, tally->features.count}});
  uint32_t *things = SCRATCH(vm, uint32_t, tally->features.count);
  for (size_t i = 0; i < tally->features.count; i++) {
    things[i] = matching.matches[i].index[BEFORE];
    if (things[i] == NO_INDEX) {
      things[i] = (uint32_t)side->things.count;
      SCRATCH_PUSH(vm, side->things, tally->features.items[i]);
    }
  }
  return things;
}

static TalliedSide tally_side(Vm *vm, const ChangeRequest *request, const Profile *profile) {
  TalliedSide side = {SCRATCH(vm, TalliedRun, run_count(profile)), .count = run_count(profile)};
  for (size_t i = 0; i < side.count; i++) {
    TalliedRun *run = &side.runs[i];
    run->profile = run_at(profile, i);
    run->amount = population_of(run->profile, request->in_bytes).amount;
    run->tally = request->tally(vm, run->profile, request->context);
    run->things = add_things(vm, &side, &run->tally);
  }
  qsort(side.runs, side.count, sizeof *side.runs, compare_runs);
  return side;
}

static Change *change_at(Vm *vm, Changes *changes, uint32_t index) {
  Change *change = &changes->items[index];
  if (index == changes->count) {
    changes->count++;
    for (Side side = 0; side < SIDE_COUNT; side++)
      change->runs[side] = SCRATCH(vm, Figures, changes->run_counts[side]);
  }
  return change;
}

static void add_row(Changes *changes, Change *change, Side side, size_t run, TallyRow row) {
  Figures *figures = &change->runs[side][run];
  figures->amount += row.amount;
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
    change->is_counted[kind] |= changes->has_counts[kind] && row.is_counted[kind];
    if (change->is_counted[kind]) {
      figures->counts[kind] += row.counts[kind];
      changes->items[0].runs[side][run].counts[kind] += row.counts[kind];
    }
  }
}

static void merge_tallies(Vm *vm, Changes *changes, const TalliedSide sides[SIDE_COUNT]) {
  FeatureList features[SIDE_COUNT];
  size_t most = 1;
  for (Side side = 0; side < SIDE_COUNT; side++) {
    features[side] = (FeatureList){sides[side].things.items, sides[side].things.count};
    for (size_t i = 0; i < sides[side].count; i++)
      most += sides[side].runs[i].tally.rows.count;
  }
  Matching matching = match_features(vm, features);

  changes->items = SCRATCH(vm, Change, most);
  Change *total = change_at(vm, changes, 0);
  memcpy(total->is_counted, changes->has_counts, sizeof total->is_counted);
  uint32_t *path = SCRATCH(vm, uint32_t, most); // To the last row, from the root.
  Map children = scratch_map(vm);
  for (Side side = 0; side < SIDE_COUNT; side++) {
    for (size_t i = 0; i < sides[side].count; i++) {
      const TalliedRun *run = &sides[side].runs[i];
      total->runs[side][i].amount = run->amount;
      for (size_t j = 0; j < run->tally.rows.count; j++) {
        TallyRow row = run->tally.rows.items[j];
        IndexKey key = {path[row.depth], matching.match_of[side][run->things[row.thing]]};
        path[row.depth + 1] = map_intern(&children, key, changes->count);
        Change *change = change_at(vm, changes, path[row.depth + 1]);
        change->parent = path[row.depth];
        change->caption = &run->tally.captions.items[row.thing];
        change->is_tail_call = row.is_tail_call;
        add_row(changes, change, side, i, row);
      }
    }
  }
}

static uint64_t rounded_mean(uint64_t sum, size_t count) {
  return (sum + count / 2) / MAX(count, 1);
}

// Noise does not touch a count, so every run has a say in its mean.
static Figures mean_figures(Changes *changes, const Figures *runs, size_t count) {
  Figures mean = {0};
  size_t kept = runs_kept(count);
  for (size_t i = 0; i < kept; i++)
    mean.amount += runs[i].amount;
  mean.amount = rounded_mean(mean.amount, kept);
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
    for (size_t i = 0; i < count; i++) {
      mean.counts[kind] += runs[i].counts[kind];
      changes->counts_vary |= runs[i].counts[kind] != runs[0].counts[kind];
    }
    mean.counts[kind] = rounded_mean(mean.counts[kind], count);
  }
  return mean;
}

// A table shows whatever took time or has another count. A tree leaves out what is small on both
// sides.
static void choose_rows(Changes *changes) {
  uint64_t tops[SIDE_COUNT] = {0};
  for (size_t i = 1; i < changes->count; i++)
    for (Side side = 0; side < SIDE_COUNT && changes->items[i].parent == 0; side++)
      tops[side] += changes->items[i].mean[side].amount;

  changes->items[0].is_shown = true;
  for (size_t i = 1; i < changes->count; i++) {
    Change *change = &changes->items[i];
    const Figures *mean = change->mean;
    change->is_shown = memcmp(mean[BEFORE].counts, mean[AFTER].counts, sizeof mean->counts) != 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
      double least = changes->is_tree ? (double)tops[side] * LEAST_TREE_PERCENT / 100 : 0;
      change->is_shown |= mean[side].amount > 0 && (double)mean[side].amount >= least;
    }
    changes->comparison.rows += change->is_shown;
  }
}

// Judging.

typedef struct Judge {
  const Changes *changes;
  double grains[SIDE_COUNT]; // The amount that one sample stands for.
  double *values[SIDE_COUNT];
  double critical_for_total; // These three are in standard errors.
  double critical_for_row;
  double bound;
} Judge;

static Judge make_judge(Vm *vm, const Changes *changes) {
  Judge judge = {changes, .bound = normal_bound};
  for (Side side = 0; side < SIDE_COUNT; side++) {
    Population sum = changes->comparison.runs[side];
    judge.grains[side] = fmax(1, (double)sum.amount / fmax(1, sum.effective_samples));
    judge.values[side] = SCRATCH(vm, double, changes->run_counts[side]);
  }
  if (changes->freedom > 0) {
    double rows = (double)MAX(1, changes->comparison.rows);
    judge.critical_for_total = critical_t(false_growth_rate, changes->freedom);
    judge.critical_for_row = critical_t(false_growth_rate / rows, changes->freedom);
    judge.bound = critical_t(bound_tail, changes->freedom);
  }
  return judge;
}

// The change in a row's amount, or in its share of each run. A few runs may agree by chance, so
// the error is at least that of sampling. Only the total of time is measured, and not sampled.
static LogRatio estimate(const Judge *judge, const Change *change, bool of_share) {
  const Changes *changes = judge->changes;
  const Change *total = &changes->items[0];
  bool is_sampled = change != total || changes->in_bytes || changes->freedom == 0;
  double least = is_sampled ? fmin(judge->grains[BEFORE], judge->grains[AFTER]) / 2 : 1;
  Series series[SIDE_COUNT];
  double sampling_variance = 0;
  for (Side side = 0; side < SIDE_COUNT; side++) {
    series[side] = (Series){judge->values[side], changes->run_counts[side]};
    for (size_t i = 0; i < series[side].count; i++)
      judge->values[side][i] = fmax(least, (double)change->runs[side][i].amount) /
                               (of_share ? fmax(least, (double)total->runs[side][i].amount) : 1);
    double mean = fmax(least, (double)change->mean[side].amount);
    double others = of_share ? fmax(0, 1 - series_mean(series[side])) : 1;
    sampling_variance +=
        others * judge->grains[side] / (mean * (double)runs_kept(series[side].count));
  }
  LogRatio ratio = compare_series(series);
  ratio.error = fmax(ratio.error, is_sampled ? sqrt(sampling_variance) : 0);
  return ratio;
}

static Significance judge_by_spread(const Judge *judge, const Change *change, LogRatio amount) {
  bool is_total = change == &judge->changes->items[0];
  double critical = is_total ? judge->critical_for_total : judge->critical_for_row;
  if (fabs(amount.value) <= critical * amount.error)
    return VERDICT_NOISE;
  LogRatio share = estimate(judge, change, true);
  return fabs(share.value) > critical * share.error && (share.value > 0) == (amount.value > 0)
             ? VERDICT_CHANGED
             : VERDICT_IN_STEP;
}

static void judge_row(const Judge *judge, Change *change) {
  LogRatio ratio = estimate(judge, change, false);
  change->growth = (Growth){100 * expm1(ratio.value - judge->bound * ratio.error),
                            100 * expm1(ratio.value + judge->bound * ratio.error)};
  change->verdict = judge->changes->freedom > 0
                        ? judge_by_spread(judge, change, ratio)
                        : judge_change(&judge->changes->comparison, change->mean[BEFORE].amount,
                                       change->mean[AFTER].amount);
}

static bool has_grown(const Change *change) {
  return change->verdict != VERDICT_NOISE &&
         change->mean[AFTER].amount > change->mean[BEFORE].amount;
}

// A row that is new may be old work under another name, so it fails only if the total has grown.
static bool fails_gate(const ChangeRequest *request, const Change *total, const Change *change) {
  if (!request->gate.is_set || !has_grown(change) || change->growth.least <= request->gate.percent)
    return false;
  if (change == total)
    return request->gates_total;
  uint64_t before = change->mean[BEFORE].amount;
  return (before > 0 || has_grown(total)) &&
         (double)(change->mean[AFTER].amount - before) >=
             least_failing_share * (double)total->mean[BEFORE].amount;
}

Changes find_changes(Vm *vm, const ChangeRequest *request) {
  Changes changes = {.in_bytes = request->in_bytes};
  TalliedSide sides[SIDE_COUNT];
  for (Side side = 0; side < SIDE_COUNT; side++) {
    sides[side] = tally_side(vm, request, request->profiles[side]);
    changes.run_counts[side] = sides[side].count;
    changes.comparison.runs[side] = population_of(request->profiles[side], request->in_bytes);
  }
  const Tally *tally = &sides[AFTER].runs[0].tally;
  const Profile *const *profiles = request->profiles;
  changes.title = tally->title;
  changes.is_tree = tally->is_tree;
  changes.has_counts[COUNT_CALLS] =
      tally->has_counts && profiles[BEFORE]->counted && profiles[AFTER]->counted;
  changes.has_counts[COUNT_ITERATIONS] =
      tally->has_counts && profiles[BEFORE]->counted_loops && profiles[AFTER]->counted_loops;
  changes.freedom = degrees_of_freedom(sides[BEFORE].count, sides[AFTER].count);

  merge_tallies(vm, &changes, sides);
  for (size_t i = 0; i < changes.count; i++)
    for (Side side = 0; side < SIDE_COUNT; side++)
      changes.items[i].mean[side] =
          mean_figures(&changes, changes.items[i].runs[side], changes.run_counts[side]);
  choose_rows(&changes);

  Judge judge = make_judge(vm, &changes);
  for (size_t i = 0; i < changes.count; i++) {
    Change *change = &changes.items[i];
    if (!change->is_shown)
      continue;
    judge_row(&judge, change);
    change->fails = fails_gate(request, &changes.items[0], change);
    changes.fails |= change->fails;
  }
  return changes;
}
