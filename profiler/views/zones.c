// The zones view: time by the innermost `with-zone`.

#include "profiler/analysis/sums.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"

#include <inttypes.h>

static void print_zones(Vm *vm, const Report *report) {
  const Timeline *timeline = &report->profile->timeline;
  const Breakdown *all = zone_breakdowns(vm, report->profile, report->selection);
  Ranking ranking = rank_breakdowns(vm, all, timeline->zones.count, report->order);
  port_write_c(vm, report->port,
               "%                            gc\n"
               "time     samples  seconds  seconds  zone\n");
  for (size_t i = 0; i < rows_to_show(report, ranking.count); i++) {
    Cost cost = all[ranking.items[i]].self;
    port_printf(vm, report->port, "%6.2f %9" PRIu64,
                percent_of_total(report->profile, cost.nanoseconds), cost.samples);
    print_seconds(vm, report, TIME_COLUMNS, cost.nanoseconds);
    print_seconds(vm, report, TIME_COLUMNS, cost.gc_nanoseconds);
    port_printf(vm, report->port, "  %s\n",
                name_label(vm, timeline->zones.items[ranking.items[i]]).text);
  }
  print_rows_left(vm, report, ranking.count);
  if (timeline->zones.count == 1)
    print_note(vm, report,
               "(no zones; label a part of the program with with-zone, of (sonde profile))");
}

static Tally tally_zones(Vm *vm, const Report *report) {
  const Timeline *timeline = &report->profile->timeline;
  const Breakdown *all = zone_breakdowns(vm, report->profile, report->selection);
  Tally tally = {.title = "zone"};
  for (size_t i = 0; i < timeline->zones.count; i++) {
    const char *name = timeline->zones.items[i];
    tally_add(vm, &tally, (Features){.name = name}, (Caption){.name = name_label(vm, name)},
              all[i].self.nanoseconds);
  }
  return tally;
}

const View zones_view = {.print = print_zones, .tally = tally_zones, .orders = ORDERS_OF_COST};
