// The largest size's profile decides which rows there are. Each then gets its steps and its samples
// from every size, and a line is fitted to their logarithms by weighted least squares.

#include "profiler/scale/growth.h"

#include "profiler/analysis/matching.h"
#include "profiler/analysis/sums.h"

#include <math.h>

// The relative error of a time, however many samples it has, since a machine's speed drifts.
static const double drift = 0.1;

static const double bend_allowed = 0.1; // By which the power between two sizes may miss the fit.
static const double errors_allowed = 2; // Standard errors, besides.
static const double loose_error = 0.35; // A power with a greater standard error is loose.
static const double prior_error = 0.5;  // By which a built-in's power tends to miss its caller's.
static const double steepest_projected = 100; // A greater power could overflow.

// Fitting.

// The logarithms of a size and of a cost, and the variance of the second.
typedef struct Point {
  double x;
  double y;
  double variance;
} Point;

typedef struct Slope {
  double value;
  double error;
} Slope;

// Exact points have no variance, and weigh alike.
static Slope slope_through(const Point *points, size_t count) {
  bool is_exact = points[0].variance == 0;
  double weights = 0, mean_x = 0, covariance = 0, spread = 0;
  for (size_t i = 0; i < count; i++) {
    double weight = is_exact ? 1 : 1 / points[i].variance;
    weights += weight;
    mean_x += weight * points[i].x;
  }
  mean_x /= weights;
  for (size_t i = 0; i < count; i++) {
    double weight = is_exact ? 1 : 1 / points[i].variance;
    covariance += weight * (points[i].x - mean_x) * (points[i].y - points[0].y);
    spread += weight * pow(points[i].x - mean_x, 2);
  }
  return (Slope){covariance / spread, is_exact ? 0 : 1 / sqrt(spread)};
}

// `expected` is the power to assume where the points say little.
static Fit fit_points(const Point *points, size_t count, double expected) {
  if (count < 2)
    return (Fit){expected, FIT_LOOSE};
  Slope whole = slope_through(points, count);
  if (whole.error > loose_error) {
    double trust = pow(prior_error, 2) / (pow(prior_error, 2) + pow(whole.error, 2));
    return (Fit){trust * whole.value + (1 - trust) * expected, FIT_LOOSE};
  }
  for (size_t i = 0; i + 2 <= count; i++) {
    Slope part = slope_through(&points[i], 2);
    if (fabs(part.value - whole.value) > bend_allowed + errors_allowed * part.error)
      return (Fit){slope_through(&points[count - 2], 2).value, FIT_CURVED};
  }
  return (Fit){whole.value, count < FEWEST_SIZES ? FIT_LOOSE : FIT_GOOD};
}

// Gathering.

// What one row has at one size.
typedef struct Measure {
  uint64_t steps;
  Cost cost;
} Measure;

typedef struct Subject {
  ProcedureId procedure;
  ProcedureId caller; // Or NO_INDEX.
  bool is_selected;
  Measure *measures; // One for each size.
} Subject;

typedef struct Study {
  const SizedProfile *sizes;
  size_t size_count;
  const Profile *largest;
  Subject *subjects; // First each procedure, at its index; then built-ins with their callers.
  size_t subject_count;
  Map pairs;
  Point *points; // Room for one subject's.
} Study;

static void add_subject(Vm *vm, Study *study, ProcedureId procedure, ProcedureId caller,
                        bool is_selected) {
  study->subjects[study->subject_count++] =
      (Subject){procedure, caller, is_selected, SCRATCH(vm, Measure, study->size_count)};
}

// The procedure that a context's built-in was called by, however indirectly; or NO_INDEX.
static ProcedureId caller_at(const Profile *profile, const ContextId *charged, size_t context) {
  const Context *nodes = profile->contexts.nodes.items;
  ProcedureKind kind = profile->procedures.items[nodes[context].procedure].kind;
  return (kind == PROCEDURE_BUILTIN || kind == PROCEDURE_FOREIGN) &&
                 charged[context] != ROOT_CONTEXT
             ? nodes[charged[context]].procedure
             : NO_INDEX;
}

// A selection of procedures takes in the built-ins that they call.
static void find_subjects(Vm *vm, Study *study, Selection selection) {
  const Profile *profile = study->largest;
  const Role *roles = assign_roles(vm, profile, selection);
  const bool *selected = selected_contexts(vm, profile, selection);
  const ContextId *charged = charged_contexts(vm, profile);
  study->subjects = SCRATCH(vm, Subject, profile->procedures.count + profile->contexts.nodes.count);
  for (ProcedureId id = 0; id < profile->procedures.count; id++)
    add_subject(vm, study, id, NO_INDEX, roles[id].selected);
  for (size_t i = ROOT_CONTEXT + 1; i < profile->contexts.nodes.count; i++) {
    ProcedureId procedure = profile->contexts.nodes.items[i].procedure;
    ProcedureId caller = caller_at(profile, charged, i);
    uint32_t index = caller == NO_INDEX ? procedure
                                        : map_intern(&study->pairs, (IndexKey){procedure, caller},
                                                     study->subject_count);
    if (index == study->subject_count)
      add_subject(vm, study, procedure, caller, roles[caller].selected);
    study->subjects[index].is_selected |= selected[i];
  }
}

static void measure_size(Vm *vm, Study *study, size_t size) {
  const Profile *profile = study->sizes[size].profile;
  size_t known = study->largest->procedures.count;
  Subject *subjects = study->subjects;
  const uint32_t *same = match_procedures(vm, profile, study->largest).match_of[BEFORE];
  for (size_t i = 0; i < profile->procedures.count; i++) {
    const Procedure *procedure = &profile->procedures.items[i];
    if (same[i] < known && has_loop_count(profile, procedure))
      subjects[same[i]].measures[size].steps = procedure->calls + procedure->iterations;
  }

  const ContextId *charged = charged_contexts(vm, profile);
  for (size_t i = ROOT_CONTEXT + 1; i < profile->contexts.nodes.count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    ProcedureId caller = caller_at(profile, charged, i);
    uint32_t index = same[node->procedure];
    if (caller == NO_INDEX ? index < known
                           : map_find_index(&study->pairs, (IndexKey){index, same[caller]}, &index))
      cost_add(&subjects[index].measures[size].cost, node->self);
  }
}

// From measures to rows.

static Fit fit_steps(const Study *study, const Measure *measures) {
  size_t count = 0;
  for (size_t i = 0; i < study->size_count; i++)
    if (measures[i].steps > 0)
      study->points[count++] =
          (Point){log((double)study->sizes[i].size),
                  log((double)measures[i].steps / (double)study->sizes[i].rounds), 0};
  return fit_points(study->points, count, 1);
}

static double sample_nanoseconds(const Profile *profile) {
  return (double)profile->total.nanoseconds / fmax(1, (double)profile->total.samples);
}

// A size that has no sample counts as having half of one.
static Fit fit_samples(const Study *study, const Measure *measures, double expected) {
  const double half = 0.5;
  for (size_t i = 0; i < study->size_count; i++) {
    const SizedProfile *sized = &study->sizes[i];
    double grain = fmax(1, sample_nanoseconds(sized->profile));
    double nanoseconds = fmax(half * grain, (double)measures[i].cost.nanoseconds);
    study->points[i] = (Point){log((double)sized->size), log(nanoseconds / (double)sized->rounds),
                               grain / nanoseconds + pow(drift, 2)};
  }
  return fit_points(study->points, study->size_count, expected);
}

// The total is measured, so it has no sampling error.
static Fit fit_total(const Study *study) {
  for (size_t i = 0; i < study->size_count; i++)
    study->points[i] = (Point){log((double)study->sizes[i].size),
                               log(fmax(1, round_nanoseconds(&study->sizes[i]))), pow(drift, 2)};
  return fit_points(study->points, study->size_count, 1);
}

static Fit fit_subject(const Study *study, const Subject *subject) {
  if (subject->measures[study->size_count - 1].steps > 0)
    return fit_steps(study, subject->measures);
  double expected = subject->caller == NO_INDEX
                        ? 1
                        : fit_steps(study, study->subjects[subject->caller].measures).power;
  return fit_samples(study, subject->measures, expected);
}

// A procedure that no sample caught is taken to need a nanosecond a step, up to half a sample.
static double time_at_largest(const Study *study, const Subject *subject) {
  Measure measure = subject->measures[study->size_count - 1];
  if (measure.cost.nanoseconds > 0)
    return (double)measure.cost.nanoseconds;
  return fmin((double)measure.steps, sample_nanoseconds(study->largest) / 2);
}

static int compare_rows(const void *first, const void *second) {
  const GrowthRow *a = first;
  const GrowthRow *b = second;
  if (a->projected != b->projected)
    return a->projected > b->projected ? -1 : 1;
  int order = rising((uintptr_t)a->procedure, (uintptr_t)b->procedure);
  return order != 0 ? order : rising((uintptr_t)a->caller, (uintptr_t)b->caller);
}

static void add_row(Vm *vm, Scaling *scaling, const Study *study, const Subject *subject) {
  const Procedure *procedures = study->largest->procedures.items;
  GrowthRow row = {&procedures[subject->procedure],
                   subject->caller == NO_INDEX ? NULL : &procedures[subject->caller],
                   .nanoseconds =
                       time_at_largest(study, subject) / (double)largest_size(scaling)->rounds};
  if (row.nanoseconds == 0)
    return;
  row.fit = fit_subject(study, subject);
  row.projected = row.nanoseconds * pow(PROJECTED_FACTOR, fmin(row.fit.power, steepest_projected));
  scaling->projected += row.projected;
  if (subject->is_selected)
    SCRATCH_PUSH(vm, scaling->rows, row);
}

Scaling fit_growth(Vm *vm, const SizedProfile *sizes, size_t count, Selection selection) {
  ASSERT(count >= FEWEST_SIZES);
  Study study = {sizes, count, sizes[count - 1].profile, .pairs = scratch_map(vm),
                 .points = SCRATCH(vm, Point, count)};
  find_subjects(vm, &study, selection);
  for (size_t i = 0; i < count; i++) {
    ASSERT(sizes[i].profile->counted_loops && (i == 0 || sizes[i - 1].size < sizes[i].size));
    measure_size(vm, &study, i);
  }

  // The runtime's rows are left out. Their time is mostly spent once, and not in each round.
  Scaling scaling = {sizes, count, .fit = fit_total(&study)};
  for (size_t i = RUNTIME_ROW_COUNT; i < study.subject_count; i++)
    add_row(vm, &scaling, &study, &study.subjects[i]);
  if (scaling.rows.count > 0)
    qsort(scaling.rows.items, scaling.rows.count, sizeof(GrowthRow), compare_rows);
  return scaling;
}
