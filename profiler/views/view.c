// From a request to a view: filling in its defaults, and refusing one that cannot be met.

#include "profiler/views/view.h"

#include "profiler/analysis/threads.h"
#include "profiler/views/diff.h"
#include "profiler/views/footer.h"
#include "profiler/views/screen.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <sys/param.h>

const char *const view_names[] = {
#define X(name) #name,
    VIEWS(X)
#undef X
        NULL};

static const View *const views[] = {
#define X(name) &name##_view,
    VIEWS(X)
#undef X
};

void print_line_cost(Vm *vm, Port *port, const Profile *profile, Cost cost) {
  if (cost.nanoseconds > 0)
    port_printf(vm, port, "%6.2f %9" PRIu64, percent_of_total(profile, cost.nanoseconds),
                cost.samples);
  else
    port_printf(vm, port, "%*s", LINE_COST_COLUMNS, "");
}

int time_decimals(const Report *report) {
  const uint64_t short_run = NANOSECONDS_PER_SECOND / 2;
  uint64_t total = report->profile->total.nanoseconds;
  if (report->base)
    total = MAX(total / run_count(report->profile),
                report->base->total.nanoseconds / run_count(report->base));
  bool has_runs = report->changes && report->changes->freedom > 0;
  return report->at_terminal || has_runs ? 2 + (total < short_run) + (total < short_run / 50) : 2;
}

void print_seconds(Vm *vm, const Report *report, int width, uint64_t nanoseconds) {
  port_printf(vm, report->port, " %*.*f", width, time_decimals(report), to_seconds(nanoseconds));
}

void print_row_times(Vm *vm, const Report *report, const Row *row, uint64_t share) {
  port_printf(vm, report->port, "%6.2f", percent_of_total(report->profile, share));
  print_seconds(vm, report, TIME_COLUMNS + 1, row->cumulative);
  print_seconds(vm, report, TIME_COLUMNS, row->self.nanoseconds);
  print_seconds(vm, report, TIME_COLUMNS, row->self.gc_nanoseconds);
}

size_t rows_to_show(const Report *report, size_t count) {
  return count < report->limit ? count : report->limit;
}

void print_more(Vm *vm, const Report *report, size_t left) {
  if (left > 0)
    print_note(vm, report, "(%zu more; see all with %s)", left,
               report->from_shell ? "--no-limit" : "#:limit #f");
}

void print_rows_left(Vm *vm, const Report *report, size_t count) {
  print_more(vm, report, count - rows_to_show(report, count));
}

static bool needs_census(ViewInput input) {
  return input == INPUT_HEAP || input == INPUT_SITES;
}

static bool has_input(const Profile *profile, ViewInput input) {
  if (needs_census(input) != (profile->mode == MODE_HEAP))
    return false;
  if (input == INPUT_HEAP)
    return profile->heap.terms.count > 0;
  if (input == INPUT_SAMPLES)
    return profile->total.samples > 0 || profile->counted;
  return (input == INPUT_EVENTS ? profile->timeline.events.count
                                : profile->timeline.allocations.count) > 0;
}

const char *why_empty(Vm *vm, const Report *report, ViewInput input) {
  const Profile *profile = report->profile;
  bool is_trace = profile->mode == MODE_TRACE;
  if (has_input(profile, input))
    return NULL;
  if (needs_census(input) && profile->mode != MODE_HEAP)
    return "This profile is not of the heap; make one with ,heap or `sonde heap -o REC FILE`.";
  if (!needs_census(input) && profile->mode == MODE_HEAP)
    return "This profile is of the heap; its views are retainers, types and sites.";
  if (input == INPUT_SITES && !profile->damage)
    return report->from_shell
               ? "No object that was sampled is alive; with --pid, sample for a while with --for."
               : "No object that was sampled is alive; allocation is sampled while a profile runs.";
  if (input == INPUT_EVENTS && !is_trace)
    return "This profile has no call trace; record one with `sonde trace -o REC FILE`.";
  if (input != INPUT_EVENTS && is_trace)
    return "This recording is a call trace, with no samples; use `sonde profile -o REC FILE`.";
  if (profile->damage)
    return "The part of the recording that could be read has nothing to show.";
  if (input == INPUT_EVENTS)
    return "The trace is empty: the program made no call that was selected.";
  const char *prefix = option_prefix(report);
  if (input == INPUT_ALLOCATIONS && profile->mode != MODE_ALLOC)
    return scratch_printf(vm, "No allocation was sampled; %smode alloc samples more often.",
                          prefix);
  return scratch_printf(vm, "The run %s to sample; repeat it with %sloop N.",
                        input == INPUT_SAMPLES ? "was too short" : "allocated too little", prefix);
}

static const View *default_view(const Profile *profile) {
  if (profile->mode == MODE_TRACE)
    return &trace_view;
  if (profile->mode == MODE_HEAP)
    return &retainers_view;
  return profile->mode == MODE_ALLOC ? &alloc_view : &flat_view;
}

typedef bool Ability(const View *view, const Report *report);

static bool can_compare(const View *view, UNUSED const Report *report) {
  return view->tally || needs_census(view->input);
}

static bool can_sort(const View *view, const Report *report) {
  return view->orders & 1U << report->order;
}

static void require_ability(Vm *vm, const Report *report, const View *view, Ability *is_able,
                            const char *deed) {
  if (is_able(view, report))
    return;
  const char *name = NULL;
  const char *able = NULL;
  for (size_t i = 0; i < COUNT_OF(views); i++) {
    if (views[i] == view)
      name = view_names[i];
    if (is_able(views[i], report))
      able = able ? scratch_printf(vm, "%s, %s", able, view_names[i]) : view_names[i];
  }
  raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the %s view cannot %s; these can: %s", name, deed,
              able);
}

static void check_order(Vm *vm, const Report *report, const View *view) {
  if (report->base && (report->order != ORDER_CALLS || view != &flat_view))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "a comparison is in order of change; leave out %ssort, or sort the flat view by "
                "calls",
                option_prefix(report));
  require_ability(vm, report, view, can_sort,
                  scratch_printf(vm, "sort by %s", row_order_names[report->order - ORDER_SELF]));
  bool is_counted = report->profile->counted && (!report->base || report->base->counted);
  if (report->order == ORDER_CALLS && !is_counted)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "calls were not counted; profile with %s",
                report->from_shell ? "--count-calls" : "#:count-calls? #t");
}

void check_base_of_census(Vm *vm, const Profile *base) {
  if (base->mode != MODE_HEAP)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "the base is not a profile of the heap; make one with ,heap or `sonde heap`");
}

// A census is exact, so there is no error to allow for.
static bool passes_gate(const Report *report) {
  return !report->base || !report->gate.is_set ||
         percent_of(report->profile->heap.live.bytes, report->base->heap.live.bytes) <=
             100 + report->gate.percent;
}

static void print_census(Vm *vm, const Report *report, const View *view) {
  if (has_input(report->profile, view->input)) {
    view->print(vm, report);
    print_census_caveats(vm, report);
  } else {
    print_emptiness(vm, report, view->input);
  }
  if (!passes_gate(report))
    print_note(vm, report, "Failed: the live data grew by more than %g%%.", report->gate.percent);
}

static void check_gate(Vm *vm, const Report *report) {
  if (report->gate.is_set && (report->base->damage || report->profile->damage))
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "the %s is partial, so it can neither pass nor fail %sfail-above",
                report->base->damage ? "base" : "recording", option_prefix(report));
}

static bool report_on_census(Vm *vm, Report report, const View *view) {
  if (report.base) {
    if (report.profile->mode != MODE_HEAP)
      raise_error(vm, ERROR_FILE, VALUE_NULL, "the recording has nothing to compare. %s",
                  why_empty(vm, &report, view->input));
    check_base_of_census(vm, report.base);
    check_gate(vm, &report);
  }
  if (report.as_json)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "a comparison of heaps does not print as JSON; see sonde export --format json");
  print_fitted(vm, report, view, print_census);
  return passes_gate(&report);
}

static void check_comparison(Vm *vm, const Report *report, const View *view) {
  require_ability(vm, report, view, can_compare, "compare recordings");
  const char *reason =
      why_empty(vm, &(Report){report->base, .from_shell = report->from_shell}, view->input);
  if (reason)
    raise_error(vm, ERROR_FILE, VALUE_NULL, "the base has nothing to compare. %s", reason);
  reason = why_empty(vm, report, view->input);
  if (reason)
    raise_error(vm, ERROR_FILE, VALUE_NULL, "the recording has nothing to compare. %s", reason);
  if (view->input == INPUT_SAMPLES &&
      (report->base->mode == MODE_WALL) != (report->profile->mode == MODE_WALL))
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "cannot compare wall-clock time with CPU time; record both in one --mode");
  check_gate(vm, report);
}

static void print_view(Vm *vm, const Report *report, const View *view) {
  if (report->base) {
    print_diff(vm, report);
  } else if (has_input(report->profile, view->input)) {
    view->print(vm, report);
    print_footer(vm, report, view->input);
  } else {
    print_emptiness(vm, report, view->input);
  }
}

static const Profile *narrow_to_thread(Vm *vm, const Report *report, const Profile *profile) {
  if (!has_thread_numbered(&profile->timeline, report->thread))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the %s has nothing of thread %" PRIu32,
                profile == report->base ? "base" : "profile", report->thread);
  return profile_of_thread(vm, profile, report->thread);
}

bool print_report(Vm *vm, Report report, size_t view_index) {
  const View *view = view_index == DEFAULT_VIEW ? default_view(report.profile) : views[view_index];
  Value *names = view->lists_code ? &report.selection.only : &report.selection.within;
  if (report.subject != VALUE_FALSE)
    *names = cons(vm, report.subject, *names);

  if (report.thread != 0)
    report.profile = narrow_to_thread(vm, &report, report.profile);
  if (report.thread != 0 && report.base)
    report.base = narrow_to_thread(vm, &report, report.base);

  report.at_terminal = port_is_terminal(report.port);
  fresh_line(vm, report.port);
  if (report.order != ORDER_USUAL)
    check_order(vm, &report, view);
  if (needs_census(view->input))
    return report_on_census(vm, report, view);
  Changes changes = {0};
  if (report.base) {
    check_comparison(vm, &report, view);
    changes = compare_profiles(vm, &report, view);
    report.changes = &changes;
  }
  if (report.base && report.as_json) {
    report.limit = report.limit > 0 ? report.limit : SIZE_MAX;
    print_diff_as_json(vm, &report);
  } else {
    print_fitted(vm, report, view, print_view);
  }
  return !changes.fails;
}
