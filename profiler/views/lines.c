// The lines view: PERCENT SAMPLES FILE:LINE PROCEDURE SOURCE, hottest first. Scripts parse the
// first three columns.

#include "profiler/analysis/sums.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"

// Time that no line of the program led to goes by the name of what ran.
static const char *line_name(Vm *vm, const Profile *profile, const LineRow *row) {
  return row->line == NO_POSITION ? procedure_label(vm, row->procedure).text
                                  : line_place(vm, profile, row->line);
}

// On a screen, the room is better spent on source text than on folders.
static ShownName line_label(Vm *vm, const Report *report, const LineRow *row) {
  const char *name = line_name(vm, report->profile, row);
  return measured(report->columns > 0 && row->line != NO_POSITION ? without_folders(name) : name);
}

static const char SEVERAL[] = "<several>";

static ShownName owner_label(Vm *vm, const LineRow *row) {
  return row->is_shared ? measured(SEVERAL) : procedure_label(vm, row->procedure);
}

static int compare_gc_times(const void *first, const void *second) {
  const LineRow *a = first;
  const LineRow *b = second;
  int order = falling(a->self.gc_nanoseconds, b->self.gc_nanoseconds);
  order = order != 0 ? order : falling(a->self.nanoseconds, b->self.nanoseconds);
  return order != 0 ? order : rising(a->line, b->line);
}

static void print_lines(Vm *vm, const Report *report) {
  LineRows rows = timed_line_rows(vm, report->profile, report->selection);
  if (report->order == ORDER_GC)
    qsort(rows.items, rows.count, sizeof *rows.items, compare_gc_times);
  size_t shown = rows_to_show(report, rows.count);
  ShownName heading = measured("procedure");
  size_t line_width = 0;
  size_t name_width = heading.columns;
  for (size_t i = 0; i < shown; i++) {
    line_width = widen_for(line_width, line_label(vm, report, &rows.items[i]));
    name_width = widen_for(name_width, owner_label(vm, &rows.items[i]));
  }

  const SourceLines *sources = split_sources(vm, report->profile);
  port_printf(vm, report->port, "%% time   samples  %s  %s  source\n",
              padded(vm, measured("line"), line_width), padded(vm, heading, name_width));
  for (const LineRow *row = rows.items; row < rows.items + shown; row++) {
    print_line_cost(vm, report->port, report->profile, row->self);
    ShownName line = line_label(vm, report, row);
    ShownName name = owner_label(vm, row);
    const char *source = source_excerpt(vm, sources, row->line);
    if (row->line == NO_POSITION)
      port_printf(vm, report->port, "  %s\n", line.text);
    else
      port_printf(vm, report->port, "  %s  %s%s%s\n", padded(vm, line, line_width),
                  padded(vm, name, *source ? name_width : 0), *source ? "  " : "", source);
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
    Features features = procedure_features(profile, sources, row->procedure, row->line);
    features.name = row->is_shared ? SEVERAL : features.name;
    tally_add(vm, &tally, features, (Caption){.name.text = line_name(vm, profile, row)},
              row->self.nanoseconds);
  }
  return tally;
}

const View lines_view = {.print = print_lines, .tally = tally_lines, .orders = ORDERS_OF_COST};
