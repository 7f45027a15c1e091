// The tree view: each procedure above those that it calls, costliest first.

#include "profiler/views/view.h"

enum {
  INDENT_STEP = 2,
  MAX_INDENTED_DEPTH = 24, // Past it, depth is a number, as in a trace.
};

static const double smallest_percent = 0.5;

static void print_row(Vm *vm, const Report *report, const Row *row) {
  port_printf(vm, report->port, "%6.2f %9.2f %8.2f %8.2f  ",
              percent_of_total(report->profile, row->cumulative), to_seconds(row->cumulative),
              to_seconds(row->self.nanoseconds), to_seconds(row->self.gc_nanoseconds));
  if (row->depth <= MAX_INDENTED_DEPTH)
    port_printf(vm, report->port, "%*s", (int)row->depth * INDENT_STEP, "");
  else
    port_printf(vm, report->port, "%*s%u> ", MAX_INDENTED_DEPTH * INDENT_STEP, "", row->depth);
  port_printf(vm, report->port, "%s  %s\n", procedure_label(vm, row->procedure).text,
              procedure_place(vm, row->procedure));
}

static void print_tree(Vm *vm, const Report *report) {
  Rows rows = tree_rows(vm, report->profile, report->selection);
  uint64_t shown = 0;
  for (size_t i = 0; i < rows.count; i++)
    if (rows.items[i].depth == 0)
      shown += rows.items[i].cumulative;

  port_write_c(vm, report->port,
               "%     cumulative   self      gc\n"
               "total  seconds   seconds  seconds  procedure\n");
  size_t omitted = 0;
  for (size_t i = 0; i < rows.count; i++) {
    if (100 * (double)rows.items[i].cumulative >= smallest_percent * (double)shown)
      print_row(vm, report, &rows.items[i]);
    else
      omitted++;
  }
  if (omitted > 0)
    port_printf(vm, report->port, "(%zu more under %.1f%% of this tree)\n", omitted,
                smallest_percent);
}

const View tree_view = {.print = print_tree};
