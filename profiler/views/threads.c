// The threads view: time by thread; and in wall mode, what each waited for.

#include "profiler/analysis/threads.h"

#include "profiler/analysis/sums.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"

#include <inttypes.h>

enum {
  LEAST_WAIT_SHARE = 100, // A wait is shown if it is one part in this many of its thread's time.
  MOST_WAITS = 5,         // For each thread.
  FIGURE_COLUMNS = 25,    // Those before the column of waiting.
};

static const char *thread_label(Vm *vm, const ProfiledThread *thread) {
  char *name = scratch_copy(vm, name_label(vm, thread->name).text);
  return thread_title(vm, &(ProfiledThread){thread->number, name});
}

// The time that one thread was not running, by the newest frame. `sums` is zeroed, and left so.
static void print_waits(Vm *vm, const Report *report, const Timeline *own, const bool *selected,
                        uint64_t *sums) {
  const Profile *profile = report->profile;
  ARRAY(ProcedureId) met = {0};
  uint64_t whole = 0;
  for (const Sample *sample = own->samples.items; sample < own->samples.items + own->samples.count;
       sample++) {
    whole += selected[sample->context] ? sample->nanoseconds : 0;
    if (sample->work != WORK_SYSTEM || sample->nanoseconds == 0 || !selected[sample->context])
      continue;
    ProcedureId id = profile->contexts.nodes.items[sample->context].procedure;
    if (sums[id] == 0)
      SCRATCH_PUSH(vm, met, id);
    sums[id] += sample->nanoseconds;
  }
  for (size_t row = 0; row < met.count && row < MOST_WAITS; row++) {
    ProcedureId longest = met.items[0];
    for (size_t i = 1; i < met.count; i++)
      longest = sums[met.items[i]] > sums[longest] ? met.items[i] : longest;
    if (sums[longest] <= whole / LEAST_WAIT_SHARE)
      break;
    const Procedure *procedure = &profile->procedures.items[longest];
    port_printf(vm, report->port, "%*s", FIGURE_COLUMNS, "");
    print_seconds(vm, report, TIME_COLUMNS, sums[longest]);
    port_printf(vm, report->port, "    %s%s%s\n", procedure_label(vm, procedure).text,
                procedure->file ? " " : "", procedure->file ? procedure_place(vm, procedure) : "");
    sums[longest] = 0;
  }
  for (size_t i = 0; i < met.count; i++)
    sums[met.items[i]] = 0;
}

static void print_threads(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  const Timeline *timeline = &profile->timeline;
  const bool shows_waits = profile->mode == MODE_WALL;
  const Breakdown *all = thread_breakdowns(vm, profile, report->selection);
  const Timeline *parts = shows_waits ? split_by_thread(vm, timeline) : NULL;
  const bool *selected = selected_contexts(vm, profile, report->selection);
  uint64_t *sums = SCRATCH(vm, uint64_t, profile->procedures.count);
  Ranking ranking = rank_breakdowns(vm, all, timeline->threads.count, report->order);
  port_printf(vm, report->port, "%%%*s\ntime     samples  seconds  seconds  thread\n",
              FIGURE_COLUMNS + TIME_COLUMNS, shows_waits ? "waiting" : "gc");
  for (size_t i = 0; i < rows_to_show(report, ranking.count); i++) {
    const ThreadIndex thread = ranking.items[i];
    const Cost cost = all[thread].self;
    port_printf(vm, report->port, "%6.2f %9" PRIu64, percent_of_total(profile, cost.nanoseconds),
                cost.samples);
    print_seconds(vm, report, TIME_COLUMNS, cost.nanoseconds);
    print_seconds(vm, report, TIME_COLUMNS,
                  shows_waits ? all[thread].work[WORK_SYSTEM] : cost.gc_nanoseconds);
    port_printf(vm, report->port, "  %s\n", thread_label(vm, &timeline->threads.items[thread]));
    if (shows_waits)
      print_waits(vm, report, &parts[thread], selected, sums);
  }
  print_rows_left(vm, report, ranking.count);
  if (!shows_waits && has_threads(timeline))
    print_note(vm, report, "(%smode wall shows what each waits for)", option_prefix(report));
}

// Two runs number their threads differently, so those of one name count together.
static Tally tally_threads(Vm *vm, const Report *report) {
  const Timeline *timeline = &report->profile->timeline;
  const Breakdown *all = thread_breakdowns(vm, report->profile, report->selection);
  uint64_t *sums = SCRATCH(vm, uint64_t, timeline->threads.count);
  Map firsts = scratch_map(vm);
  for (ThreadIndex i = 0; i < timeline->threads.count; i++) {
    IndexKey name = {intern_c(vm, timeline->threads.items[i].name), 0};
    sums[map_intern(&firsts, name, i)] += all[i].self.nanoseconds;
  }
  Tally tally = {.title = "thread"};
  for (ThreadIndex i = 0; i < timeline->threads.count; i++) {
    const char *name = timeline->threads.items[i].name;
    if (sums[i] > 0)
      tally_add(vm, &tally, (Features){.name = name}, (Caption){.name = name_label(vm, name)},
                sums[i]);
  }
  return tally;
}

const View threads_view = {
    .print = print_threads, .tally = tally_threads, .orders = ORDERS_OF_COST};
