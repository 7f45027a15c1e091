// The units view: a row for each unit of native code, and one for the interpreter.

#include "profiler/views/code_text.h"
#include "profiler/views/view.h"

static void print_units(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  const Role *roles = assign_roles(vm, profile, report->selection);
  UnitRows rows = unit_rows(vm, profile, selected_contexts(vm, profile, report->selection));
  size_t count = 0;
  for (size_t i = 0; i < rows.count; i++) {
    const UnitRow *row = &rows.items[i];
    if (row->sum.cost.nanoseconds > 0 ||
        (row->procedure != NO_INDEX && roles[row->procedure].selected))
      rows.items[count++] = *row;
  }
  CodePrinter printer = code_printer(vm, report->port, profile, report->limit);
  print_unit_table(&printer, rows.items, rows_to_show(report, count), profile->total.nanoseconds);
  print_rows_left(vm, report, count);
}

const View units_view = {.print = print_units};
