// The flat view: a row for each procedure. Scripts parse this layout.

#include "profiler/views/screen.h"
#include "profiler/views/view.h"

#include "vm/api/values.h"

#include <inttypes.h>

static void print_count(Vm *vm, const Report *report, bool is_known, uint64_t count) {
  port_printf(vm, report->port, " %11s", is_known ? scratch_printf(vm, "%" PRIu64, count) : "-");
}

static void print_row(Vm *vm, const Report *report, const Row *row, ShownName name, size_t width) {
  const Profile *profile = report->profile;
  const Procedure *procedure = row->procedure;
  print_row_times(vm, report, row, row->self.nanoseconds);
  if (profile->counted)
    print_count(vm, report, has_call_count(profile, procedure), procedure->calls);
  if (profile->counted_loops)
    print_count(vm, report, has_loop_count(profile, procedure), procedure->iterations);
  print_name_and_place(vm, report, "", name, width, procedure_place(vm, row->procedure));
}

static void print_flat(Vm *vm, const Report *report) {
  Rows rows = flat_rows(vm, report->profile, report->selection);
  sort_rows(rows, report->order);
  size_t shown = rows_to_show(report, rows.count);
  ShownName *names = SCRATCH(vm, ShownName, shown);
  size_t width = 0;
  for (size_t i = 0; i < shown; i++) {
    names[i] = procedure_label(vm, rows.items[i].procedure);
    width = widen_for(width, names[i]);
  }

  port_printf(vm, report->port,
              "%%     cumulative   self      gc\n"
              "time   seconds   seconds  seconds%s%s  procedure\n",
              report->profile->counted ? "       calls" : "",
              report->profile->counted_loops ? "  iterations" : "");
  for (size_t i = 0; i < shown; i++)
    print_row(vm, report, &rows.items[i], names[i], width);
  print_rows_left(vm, report, rows.count);
}

static Tally tally_flat(Vm *vm, const Report *report) {
  Rows rows = flat_rows(vm, report->profile, report->selection);
  Tally tally = procedure_tally(vm, report->profile);
  tally.has_counts = true;
  for (size_t i = 0; i < rows.count; i++) {
    const Procedure *procedure = rows.items[i].procedure;
    TallyRow row = {procedure_id(report->profile, procedure),
                    .amount = rows.items[i].self.nanoseconds,
                    .is_counted = {has_call_count(report->profile, procedure),
                                   has_loop_count(report->profile, procedure)},
                    .counts = {procedure->calls, procedure->iterations}};
    SCRATCH_PUSH(vm, tally.rows, row);
  }
  return tally;
}

const View flat_view = {.print = print_flat, .tally = tally_flat, .orders = ALL_ORDERS};
