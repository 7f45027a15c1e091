// Two tallies are merged into one tree of changes, in which a flat view's rows are all at the top.

#include "profiler/views/diff.h"

#include "profiler/analysis/preorder.h"
#include "profiler/analysis/significance.h"
#include "profiler/views/footer.h"
#include "profiler/views/screen.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <sys/param.h>

typedef struct Change {
  uint32_t parent;
  const Caption *caption; // The newer, if there are two.
  bool is_tail_call;      // Likewise.
  uint64_t amount[SIDE_COUNT];
} Change;

typedef struct Diff {
  bool in_bytes;
  int decimals; // Of seconds.
  Tally tallies[SIDE_COUNT];
  Comparison comparison;
  Change *changes; // The first is the root.
  size_t count;
} Diff;

enum {
  NEARLY_ALL_PERCENT = 90
};

static const char verdict_marks[] = {
    [VERDICT_NOISE] = ' ', [VERDICT_IN_STEP] = '~', [VERDICT_CHANGED] = '*'};

static void merge_tallies(Vm *vm, Diff *diff) {
  const Tally *tallies = diff->tallies;
  FeatureList features[SIDE_COUNT];
  for (Side side = 0; side < SIDE_COUNT; side++)
    features[side] = (FeatureList){tallies[side].features.items, tallies[side].features.count};
  Matching matching = match_features(vm, features);

  size_t most = 1 + tallies[BEFORE].rows.count + tallies[AFTER].rows.count;
  diff->changes = SCRATCH(vm, Change, most);
  diff->count = 1;
  uint32_t *path = SCRATCH(vm, uint32_t, most); // To the last row, from the root.
  Map children = {0};
  for (Side side = 0; side < SIDE_COUNT; side++) {
    for (size_t i = 0; i < tallies[side].rows.count; i++) {
      TallyRow row = tallies[side].rows.items[i];
      IndexKey key = {path[row.depth], matching.match_of[side][row.thing]};
      uint32_t index = path[row.depth + 1] = map_intern(&children, key, diff->count);
      diff->count += index == diff->count;
      Change *change = &diff->changes[index];
      change->parent = path[row.depth];
      change->caption = &tallies[side].captions.items[row.thing];
      change->is_tail_call = row.is_tail_call;
      change->amount[side] += row.amount;
    }
  }
  map_free(&children);
}

// A table leads with its largest changes. A tree must keep each row under its parent, so it goes by
// size, and leaves out what is small on both sides.
static Preorder order_changes(Vm *vm, const Diff *diff, size_t limit) {
  bool is_tree = diff->tallies[AFTER].is_tree;
  uint64_t tops[SIDE_COUNT] = {0};
  for (size_t i = 1; i < diff->count; i++)
    for (Side side = 0; side < SIDE_COUNT && diff->changes[i].parent == 0; side++)
      tops[side] += diff->changes[i].amount[side];

  WeightedNode *nodes = SCRATCH(vm, WeightedNode, diff->count);
  for (size_t i = 1; i < diff->count; i++) {
    uint64_t before = diff->changes[i].amount[BEFORE];
    uint64_t after = diff->changes[i].amount[AFTER];
    double share = MAX(percent_of(before, tops[BEFORE]), percent_of(after, tops[AFTER]));
    if (share == 0 || (is_tree && share < LEAST_TREE_PERCENT))
      continue;
    uint64_t most = MAX(before, after);
    nodes[i] =
        (WeightedNode){diff->changes[i].parent, is_tree ? most : MAX(1, most - MIN(before, after))};
  }
  return heaviest_in_preorder(vm, nodes, diff->count, limit);
}

static void print_change(Vm *vm, const Report *report, const Diff *diff, PlacedNode row,
                         uint32_t deepest, size_t width) {
  Port *port = report->port;
  const Change *change = &diff->changes[row.index];
  uint64_t before = change->amount[BEFORE];
  uint64_t after = change->amount[AFTER];
  if (diff->in_bytes)
    port_printf(vm, port, "%13" PRIu64 " %13" PRIu64 " %+14" PRId64, before, after,
                (int64_t)(after - before));
  else
    port_printf(vm, port, "%7.*f %8.*f %+8.*f", diff->decimals, to_seconds(before), diff->decimals,
                to_seconds(after), diff->decimals, to_seconds(after) - to_seconds(before));
  port_printf(vm, port, " %7.2f %7.2f  %c",
              percent_of(before, diff->comparison.runs[BEFORE].amount),
              percent_of(after, diff->comparison.runs[AFTER].amount),
              verdict_marks[judge_change(&diff->comparison, before, after)]);
  print_name_and_place(
      vm, report, tree_margin(vm, report, row.depth, deepest, call_mark(change->is_tail_call)),
      change->caption->name, width, change->caption->place ? change->caption->place : "");
}

static void print_totals(Vm *vm, const Report *report, const Diff *diff) {
  Population before = diff->comparison.runs[BEFORE];
  Population after = diff->comparison.runs[AFTER];
  print_note(vm, report, "---");
  print_note(vm, report, "Sample count: %" PRIu64 " before, %" PRIu64 " after", before.samples,
             after.samples);
  const char *amounts =
      diff->in_bytes
          ? scratch_printf(vm, "Allocated: %" PRIu64 " bytes before, %" PRIu64 " after",
                           before.amount, after.amount)
          : scratch_printf(vm, "Total time: %.*f seconds before, %.*f after", diff->decimals,
                           to_seconds(before.amount), diff->decimals, to_seconds(after.amount));
  bool is_noise = judge_change(&diff->comparison, before.amount, after.amount) == VERDICT_NOISE;
  print_note(vm, report, "%s (%+.1f%%, %s sampling error)", amounts,
             percent_of(after.amount, before.amount) - 100, is_noise ? "within" : "beyond");
}

// The rest of the run is all that could tell a change in such a row from one in the machine's
// speed.
static bool has_no_yardstick(const Diff *diff, const Change *change) {
  for (Side side = 0; side < SIDE_COUNT; side++)
    if (percent_of(change->amount[side], diff->comparison.runs[side].amount) < NEARLY_ALL_PERCENT)
      return false;
  return judge_change(&diff->comparison, change->amount[BEFORE], change->amount[AFTER]) ==
         VERDICT_IN_STEP;
}

static void explain_marks(Vm *vm, const Report *report, const Diff *diff, Preorder rows) {
  const char *amount = diff->in_bytes ? "bytes" : "time";
  print_note(vm, report, "Beyond sampling error: * %s and share; ~ %s alone, as %s", amount, amount,
             diff->in_bytes ? "with another size of input" : "at another machine speed");
  for (size_t i = 0; i < rows.count; i++) {
    if (has_no_yardstick(diff, &diff->changes[rows.items[i].index])) {
      print_note(vm, report,
                 "A row that is nearly the whole run cannot gain or lose share: its ~ may be a "
                 "real change.");
      return;
    }
  }
}

void print_diff(Vm *vm, const Report *report, const View *view) {
  Diff diff = {.in_bytes = view->input == INPUT_ALLOCATIONS, .decimals = time_decimals(report)};
  for (Side side = 0; side < SIDE_COUNT; side++) {
    Report half = *report;
    half.profile = side == BEFORE ? report->base : report->profile;
    diff.tallies[side] = view->tally(vm, &half);
    diff.comparison.runs[side] = (diff.in_bytes ? byte_population : time_population)(half.profile);
  }
  merge_tallies(vm, &diff);
  Preorder rows = order_changes(vm, &diff, report->limit);
  diff.comparison.rows = rows.unlimited;

  uint32_t deepest = 0;
  for (size_t i = 0; i < rows.count; i++)
    deepest = MAX(deepest, rows.items[i].depth);
  size_t width = 0;
  for (size_t i = 0; i < rows.count && !diff.tallies[AFTER].is_tree; i++)
    width = widen_for(width, diff.changes[rows.items[i].index].caption->name);
  port_printf(
      vm, report->port, "%s       %%       %%\n%s  before   after     %s\n",
      diff.in_bytes ? "        bytes         bytes          bytes" : "seconds  seconds  seconds",
      diff.in_bytes ? "       before         after         change" : " before    after   change",
      diff.tallies[AFTER].title);
  for (size_t i = 0; i < rows.count; i++)
    print_change(vm, report, &diff, rows.items[i], deepest, width);
  print_rows_left(vm, report, rows.unlimited);
  print_totals(vm, report, &diff);
  explain_marks(vm, report, &diff, rows);
  print_diff_caveats(vm, report);
}
