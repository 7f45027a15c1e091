// The lines view: PERCENT SAMPLES FILE:LINE, hottest first. Scripts parse this layout.

#include "profiler/analysis/sums.h"
#include "profiler/views/view.h"

// Time that no line of the program led to goes by the name of what ran.
static const char *line_name(Vm *vm, const Profile *profile, const LineRow *row) {
  return row->line == NO_POSITION ? procedure_label(vm, row->procedure).text
                                  : line_place(vm, profile, row->line);
}

static void print_lines(Vm *vm, const Report *report) {
  LineRows rows = timed_line_rows(vm, report->profile, report->selection);
  port_write_c(vm, report->port, "% time   samples  line\n");
  for (size_t i = 0; i < rows_to_show(report, rows.count); i++) {
    const LineRow *row = &rows.items[i];
    print_line_cost(vm, report->port, report->profile, row->self);
    port_printf(vm, report->port, "  %s\n", line_name(vm, report->profile, row));
  }
  print_rows_left(vm, report, rows.count);
}

static Tally tally_lines(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  const SourceLines *sources = split_sources(vm, profile);
  LineRows rows = timed_line_rows(vm, report->profile, report->selection);
  Tally tally = {.title = "line"};
  for (size_t i = 0; i < rows.count; i++) {
    const LineRow *row = &rows.items[i];
    tally_add(vm, &tally, procedure_features(profile, sources, row->procedure, row->line),
              (Caption){.name.text = line_name(vm, profile, row)}, row->self.nanoseconds);
  }
  return tally;
}

const View lines_view = {.print = print_lines, .tally = tally_lines};
