// The opcodes view: time by operation of bytecode, in whichever tier it ran.

#include "profiler/analysis/code_sums.h"
#include "profiler/views/view.h"
#include "vm/api/values.h"

#include <inttypes.h>

static int compare_names(const void *first, const void *second) {
  return strcmp(((const OpcodeRow *)first)->name, ((const OpcodeRow *)second)->name);
}

static int compare_times(const void *first, const void *second) {
  const OpcodeRow *a = first;
  const OpcodeRow *b = second;
  int order = falling(a->sum.cost.nanoseconds, b->sum.cost.nanoseconds);
  return order != 0 ? order : compare_names(a, b);
}

static const char *opcode_at(const Profile *profile, BytecodePlace place) {
  if (place.clause == NO_INDEX)
    return "<none>";
  return profile->listings.clauses.items[place.clause].lines.items[place.line].opcode;
}

// A row for each context that took time.
static OpcodeRows context_rows(Vm *vm, const Profile *profile, Selection selection) {
  const bool *selected = selected_contexts(vm, profile, selection);
  const BytecodePlace *places = bytecode_places(vm, profile);
  size_t count = profile->contexts.nodes.count;
  OpcodeRows rows = {SCRATCH(vm, OpcodeRow, count), 0, count};
  for (size_t i = 0; i < profile->timeline.samples.count; i++) {
    const Sample *sample = &profile->timeline.samples.items[i];
    if (selected[sample->context])
      work_sum_add(&rows.items[sample->context].sum, sample);
  }
  for (size_t i = 0; i < count; i++) {
    if (rows.items[i].sum.cost.nanoseconds > 0)
      rows.items[rows.count++] = (OpcodeRow){opcode_at(profile, places[i]), rows.items[i].sum};
  }
  return rows;
}

OpcodeRows opcode_rows(Vm *vm, const Profile *profile, Selection selection) {
  OpcodeRows rows = context_rows(vm, profile, selection);
  qsort(rows.items, rows.count, sizeof(OpcodeRow), compare_names);
  size_t count = 0;
  for (size_t i = 0; i < rows.count; i++) {
    OpcodeRow row = rows.items[i];
    if (count == 0 || compare_names(&rows.items[count - 1], &row) != 0)
      rows.items[count++] = (OpcodeRow){.name = row.name};
    WorkSum *sum = &rows.items[count - 1].sum;
    cost_add(&sum->cost, row.sum.cost);
    for (Work work = 0; work < WORK_COUNT; work++)
      sum->work[work] += row.sum.work[work];
  }
  rows.count = count;
  qsort(rows.items, rows.count, sizeof(OpcodeRow), compare_times);
  return rows;
}

static void print_row(Vm *vm, const Report *report, const OpcodeRow *row) {
  const uint64_t *work = row->sum.work;
  uint64_t own = row->sum.cost.nanoseconds;
  uint64_t other = own - work[WORK_NATIVE] - work[WORK_INTERPRETER] - work[WORK_GC];
  port_printf(vm, report->port, "%6.2f %9" PRIu64 " %7.1f %12.1f %6.1f %6.1f  %s\n",
              percent_of_total(report->profile, own), row->sum.cost.samples,
              percent_of(work[WORK_NATIVE], own), percent_of(work[WORK_INTERPRETER], own),
              percent_of(other, own), percent_of(work[WORK_GC], own), safe_text(vm, row->name));
}

static void print_opcodes(Vm *vm, const Report *report) {
  OpcodeRows rows = opcode_rows(vm, report->profile, report->selection);
  port_write_c(vm, report->port,
               "%                      %            %      %      %\n"
               "time     samples  native  interpreter  other     gc  operation\n");
  for (size_t i = 0; i < rows_to_show(report, rows.count); i++)
    print_row(vm, report, &rows.items[i]);
  print_rows_left(vm, report, rows.count);
}

const View opcodes_view = {.print = print_opcodes};
