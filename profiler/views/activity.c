// The activity view: each procedure's self time, split by what the VM was doing.

#include "profiler/analysis/sums.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"
#include "vm/api/values.h"

#include <sys/param.h>

enum {
  PERCENT_COLUMNS = 5
};

static int column_width(Work work) {
  return MAX(PERCENT_COLUMNS, (int)strlen(work_names[work]));
}

// On a screen, an activity that took no time gives up its column to the names.
static bool has_column(const Report *report, const Breakdown *sum, Work work) {
  return report->columns == 0 || sum->work[work] > 0;
}

static Breakdown add_up(const Breakdown *all, size_t count) {
  Breakdown sum = {0};
  for (size_t i = 0; i < count; i++) {
    cost_add(&sum.self, all[i].self);
    for (Work work = 0; work < WORK_COUNT; work++)
      sum.work[work] += all[i].work[work];
  }
  return sum;
}

static void print_figures(Vm *vm, const Report *report, const Breakdown *row,
                          const Breakdown *sum) {
  port_printf(vm, report->port, "%6.2f", percent_of_total(report->profile, row->self.nanoseconds));
  for (Work work = 0; work < WORK_COUNT; work++) {
    if (!has_column(report, sum, work))
      continue;
    if (row->work[work] == 0)
      port_printf(vm, report->port, " %*s", column_width(work), "-");
    else
      port_printf(vm, report->port, " %*.1f", column_width(work),
                  percent_of(row->work[work], row->self.nanoseconds));
  }
}

static void print_activity(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  const Breakdown *all = procedure_breakdowns(vm, profile, report->selection);
  Ranking ranking = rank_breakdowns(vm, all, profile->procedures.count, report->order);
  Breakdown sum = add_up(all, profile->procedures.count);
  size_t shown = rows_to_show(report, ranking.count);
  size_t width = 0;
  for (size_t i = 0; i < shown; i++)
    width = widen_for(width, procedure_label(vm, &profile->procedures.items[ranking.items[i]]));

  port_write_c(vm, report->port, "%      % of the procedure's own time\ntime  ");
  for (Work work = 0; work < WORK_COUNT; work++)
    if (has_column(report, &sum, work))
      port_printf(vm, report->port, " %*s", column_width(work), work_names[work]);
  port_write_c(vm, report->port, "  procedure\n");
  for (size_t i = 0; i < shown; i++) {
    const Procedure *procedure = &profile->procedures.items[ranking.items[i]];
    print_figures(vm, report, &all[ranking.items[i]], &sum);
    print_name_and_place(vm, report, "", procedure_label(vm, procedure), width,
                         procedure_place(vm, procedure));
  }
  print_rows_left(vm, report, ranking.count);
  print_figures(vm, report, &sum, &sum);
  port_write_c(vm, report->port, "  <all>\n");
}

// A row for each activity of each procedure.
static Tally tally_activity(Vm *vm, const Report *report) {
  const Breakdown *all = procedure_breakdowns(vm, report->profile, report->selection);
  Tally procedures = procedure_tally(vm, report->profile);
  Tally tally = {.title = "activity and procedure"};
  const int width = column_width(WORK_INTERPRETER); // The widest.
  for (size_t i = 0; i < procedures.features.count; i++) {
    for (Work work = 0; work < WORK_COUNT; work++) {
      Features features = procedures.features.items[i];
      features.kind = features.kind * WORK_COUNT + work;
      Caption caption = procedures.captions.items[i];
      caption.name =
          (ShownName){scratch_printf(vm, "%-*s  %s", width, work_names[work], caption.name.text),
                      (size_t)width + 2 + caption.name.columns};
      tally_add(vm, &tally, features, caption, all[i].work[work]);
    }
  }
  return tally;
}

const View activity_view = {
    .print = print_activity, .tally = tally_activity, .orders = ORDERS_OF_COST};
