// The tree view has each procedure above those that it calls, and the callers view has it above
// those that call it. Both put the costliest first.

#include "profiler/analysis/bottom_up.h"
#include "profiler/analysis/preorder.h"
#include "profiler/views/view.h"
#include "vm/api/values.h"

// A row that is shown for one profile's sake needs its figure from the other, where it is smaller.
static const double least_compared_percent = LEAST_TREE_PERCENT / 20;

typedef void PrintFigures(Vm *vm, const Report *report, const Row *row);

// Prints the costliest rows that the limit allows. `pruned` more were too small to be among them.
static void print_rows(Vm *vm, const Report *report, Rows rows, size_t pruned,
                       PrintFigures *print_figures) {
  uint64_t whole = 0;
  for (size_t i = 0; i < rows.count; i++)
    whole += rows.items[i].depth == 0 ? rows.items[i].cumulative : 0;

  WeightedNode *nodes = SCRATCH(vm, WeightedNode, rows.count + 1);
  uint32_t *path = SCRATCH(vm, uint32_t, rows.count + 1);
  for (uint32_t i = 0; i < rows.count; i++) {
    const Row *row = &rows.items[i];
    path[row->depth + 1] = i + 1;
    if (percent_of(row->cumulative, whole) >= LEAST_TREE_PERCENT)
      nodes[i + 1] = (WeightedNode){path[row->depth], row->cumulative};
  }

  Preorder shown = heaviest_in_preorder(vm, nodes, rows.count + 1, report->limit);
  for (size_t i = 0; i < shown.count; i++) {
    const Row *row = &rows.items[shown.items[i].index - 1];
    print_figures(vm, report, row);
    port_printf(vm, report->port, "  %s%s  %s\n", indentation(vm, row->depth),
                procedure_label(vm, row->procedure).text, procedure_place(vm, row->procedure));
  }
  print_rows_left(vm, report, shown.unlimited);
  size_t small = pruned + rows.count - shown.unlimited;
  if (small > 0)
    port_printf(vm, report->port, "(%zu more under %.1f%% of this tree)\n", small,
                LEAST_TREE_PERCENT);
}

static Tally tally_rows(Vm *vm, const Profile *profile, Rows rows) {
  Tally tally = procedure_tally(vm, profile);
  tally.is_tree = true;
  for (size_t i = 0; i < rows.count; i++) {
    const Row *row = &rows.items[i];
    SCRATCH_PUSH(vm, tally.rows,
                 (TallyRow){procedure_id(profile, row->procedure), row->depth, row->cumulative});
  }
  return tally;
}

static void print_tree_figures(Vm *vm, const Report *report, const Row *row) {
  port_printf(vm, report->port, "%6.2f %9.2f %8.2f %8.2f",
              percent_of_total(report->profile, row->cumulative), to_seconds(row->cumulative),
              to_seconds(row->self.nanoseconds), to_seconds(row->self.gc_nanoseconds));
}

static void print_tree(Vm *vm, const Report *report) {
  port_write_c(vm, report->port,
               "%     cumulative   self      gc\n"
               "total  seconds   seconds  seconds  procedure\n");
  print_rows(vm, report, tree_rows(vm, report->profile, report->selection), 0, print_tree_figures);
}

static Tally tally_tree(Vm *vm, const Report *report) {
  return tally_rows(vm, report->profile, tree_rows(vm, report->profile, report->selection));
}

const View tree_view = {.print = print_tree, .tally = tally_tree};

static void print_caller_figures(Vm *vm, const Report *report, const Row *row) {
  port_printf(vm, report->port, "%6.2f %9.2f %8.2f",
              percent_of_total(report->profile, row->self.nanoseconds),
              to_seconds(row->self.nanoseconds), to_seconds(row->self.gc_nanoseconds));
}

static void print_callers(Vm *vm, const Report *report) {
  BottomUp tree =
      bottom_up_rows(vm, report->profile, report->selection, report->subject, LEAST_TREE_PERCENT);
  port_write_c(vm, report->port,
               "%                   gc\n"
               "time     seconds  seconds  procedure, then its callers\n");
  print_rows(vm, report, tree.rows, tree.pruned, print_caller_figures);
}

static Tally tally_callers(Vm *vm, const Report *report) {
  BottomUp tree = bottom_up_rows(vm, report->profile, report->selection, report->subject,
                                 least_compared_percent);
  return tally_rows(vm, report->profile, tree.rows);
}

const View callers_view = {.print = print_callers, .tally = tally_callers};
