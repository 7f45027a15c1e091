// The tree view has each procedure above those that it calls, and the callers view has it above
// those that call it. Both put the costliest first.

#include "profiler/analysis/bottom_up.h"
#include "profiler/analysis/preorder.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"
#include "vm/api/values.h"

#include <sys/param.h>

enum {
  MOST_HALVINGS = 32,
  RELAYED_PERCENT = 90,
};

// A row that is shown for one profile's sake needs its figure from the other, where it is smaller.
static const double least_compared_percent = LEAST_TREE_PERCENT / 20;

typedef struct TreeStyle {
  void (*print_figures)(Vm *vm, const Report *report, const Row *row);
  bool favours_top; // Under a limit, a row counts for half as much at each level further down.
  const bool *follows_gap; // For each row: whether callers of it were skipped. It may be null.
} TreeStyle;

// The rows that the limit allows, of those that are not too small. A branch ranks as the highest
// row in it, so the way to that row is kept.
static Preorder choose_rows(Vm *vm, const Report *report, Rows rows, const TreeStyle *style) {
  uint64_t whole = 0;
  for (size_t i = 0; i < rows.count; i++)
    whole += rows.items[i].depth == 0 ? rows.items[i].cumulative : 0;

  RowOrder order = report->order == ORDER_USUAL ? ORDER_CUMULATIVE : report->order;
  WeightedNode *nodes = SCRATCH(vm, WeightedNode, rows.count + 1);
  uint32_t *path = SCRATCH(vm, uint32_t, rows.count + 1);
  for (uint32_t i = 0; i < rows.count; i++) {
    const Row *row = &rows.items[i];
    path[row->depth + 1] = i + 1;
    uint32_t halvings = style->favours_top ? MIN(row->depth, MOST_HALVINGS) : 0;
    if (percent_of(row->cumulative, whole) >= LEAST_TREE_PERCENT)
      nodes[i + 1] = (WeightedNode){path[row->depth], 1 + (row_figure(row, order) >> halvings)};
  }
  for (size_t i = rows.count; i > 0; i--)
    nodes[nodes[i].parent].weight = MAX(nodes[nodes[i].parent].weight, nodes[i].weight);
  return heaviest_in_preorder(vm, nodes, rows.count + 1, report->limit);
}

// The indices of `shown` count the rows from 1.
static void print_shown(Vm *vm, const Report *report, Rows rows, Preorder shown,
                        const TreeStyle *style) {
  uint32_t deepest = 0;
  for (size_t i = 0; i < shown.count; i++)
    deepest = MAX(deepest, shown.items[i].depth);
  for (size_t i = 0; i < shown.count; i++) {
    const Row *row = &rows.items[shown.items[i].index - 1];
    bool follows_gap = style->follows_gap && style->follows_gap[row - rows.items];
    const char *mark = follows_gap ? "… " : call_mark(row->is_tail_call);
    style->print_figures(vm, report, row);
    print_name_and_place(vm, report, tree_margin(vm, report, row->depth, deepest, mark),
                         procedure_label(vm, row->procedure), 0,
                         procedure_place(vm, row->procedure));
  }
}

static void print_small(Vm *vm, const Report *report, size_t count) {
  if (count > 0)
    print_note(vm, report, "(%zu more under %.1f%% of this tree)", count, LEAST_TREE_PERCENT);
}

// Prints the costliest rows that the limit allows. `pruned` more were too small to be among them.
static void print_rows(Vm *vm, const Report *report, Rows rows, size_t pruned,
                       const TreeStyle *style) {
  Preorder shown = choose_rows(vm, report, rows, style);
  print_shown(vm, report, rows, shown, style);
  print_rows_left(vm, report, shown.unlimited);
  if (report->columns == 0 || shown.count == shown.unlimited)
    print_small(vm, report, pruned + rows.count - shown.unlimited);
}

static Tally tally_rows(Vm *vm, const Profile *profile, Rows rows) {
  Tally tally = procedure_tally(vm, profile);
  tally.is_tree = true;
  for (size_t i = 0; i < rows.count; i++) {
    const Row *row = &rows.items[i];
    SCRATCH_PUSH(vm, tally.rows,
                 (TallyRow){procedure_id(profile, row->procedure), row->depth, row->cumulative,
                            .is_tail_call = row->is_tail_call});
  }
  return tally;
}

static void print_tree_figures(Vm *vm, const Report *report, const Row *row) {
  print_row_times(vm, report, row, row->cumulative);
}

// Whether a row below the top only hands its time on to its first callee.
static bool is_relay(Rows rows, size_t index) {
  const Row *row = &rows.items[index];
  return row->depth > 0 && index + 1 < rows.count && row[1].depth > row->depth &&
         percent_of(row[1].cumulative, row->cumulative) >= RELAYED_PERCENT;
}

// A large program's tree starts with a chain of relays that would fill the screen. This drops each
// relay, and moves its callees up a level.
static Rows without_relays(Vm *vm, Rows rows, bool *follows_gap) {
  typedef struct Level {
    uint32_t depth; // That a row gets, at this depth under the rows so far.
    bool follows_gap;
  } Level;
  Level *levels = SCRATCH(vm, Level, rows.count + 1);
  Rows kept = {SCRATCH(vm, Row, rows.count), 0};
  for (size_t i = 0; i < rows.count; i++) {
    Row row = rows.items[i];
    Level level = levels[row.depth];
    bool is_dropped = is_relay(rows, i);
    levels[row.depth + 1] = (Level){level.depth + !is_dropped, is_dropped};
    if (is_dropped)
      continue;
    row.depth = level.depth;
    follows_gap[kept.count] = level.follows_gap;
    kept.items[kept.count++] = row;
  }
  return kept;
}

static void print_tree(Vm *vm, const Report *report) {
  port_write_c(vm, report->port,
               "%     cumulative   self      gc\n"
               "total  seconds   seconds  seconds  procedure\n");
  Rows rows = tree_rows(vm, report->profile, report->selection);
  TreeStyle style = {print_tree_figures, .favours_top = false};
  size_t large = choose_rows(vm, report, rows, &style).unlimited;
  if (report->columns == 0 || large <= report->limit) {
    print_rows(vm, report, rows, 0, &style);
    return;
  }
  bool *follows_gap = SCRATCH(vm, bool, rows.count);
  rows = without_relays(vm, rows, follows_gap);
  style.follows_gap = follows_gap;
  Preorder shown = choose_rows(vm, report, rows, &style);
  print_shown(vm, report, rows, shown, &style);
  print_more(vm, report, large - shown.count);
}

static Tally tally_tree(Vm *vm, const Report *report) {
  return tally_rows(vm, report->profile, tree_rows(vm, report->profile, report->selection));
}

const View tree_view = {.print = print_tree, .tally = tally_tree, .orders = ALL_ORDERS};

static void print_caller_figures(Vm *vm, const Report *report, const Row *row) {
  port_printf(vm, report->port, "%6.2f", percent_of_total(report->profile, row->self.nanoseconds));
  print_seconds(vm, report, TIME_COLUMNS + 1, row->self.nanoseconds);
  print_seconds(vm, report, TIME_COLUMNS, row->self.gc_nanoseconds);
}

static const TreeStyle callers_style = {print_caller_figures, .favours_top = true};

// Whether a direct caller would stand below the callers of another.
static bool buries_direct_callers(Rows rows) {
  for (size_t i = 1; i < rows.count; i++)
    if (rows.items[i].depth <= 1 && rows.items[i - 1].depth > 1)
      return true;
  return false;
}

// The top two levels, and then in the room that is left the whole tree.
static void print_direct_callers_first(Vm *vm, const Report *report, BottomUp tree) {
  Rows top = {SCRATCH(vm, Row, tree.rows.count), 0};
  for (size_t i = 0; i < tree.rows.count; i++)
    if (tree.rows.items[i].depth <= 1)
      top.items[top.count++] = tree.rows.items[i];
  print_rows(vm, report, top, 0, &callers_style);

  Report rest = *report;
  rest.limit -= rows_to_show(report, top.count);
  if (rest.limit >= MIN(tree.rows.count, 2 * top.count)) { // Less would mostly repeat those rows.
    print_note(vm, report, "With their own callers:");
    print_rows(vm, &rest, tree.rows, tree.pruned, &callers_style);
  } else if (top.count <= report->limit) {
    print_more(vm, report, tree.rows.count - top.count);
  }
}

static void print_callers(Vm *vm, const Report *report) {
  BottomUp tree =
      bottom_up_rows(vm, report->profile, report->selection, report->subject, LEAST_TREE_PERCENT);
  port_write_c(vm, report->port,
               "%                   gc\n"
               "time     seconds  seconds  procedure, then its callers\n");
  if (report->subject != VALUE_FALSE && buries_direct_callers(tree.rows))
    print_direct_callers_first(vm, report, tree);
  else
    print_rows(vm, report, tree.rows, tree.pruned, &callers_style);
}

static Tally tally_callers(Vm *vm, const Report *report) {
  BottomUp tree = bottom_up_rows(vm, report->profile, report->selection, report->subject,
                                 least_compared_percent);
  return tally_rows(vm, report->profile, tree.rows);
}

const View callers_view = {.print = print_callers, .tally = tally_callers, .orders = ALL_ORDERS};
