// To merge, the sums are sorted so that neighbours have the same newest line and similar callers.
// Neighbours then join as long as they stay under a ceiling, which rises with each pass.

#include "profiler/export/stack_sums.h"

#include "vm/base/assert.h"

#include <stdlib.h>

enum {
  // The first ceiling is the total over this.
  FINEST_PARTS = 32000,
  // Once the ceiling passes the total over this, sums whose newest lines differ may join as well.
  // Keeping them apart any longer would leave a hot line with too few of its callers.
  EXACT_LINE_PARTS = 2000,
};

StackSums sum_stacks(const Export *export, const Stacks *stacks, Measure measure) {
  ASSERT(measure == MEASURE_TIME || measure == MEASURE_BYTES);
  const Profile *profile = export->profile;
  size_t samples = profile->timeline.samples.count;
  size_t end = measure == MEASURE_TIME ? samples : observation_count(profile);
  size_t start = measure == MEASURE_TIME ? 0 : samples;
  StackSums sums = {{SCRATCH(export->vm, StackSum, end - start), .capacity = end - start},
                    stacks,
                    measure,
                    .total = export->total.of[measure]};
  Map known = {0};
  for (size_t i = start; i < end; i++) {
    Observation seen = observation_at(profile, i);
    StackId stack = stacks->of_context[seen.context];
    IndexKey key = {(uint64_t)seen.thread << 32 | stack, (uint64_t)seen.zone << 32 | seen.work};
    uint32_t index = map_intern(&known, key, sums.list.count);
    if (index < sums.list.count)
      weight_add(&sums.list.items[index].weight, seen.weight);
    else
      sums.list.items[sums.list.count++] =
          (StackSum){stack, seen.zone, seen.work, seen.weight, seen.thread};
  }
  map_free(&known);
  return sums;
}

// Sorting.

static int compare_numbers(uint32_t a, uint32_t b) {
  return (a > b) - (a < b);
}

// By all that a flat table or a label shows of a sum.
static int compare_leaves(const Stacks *stacks, const StackSum *a, const StackSum *b) {
  const StackNode *first = &stacks->nodes.items[a->stack];
  const StackNode *second = &stacks->nodes.items[b->stack];
  if (first->procedure != second->procedure)
    return compare_numbers(first->procedure, second->procedure);
  if (first->line != second->line)
    return compare_numbers(first->line, second->line);
  if (a->thread != b->thread)
    return compare_numbers(a->thread, b->thread);
  return a->zone != b->zone ? compare_numbers(a->zone, b->zone) : compare_numbers(a->work, b->work);
}

// Each stack's place in a walk of the tree that visits a stack before those above it.
static const uint32_t *rank_stacks(Vm *vm, const Stacks *stacks) {
  const StackNode *nodes = stacks->nodes.items;
  size_t count = stacks->nodes.count;
  uint32_t *above = SCRATCH(vm, uint32_t, count);
  for (size_t i = count - 1; i > EMPTY_STACK; i--)
    above[nodes[i].below] += above[i] + 1;
  uint32_t *ranks = SCRATCH(vm, uint32_t, count);
  uint32_t *ranked_above = SCRATCH(vm, uint32_t, count);
  for (size_t i = EMPTY_STACK + 1; i < count; i++) {
    StackId below = nodes[i].below;
    ranks[i] = ranks[below] + ranked_above[below] + 1;
    ranked_above[below] += above[i] + 1;
  }
  return ranks;
}

typedef struct SumOrder {
  const Stacks *stacks;
  const uint32_t *ranks;
} SumOrder;

static int compare_sums(const void *first, const void *second, void *context) {
  const SumOrder *order = context;
  const StackSum *a = first, *b = second;
  int by_leaves = compare_leaves(order->stacks, a, b);
  return by_leaves ? by_leaves : compare_numbers(order->ranks[a->stack], order->ranks[b->stack]);
}

// Merging.

static bool may_join(const StackSums *sums, const StackSum *a, const StackSum *b) {
  return a->weight.of[sums->measure] + b->weight.of[sums->measure] <= sums->ceiling &&
         (sums->ceiling > sums->total / EXACT_LINE_PARTS ||
          compare_leaves(sums->stacks, a, b) == 0);
}

static StackSum join(StackSums *sums, StackSum a, StackSum b) {
  Weight both = a.weight;
  weight_add(&both, b.weight);
  double draw = erand48(sums->random_state) * (double)both.of[sums->measure];
  StackSum joined = draw < (double)a.weight.of[sums->measure] ? a : b;
  joined.weight = both;
  return joined;
}

static void join_neighbours(StackSums *sums) {
  StackSum *items = sums->list.items;
  size_t last = 0;
  for (size_t i = 1; i < sums->list.count; i++) {
    if (may_join(sums, &items[last], &items[i]))
      items[last] = join(sums, items[last], items[i]);
    else
      items[++last] = items[i];
  }
  sums->list.count = last + 1;
}

void merge_light_sums(Vm *vm, StackSums *sums) {
  size_t count = sums->list.count;
  ASSERT(count > 1);
  if (sums->ceiling == 0) {
    SumOrder order = {sums->stacks, rank_stacks(vm, sums->stacks)};
    qsort_r(sums->list.items, count, sizeof(StackSum), compare_sums, &order);
    sums->ceiling = sums->total / FINEST_PARTS;
  }
  while (sums->list.count == count) {
    if (__builtin_add_overflow(sums->ceiling, sums->ceiling / 4 + 1, &sums->ceiling))
      sums->ceiling = UINT64_MAX;
    join_neighbours(sums);
  }
}
