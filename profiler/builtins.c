// The procedures of (sonde profile). Results are association lists, with times in seconds.

#include "profiler/profiler.h"
#include "vm/builtins/builtin.h"
#include "vm/builtins/port.h"
#include "vm/front/front.h"

static const Profile *profile_argument(Vm *vm, const Value *argv, size_t index) {
  return as_profile(checked_argument(vm, argv, index, is_profile, "a profile"));
}

// The options that follow the first argument.
static ReportSettings settings_argument(Vm *vm, size_t argc, const Value *argv) {
  OptionValues options = options_from_arguments(vm, REPORT_OPTIONS, argc - 1, argv + 1);
  return report_settings(&options, current_output_port(vm));
}

static Selection selection_argument(Vm *vm, size_t argc, const Value *argv) {
  return resolve_selection(vm, settings_argument(vm, argc, argv).selection);
}

static Value field(Vm *vm, const char *name, Value value) {
  return cons(vm, intern_c(vm, name), value);
}

static Value time_field(Vm *vm, const char *name, uint64_t nanoseconds) {
  return field(vm, name, make_flonum(vm, to_seconds(nanoseconds)));
}

static Value count_field(Vm *vm, const char *name, uint64_t count) {
  return field(vm, name, make_fixnum((int64_t)count));
}

static Value source_of(Vm *vm, const Procedure *procedure) {
  if (!procedure->file)
    return VALUE_FALSE;
  return LIST(vm, string_from_c(vm, procedure->file),
              make_fixnum(position_line(procedure->position)),
              make_fixnum(position_column(procedure->position)));
}

// What the flat rows and the tree's have in common, and then `last`.
static Value row_fields(Vm *vm, const Row *row, Value last) {
  return LIST(vm, field(vm, "name", intern_c(vm, row->procedure->name)),
              field(vm, "source", source_of(vm, row->procedure)),
              count_field(vm, "samples", row->self.samples),
              time_field(vm, "cumulative", row->cumulative),
              time_field(vm, "self", row->self.nanoseconds),
              time_field(vm, "gc", row->self.gc_nanoseconds), last);
}

CONTROL_BUILTIN(call_with_profile, "call-with-profile", 1, MANY, "thunk option ...",
                "Calls thunk, prints its profile, and returns its values. It takes the options of "
                ",profile.") {
  Value thunk = procedure_argument(vm, argv, 0);
  OptionValues options = options_from_arguments(vm, profile_options, argc - 1, argv + 1);
  Value boundary = system_value(vm, "%profile-boundary");
  Value driver = system_value(vm, "%run-profiled");
  Value run = profile_start(vm, (ProfileRequest){&options, .port = current_output_port(vm)},
                            procedure_code(boundary));
  return tail_call(vm, driver, 3,
                   (Value[]){run, make_fixnum(profile_repetitions(&options)), thunk});
}

CONTROL_BUILTIN(profile_finish, "%profile-finish", 1, 1, "run",
                "Ends run, if it is still going, and reports.") {
  profile_finish(vm, argv[0]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(last_profile, "last-profile", 0, 0, "", "The last profile to finish, or #f.") {
  return last_profile(vm);
}

BUILTIN(is_profile, "profile?", 1, 1, "object", "Whether object is a profile.") {
  return make_boolean(is_profile(argv[0]));
}

CONTROL_BUILTIN(profile_report, "profile-report", 1, MANY, "profile option ...",
                "Prints a view of profile. It takes the options of ,report.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  report_profile(vm, profile, settings_argument(vm, argc, argv));
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(
    profile_rows, "profile-rows", 1, MANY, "profile option ...",
    "The rows of the flat view, each with name, source, samples, cumulative, self, gc and "
    "calls. #:only and #:within select among them.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  Rows rows = flat_rows(vm, profile, selection_argument(vm, argc, argv));
  Value list = VALUE_NULL;
  for (size_t i = rows.count; i > 0; i--) {
    const Row *row = &rows.items[i - 1];
    Value calls = has_call_count(profile, row->procedure)
                      ? make_fixnum((int64_t)row->procedure->calls)
                      : VALUE_FALSE;
    list = cons(vm, row_fields(vm, row, field(vm, "calls", calls)), list);
  }
  return list;
}

CONTROL_BUILTIN(
    profile_tree, "profile-tree", 1, MANY, "profile option ...",
    "The top rows of the tree view, each with name, source, samples, cumulative, self, gc and "
    "callees, a list of more rows. #:only and #:within select among them.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  Rows rows = tree_rows(vm, profile, selection_argument(vm, argc, argv));

  // Going backwards, a row's callees are the rows that have gathered one level deeper.
  Value *levels = SCRATCH(vm, Value, rows.count + 1);
  for (size_t depth = 0; depth <= rows.count; depth++)
    levels[depth] = VALUE_NULL;
  for (size_t i = rows.count; i > 0; i--) {
    const Row *row = &rows.items[i - 1];
    Value *level = &levels[row->depth];
    level[0] = cons(vm, row_fields(vm, row, field(vm, "callees", level[1])), level[0]);
    level[1] = VALUE_NULL;
  }
  return levels[0];
}

BUILTIN(profile_totals, "profile-totals", 1, 1, "profile",
        "The run as a whole: samples, lost, total, gc, system, clock, hz, delivered-hz and "
        "truncated?.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  static const char *const clocks[] = {
      [TASK_CLOCK] = "task-clock", [CPU_TIMER] = "cpu-timer", [WALL_CLOCK] = "wall-clock"};
  const char *clock = clocks[profile->clock];
  return LIST(vm, count_field(vm, "samples", profile->total.samples),
              count_field(vm, "lost", profile->lost_samples),
              time_field(vm, "total", profile->total.nanoseconds),
              time_field(vm, "gc", profile->total.gc_nanoseconds),
              time_field(vm, "system", profile->system_nanoseconds),
              field(vm, "clock", intern_c(vm, clock)), count_field(vm, "hz", profile->hz),
              field(vm, "delivered-hz", make_flonum(vm, profile_delivered_rate(profile))),
              field(vm, "truncated?", make_boolean(profile->truncated)));
}
