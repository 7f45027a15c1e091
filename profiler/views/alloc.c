// The alloc view: each procedure that allocated, and under it the lines at which it did. Under a
// built-in stand the lines that called it.

#include "profiler/analysis/preorder.h"
#include "profiler/analysis/significance.h"
#include "profiler/analysis/sums.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"
#include "vm/api/values.h"

#include <inttypes.h>

static void print_figures(Vm *vm, Port *port, uint64_t bytes, uint64_t objects, uint64_t total) {
  port_printf(vm, port, "%7.2f %13" PRIu64 " %12" PRIu64, percent_of(bytes, total), bytes, objects);
}

static void print_alloc(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  const Breakdown *procedures = procedure_breakdowns(vm, profile, report->selection);
  LineRows lines = line_rows(vm, profile, report->selection, BY_PROCEDURE_AND_LINE);

  // After the root come the procedures, and then the lines.
  size_t first_line = 1 + profile->procedures.count;
  size_t count = first_line + lines.count;
  WeightedNode *nodes = SCRATCH(vm, WeightedNode, count);
  for (size_t i = 0; i < profile->procedures.count; i++)
    nodes[1 + i].weight = procedures[i].bytes;
  for (size_t i = 0; i < lines.count; i++)
    if (lines.items[i].line != NO_POSITION)
      nodes[first_line + i] =
          (WeightedNode){1 + procedure_id(profile, lines.items[i].procedure), lines.items[i].bytes};

  uint64_t total = byte_population(profile).amount;
  Preorder rows = heaviest_in_preorder(vm, nodes, count, report->limit);
  port_write_c(vm, report->port, "% bytes         bytes      objects  procedure, then its lines\n");
  for (size_t i = 0; i < rows.count; i++) {
    size_t node = rows.items[i].index;
    if (node < first_line) {
      const Procedure *procedure = &profile->procedures.items[node - 1];
      print_figures(vm, report->port, nodes[node].weight, procedures[node - 1].objects, total);
      print_name_and_place(vm, report, "", procedure_label(vm, procedure), 0,
                           procedure_place(vm, procedure));
    } else {
      const LineRow *line = &lines.items[node - first_line];
      print_figures(vm, report->port, line->bytes, line->objects, total);
      print_name_and_place(vm, report, "", measured(""), 0, line_place(vm, profile, line->line));
    }
  }
  print_rows_left(vm, report, rows.unlimited);
}

static Tally tally_alloc(Vm *vm, const Report *report) {
  const Breakdown *all = procedure_breakdowns(vm, report->profile, report->selection);
  Tally tally = procedure_tally(vm, report->profile);
  for (ProcedureId i = 0; i < report->profile->procedures.count; i++)
    SCRATCH_PUSH(vm, tally.rows, (TallyRow){i, .amount = all[i].bytes});
  return tally;
}

const View alloc_view = {.print = print_alloc, .tally = tally_alloc, .input = INPUT_ALLOCATIONS};
