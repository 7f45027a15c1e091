// From a request to a view: filling in its defaults, and refusing one that cannot be met.

#include "profiler/views/view.h"

#include "profiler/views/diff.h"
#include "profiler/views/footer.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
  LINES_AROUND_ROWS = 11, // The command, the heading, the footer, a value and the next prompt.
  LEAST_SCREENFUL = 20,
};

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

size_t default_row_limit(const Port *port) {
  if (!port_is_terminal(port))
    return SIZE_MAX;
  return MAX(terminal_size(port).rows, LEAST_SCREENFUL + LINES_AROUND_ROWS) - LINES_AROUND_ROWS;
}

size_t rows_to_show(const Report *report, size_t count) {
  return count < report->limit ? count : report->limit;
}

void print_more(Vm *vm, const Report *report, size_t left) {
  if (left > 0)
    port_printf(vm, report->port, "(%zu more; see all with %s)\n", left,
                report->from_shell ? "--no-limit" : "#:limit #f");
}

void print_rows_left(Vm *vm, const Report *report, size_t count) {
  print_more(vm, report, count - rows_to_show(report, count));
}

static bool has_input(const Profile *profile, ViewInput input) {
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
  return profile->mode == MODE_ALLOC ? &alloc_view : &flat_view;
}

static _Noreturn void refuse_view(Vm *vm, const View *view) {
  const char *name = NULL;
  const char *able = NULL;
  for (size_t i = 0; i < COUNT_OF(views); i++) {
    if (views[i] == view)
      name = view_names[i];
    if (views[i]->tally)
      able = able ? scratch_printf(vm, "%s, %s", able, view_names[i]) : view_names[i];
  }
  raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the %s view cannot compare recordings; these can: %s",
              name, able);
}

static void check_comparison(Vm *vm, const Report *report, const View *view) {
  if (!view->tally)
    refuse_view(vm, view);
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
}

void print_report(Vm *vm, Report report, size_t view_index) {
  const View *view = view_index == DEFAULT_VIEW ? default_view(report.profile) : views[view_index];
  if (report.limit == 0)
    report.limit = default_row_limit(report.port);
  Value *names = view->lists_code ? &report.selection.only : &report.selection.within;
  if (report.subject != VALUE_FALSE)
    *names = cons(vm, report.subject, *names);

  fresh_line(vm, report.port);
  if (report.base) {
    check_comparison(vm, &report, view);
    print_diff(vm, &report, view);
  } else if (has_input(report.profile, view->input)) {
    view->print(vm, &report);
    print_footer(vm, &report, view->input);
  } else {
    print_emptiness(vm, &report, view->input);
  }
}
