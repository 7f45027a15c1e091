// A comparison as a table, and the notes on how far to trust it.

#include "profiler/views/diff.h"

#include "profiler/analysis/spread.h"
#include "profiler/views/footer.h"
#include "profiler/views/screen.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
  NEARLY_ALL_PERCENT = 90,
  ENOUGH_FREEDOM = 4, // That of three runs on each side.
  MOST_FAILURES_NAMED = 4,
};

static const char verdict_marks[] = {
    [VERDICT_NOISE] = ' ', [VERDICT_IN_STEP] = '~', [VERDICT_CHANGED] = '*'};

static const char *const count_titles[] = {
    [COUNT_CALLS] = "Calls", [COUNT_ITERATIONS] = "Iterations"};

typedef struct Tallying {
  const Report *report;
  const View *view;
} Tallying;

static Tally tally_run(Vm *vm, const Profile *run, const void *context) {
  const Tallying *tallying = context;
  Report report = *tallying->report;
  report.profile = run;
  return tallying->view->tally(vm, &report);
}

Changes compare_profiles(Vm *vm, const Report *report, const View *view) {
  return find_changes(vm, &(ChangeRequest){{[BEFORE] = report->base, [AFTER] = report->profile},
                                           .in_bytes = view->input == INPUT_ALLOCATIONS,
                                           .gate = report->gate,
                                           .gates_total = selects_everything(report->selection),
                                           .tally = tally_run,
                                           .context = &(Tallying){report, view}});
}

// A table leads with its largest changes. A tree must keep each row under its parent, so it goes by
// size.
static uint64_t weight_of(const Report *report, const Figures mean[SIDE_COUNT]) {
  if (report->changes->is_tree)
    return MAX(mean[BEFORE].amount, mean[AFTER].amount);
  if (report->order == ORDER_CALLS)
    return 1 + distance(mean[BEFORE].counts[COUNT_CALLS], mean[AFTER].counts[COUNT_CALLS]);
  return 1 + distance(mean[BEFORE].amount, mean[AFTER].amount);
}

Preorder order_changes(Vm *vm, const Report *report) {
  const Changes *changes = report->changes;
  WeightedNode *nodes = SCRATCH(vm, WeightedNode, changes->count);
  for (size_t i = 1; i < changes->count; i++)
    if (changes->items[i].is_shown)
      nodes[i] =
          (WeightedNode){changes->items[i].parent, weight_of(report, changes->items[i].mean)};
  return heaviest_in_preorder(vm, nodes, changes->count, report->limit);
}

// Rows.

// The columns that follow the shares. A count has two: its new value, and its change.
typedef struct Layout {
  int count_widths[COUNT_KINDS];
  int change_widths[COUNT_KINDS];
  uint32_t deepest;
  size_t name_width;
} Layout;

static const char *count_text(Vm *vm, const Change *change, CountKind kind) {
  return change->is_counted[kind] ? scratch_printf(vm, "%" PRIu64, change->mean[AFTER].counts[kind])
                                  : "-";
}

static const char *count_change_text(Vm *vm, const Change *change, CountKind kind) {
  int64_t more = (int64_t)(change->mean[AFTER].counts[kind] - change->mean[BEFORE].counts[kind]);
  if (more == 0)
    return change->is_counted[kind] ? "0" : "-";
  return scratch_printf(vm, "%+" PRId64, more);
}

static Layout lay_out(Vm *vm, const Changes *changes, Preorder rows) {
  Layout layout = {0};
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
    layout.count_widths[kind] = (int)strlen(count_names[kind]);
    layout.change_widths[kind] = MAX(layout.count_widths[kind], (int)strlen("change"));
  }
  for (size_t i = 0; i < rows.count; i++) {
    const Change *change = &changes->items[rows.items[i].index];
    layout.deepest = MAX(layout.deepest, rows.items[i].depth);
    if (!changes->is_tree)
      layout.name_width = widen_for(layout.name_width, change->caption->name);
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
      int count_width = (int)strlen(count_text(vm, change, kind));
      int change_width = (int)strlen(count_change_text(vm, change, kind));
      layout.count_widths[kind] = MAX(layout.count_widths[kind], count_width);
      layout.change_widths[kind] = MAX(layout.change_widths[kind], change_width);
    }
  }
  return layout;
}

static void print_count_cells(Vm *vm, const Report *report, const Layout *layout, CountKind kind,
                              const char *count, const char *change) {
  if (report->changes->has_counts[kind])
    port_printf(vm, report->port, " %*s %*s", layout->count_widths[kind], count,
                layout->change_widths[kind], change);
}

static void print_heading(Vm *vm, const Report *report, const Layout *layout) {
  bool in_bytes = report->changes->in_bytes;
  port_printf(vm, report->port, "%s       %%       %%",
              in_bytes ? "        bytes         bytes          bytes"
                       : "seconds  seconds  seconds");
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
    print_count_cells(vm, report, layout, kind, count_names[kind], count_names[kind]);
  port_printf(vm, report->port, "\n%s  before   after",
              in_bytes ? "       before         after         change"
                       : " before    after   change");
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
    print_count_cells(vm, report, layout, kind, "after", "change");
  port_printf(vm, report->port, "     %s\n", report->changes->title);
}

static double share_of(const Changes *changes, const Change *change, Side side) {
  return percent_of(change->mean[side].amount, changes->items[0].mean[side].amount);
}

static void print_change(Vm *vm, const Report *report, const Layout *layout, PlacedNode row) {
  Port *port = report->port;
  const Changes *changes = report->changes;
  const Change *change = &changes->items[row.index];
  uint64_t before = change->mean[BEFORE].amount;
  uint64_t after = change->mean[AFTER].amount;
  int decimals = time_decimals(report);
  if (changes->in_bytes)
    port_printf(vm, port, "%13" PRIu64 " %13" PRIu64 " %+14" PRId64, before, after,
                (int64_t)(after - before));
  else
    port_printf(vm, port, "%7.*f %8.*f %+8.*f", decimals, to_seconds(before), decimals,
                to_seconds(after), decimals, to_seconds(after) - to_seconds(before));
  port_printf(vm, port, " %7.2f %7.2f", share_of(changes, change, BEFORE),
              share_of(changes, change, AFTER));
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
    print_count_cells(vm, report, layout, kind, count_text(vm, change, kind),
                      count_change_text(vm, change, kind));
  port_printf(vm, port, "  %c", verdict_marks[change->verdict]);
  print_name_and_place(
      vm, report,
      tree_margin(vm, report, row.depth, layout->deepest, call_mark(change->is_tail_call)),
      change->caption->name, layout->name_width,
      change->caption->place ? change->caption->place : "");
}

// The footer.

static const char *error_name(const Changes *changes) {
  return changes->freedom > 0 ? "the runs' spread" : "sampling error";
}

static const char *growth_text(Vm *vm, uint64_t before, uint64_t after) {
  if (before == 0)
    return after == 0 ? "+0.0%" : "new";
  return scratch_printf(vm, "%+.1f%%", percent_more(before, after));
}

static void print_run_counts(Vm *vm, const Report *report) {
  size_t before = report->changes->run_counts[BEFORE];
  size_t after = report->changes->run_counts[AFTER];
  bool sets_aside = runs_kept(before) < before || runs_kept(after) < after;
  print_note(vm, report, "Runs: %zu before, %zu after; figures are means%s", before, after,
             sets_aside ? scratch_printf(vm, " of the best %zu and %zu", runs_kept(before),
                                         runs_kept(after))
                        : "");
}

static void print_count_totals(Vm *vm, const Report *report, CountKind kind) {
  const Changes *changes = report->changes;
  size_t changed = 0;
  for (size_t i = 1; i < changes->count; i++)
    changed +=
        changes->items[i].mean[BEFORE].counts[kind] != changes->items[i].mean[AFTER].counts[kind];
  uint64_t before = changes->items[0].mean[BEFORE].counts[kind];
  uint64_t after = changes->items[0].mean[AFTER].counts[kind];
  print_note(vm, report, "%s: %" PRIu64 " before, %" PRIu64 " after (%s); %zu %s changed",
             count_titles[kind], before, after, growth_text(vm, before, after), changed,
             changed == 1 ? "count" : "counts");
}

static void print_totals(Vm *vm, const Report *report) {
  const Changes *changes = report->changes;
  uint64_t before = changes->items[0].mean[BEFORE].amount;
  uint64_t after = changes->items[0].mean[AFTER].amount;
  int decimals = time_decimals(report);
  print_note(vm, report, "---");
  if (changes->freedom > 0)
    print_run_counts(vm, report);
  print_note(vm, report, "Sample count: %" PRIu64 " before, %" PRIu64 " after",
             changes->comparison.runs[BEFORE].samples, changes->comparison.runs[AFTER].samples);
  const char *amounts =
      changes->in_bytes
          ? scratch_printf(vm, "Allocated: %" PRIu64 " bytes before, %" PRIu64 " after", before,
                           after)
          : scratch_printf(vm, "Total time: %.*f seconds before, %.*f after", decimals,
                           to_seconds(before), decimals, to_seconds(after));
  print_note(vm, report, "%s (%s, %s %s)", amounts, growth_text(vm, before, after),
             changes->items[0].verdict == VERDICT_NOISE ? "within" : "beyond", error_name(changes));
  for (CountKind kind = 0; kind < COUNT_KINDS && changes->has_counts[kind]; kind++)
    print_count_totals(vm, report, kind);
}

// The rest of the run is all that could tell a change in such a row from one in the machine's
// speed.
static bool has_no_yardstick(const Changes *changes, const Change *change) {
  return change->verdict == VERDICT_IN_STEP &&
         share_of(changes, change, BEFORE) >= NEARLY_ALL_PERCENT &&
         share_of(changes, change, AFTER) >= NEARLY_ALL_PERCENT;
}

static void explain_marks(Vm *vm, const Report *report, Preorder rows) {
  const Changes *changes = report->changes;
  const char *amount = changes->in_bytes ? "bytes" : "time";
  print_note(vm, report, "Beyond %s: * %s and share; ~ %s alone, as %s", error_name(changes),
             amount, amount,
             changes->in_bytes ? "with another size of input" : "at another machine speed");
  for (size_t i = 0; i < rows.count; i++) {
    if (has_no_yardstick(changes, &changes->items[rows.items[i].index])) {
      print_note(vm, report,
                 "A row that is nearly the whole run cannot gain or lose share: its ~ may be a "
                 "real change.");
      return;
    }
  }
}

static void print_doubts(Vm *vm, const Report *report) {
  const Changes *changes = report->changes;
  if (changes->counts_vary)
    print_note(vm, report, "Counts differ between the runs of one side, so those shown are means.");
  if (!changes->in_bytes && (report->base->counted != report->profile->counted ||
                             report->base->counted_loops != report->profile->counted_loops))
    print_note(vm, report, "One side made counts that the other did not, and counting takes time.");
  if (changes->freedom > 0 && changes->freedom < ENOUGH_FREEDOM)
    print_note(vm, report, "So few runs say little of their spread; record five on each side.");
  if (changes->freedom == 0 && report->gate.is_set && !changes->in_bytes)
    print_note(
        vm, report,
        "One run on each side says nothing of the machine's noise; compare folders of runs.");
}

// The total comes first, and then the rows as the table has them, whatever its limit.
static const char *failures_text(Vm *vm, const Report *report) {
  Report whole = *report;
  whole.limit = SIZE_MAX;
  Preorder rows = order_changes(vm, &whole);
  Sink text = scratch_sink(vm);
  size_t count = 0;
  for (size_t i = 0; i <= rows.count; i++) {
    const Change *change = &report->changes->items[i == 0 ? 0 : rows.items[i - 1].index];
    if (change->fails && count++ < MOST_FAILURES_NAMED)
      sink_printf(&text, "%s%s (%s)", count > 1 ? ", " : "",
                  change->caption ? change->caption->name.text : "the total",
                  growth_text(vm, change->mean[BEFORE].amount, change->mean[AFTER].amount));
  }
  if (count > MOST_FAILURES_NAMED)
    sink_printf(&text, " and %zu more", count - MOST_FAILURES_NAMED);
  return sink_text(&text);
}

static void print_outcome(Vm *vm, const Report *report) {
  const Changes *changes = report->changes;
  double percent = report->gate.percent;
  if (changes->fails) {
    print_note(vm, report, "Failed: grown by more than %g%%: %s", percent,
               failures_text(vm, report));
    return;
  }
  print_note(vm, report, "Passed: nothing grew by more than %g%%, beyond %s.", percent,
             error_name(changes));
  if (selects_everything(report->selection) && changes->items[0].growth.most > percent)
    print_note(vm, report, "The total may yet have grown by up to %.0f%%; more runs would tell.",
               changes->items[0].growth.most);
}

void print_diff(Vm *vm, const Report *report) {
  Preorder rows = order_changes(vm, report);
  Layout layout = lay_out(vm, report->changes, rows);
  print_heading(vm, report, &layout);
  for (size_t i = 0; i < rows.count; i++)
    print_change(vm, report, &layout, rows.items[i]);
  print_rows_left(vm, report, rows.unlimited);
  print_totals(vm, report);
  explain_marks(vm, report, rows);
  print_doubts(vm, report);
  print_diff_caveats(vm, report);
  if (report->gate.is_set)
    print_outcome(vm, report);
}
