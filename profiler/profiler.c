// One profiled call from its options to its report, and the profile that the VM remembers.

#include "profiler/profiler.h"

#include "hooks/core/attachments.h"
#include "profiler/recording/capture.h"
#include "profiler/recording/recording.h"
#include "profiler/views/view.h"
#include "vm/api/eval.h"
#include "vm/api/observe.h"
#include "vm/api/run.h"

static const char *const sampled_modes[] = {
    [MODE_CPU] = "cpu", [MODE_WALL] = "wall", [MODE_ALLOC] = "alloc", NULL};

const char *const base_words[] = {"previous", NULL};

const Option profile_options[] = {
    [RUN_HZ] = {"hz", OPTION_INTEGER, "4000", "samples a second (997)", .minimum = 1,
                .maximum = MAX_HZ},
    [RUN_MODE] = {"mode", OPTION_CHOICE, "wall", "sample CPU time, elapsed time or allocation",
                  .choices = sampled_modes},
    [RUN_LOOP] = {"loop", OPTION_INTEGER, "1000", "run it this many times", .minimum = 1,
                  .maximum = MAX_LOOP},
    [RUN_COUNT_CALLS] = {"count-calls?", OPTION_BOOLEAN, "#t", "also count calls exactly",
                         .choices = NULL},
    [RUN_COUNT_LOOPS] = {"count-loops?", OPTION_BOOLEAN, "#t", "count calls, and loops' iterations",
                         .choices = NULL},
    [RUN_ALL_CODE] = {"all-code?", OPTION_BOOLEAN, "#t",
                      "keep even a large program's cold machine code", .choices = NULL},
    [RUN_REPORT] = {"report?", OPTION_BOOLEAN, "#f", "keep the profile, but print nothing",
                    .choices = NULL},
    [RUN_OPTION_COUNT +
        REPORT_VIEW] = {"view", OPTION_CHOICE, "tree", "the view to print", .choices = view_names},
    [RUN_OPTION_COUNT + REPORT_STYLE] = {"display-style", OPTION_CHOICE, "tree",
                                         "the same, as Guile calls it", .choices = view_names},
    [RUN_OPTION_COUNT + REPORT_SORT] = {"sort", OPTION_CHOICE, "gc",
                                        "the figure that orders the rows",
                                        .choices = row_order_names},
    [RUN_OPTION_COUNT + REPORT_DIFF] = {"diff", OPTION_BASE, "previous",
                                        "compare with an earlier profile", .choices = base_words},
    [RUN_OPTION_COUNT + REPORT_FAIL_ABOVE] = {"fail-above", OPTION_PERCENT, "10",
                                              "fail if anything grew by more than this percent",
                                              .choices = NULL},
    [RUN_OPTION_COUNT + REPORT_JSON] = {"json?", OPTION_BOOLEAN, "#t",
                                        "print the comparison as JSON", .choices = NULL},
    [RUN_OPTION_COUNT + REPORT_ONLY] = ONLY_OPTION,
    [RUN_OPTION_COUNT + REPORT_WITHIN] = WITHIN_OPTION,
    [RUN_OPTION_COUNT + REPORT_MATCH] = MATCH_OPTION,
    [RUN_OPTION_COUNT + REPORT_IN] = IN_OPTION,
    [RUN_OPTION_COUNT + REPORT_THREAD] = {"thread", OPTION_INTEGER, "2", "only this thread",
                                          .minimum = 1, .maximum = UINT32_MAX},
    [RUN_OPTION_COUNT + REPORT_LIMIT] = ROW_LIMIT_OPTION,
    [RUN_OPTION_COUNT + REPORT_PORT] = PORT_OPTION,
    {0},
};

// `values` starts at the first report option.
static ReportSettings settings_from(const Value *values, Value port) {
  OptionValues options = no_options();
  memcpy(options.at, values, REPORT_OPTION_COUNT * sizeof *values);
  return (ReportSettings){
      .view = (size_t)option_integer(&options, REPORT_VIEW,
                                     option_integer(&options, REPORT_STYLE, DEFAULT_VIEW)),
      .order = option_given(&options, REPORT_SORT)
                   ? (RowOrder)(ORDER_SELF + fixnum_value(options.at[REPORT_SORT]))
                   : ORDER_USUAL,
      .base = option_value(&options, REPORT_DIFF, VALUE_FALSE),
      .gate = option_given(&options, REPORT_FAIL_ABOVE)
                  ? (Gate){true, option_percent(&options, REPORT_FAIL_ABOVE)}
                  : (Gate){0},
      .as_json = option_boolean(&options, REPORT_JSON, false),
      .selection = {option_value(&options, REPORT_ONLY, VALUE_NULL),
                    option_value(&options, REPORT_WITHIN, VALUE_NULL),
                    option_value(&options, REPORT_MATCH, VALUE_NULL),
                    option_value(&options, REPORT_IN, VALUE_NULL)},
      .subject = VALUE_FALSE,
      .thread = (uint32_t)option_integer(&options, REPORT_THREAD, 0),
      .limit = (size_t)option_integer(&options, REPORT_LIMIT, 0),
      .port = option_value(&options, REPORT_PORT, port),
  };
}

ReportSettings report_settings(const OptionValues *options, Value port) {
  return settings_from(options->at, port);
}

// After (define g f), the name `g` stands for a procedure that knows itself as `f`.
static Value resolve_aliases(Vm *vm, Value designators) {
  ListBuilder resolved = EMPTY_LIST_BUILDER;
  for (; is_pair(designators); designators = cdr(designators)) {
    Value name = car(designators);
    Value value = is_symbol(name) ? front_lookup(vm, name) : VALUE_FALSE;
    list_add(vm, &resolved,
             is_procedure(value) && procedure_code(value)->label != name ? value : name);
  }
  return resolved.head;
}

Selection resolve_selection(Vm *vm, Selection selection) {
  selection.only = resolve_aliases(vm, selection.only);
  selection.within = resolve_aliases(vm, selection.within);
  return selection;
}

static void finalize_profile(UNUSED Vm *vm, void *profile) {
  profile_free(profile);
}

static const ResourceClass profile_class = {.name = "profile", .finalize = finalize_profile};

Value wrap_profile(Vm *vm, Profile *profile) {
  heap_note_external(vm, profile_bytes(profile));
  return make_resource(vm, &profile_class, profile);
}

bool is_profile(Value value) {
  return is_resource_of(value, &profile_class);
}

const Profile *profile_argument(Vm *vm, const Value *argv, size_t index) {
  return as_profile(checked_argument(vm, argv, index, is_profile, "a profile"));
}

// A run is a vector of these.
typedef struct ProfileRun {
  InternalHeader header;
  Value profile;
  Value port;
  Value from_shell;
  Value options[RUN_OPTION_COUNT + REPORT_OPTION_COUNT];
} ProfileRun;

typedef struct Profiler {
  bool rooted; // The three values are set, and are roots.
  Value last;
  Value previous;         // The profile that was the last before that one; or #f.
  Value run;              // #f unless one is going.
  ProfileCapture capture; // That run's,
  uint32_t call_depth;    // and that of the call from C in which it began.
} Profiler;

static void keep_as_last(Profiler *profiler, Value profile) {
  profiler->previous = profiler->last;
  profiler->last = profile;
}

static const ProfileRun *stop_run(Vm *vm, Profiler *profiler) {
  const ProfileRun *run = as_object(profiler->run);
  capture_stop(profiler->capture);
  keep_as_last(profiler, run->profile);
  profiler->run = VALUE_FALSE;
  heap_note_external(vm, profile_bytes(as_profile(run->profile)));
  return run;
}

static void destroy_profiler(Vm *vm, void *state) {
  Profiler *profiler = state;
  if (profiler->run != VALUE_FALSE)
    stop_run(vm, profiler);
  heap_remove_root(vm, &profiler->run);
  heap_remove_root(vm, &profiler->previous);
  heap_remove_root(vm, &profiler->last);
}

static Profiler *profiler_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Profiler), destroy_profiler};
  hook_registry(vm); // These must be older extensions, to outlive a run.
  recorders_prepare(vm);
  Profiler *profiler = vm_extension(vm, &class);
  if (!profiler->rooted) {
    *profiler = (Profiler){
        .rooted = true, .last = VALUE_FALSE, .previous = VALUE_FALSE, .run = VALUE_FALSE};
    heap_add_root(vm, &profiler->last);
    heap_add_root(vm, &profiler->previous);
    heap_add_root(vm, &profiler->run);
  }
  return profiler;
}

Value last_profile(Vm *vm) {
  return profiler_of(vm)->last;
}

void set_last_profile(Vm *vm, Value profile) {
  keep_as_last(profiler_of(vm), profile);
}

Value find_base(Vm *vm, Value given, Value previous) {
  if (is_bytevector(given)) {
    const char *path = scratch_copy(vm, (const char *)as_bytevector(given)->bytes);
    note_data_file(vm, path);
    return wrap_profile(vm, recording_read(vm, path));
  }
  if (is_fixnum(given) && previous == VALUE_FALSE)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "there is no previous profile to compare with");
  if (is_resource(given) && !is_profile(given))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, given), "expected a profile to compare with, got");
  return is_fixnum(given) ? previous : given;
}

void check_base_is_given(Vm *vm, ReportSettings settings) {
  if (settings.base != VALUE_FALSE || (!settings.gate.is_set && !settings.as_json))
    return;
  const char *prefix = settings.from_shell ? "--" : "#:";
  if (settings.gate.is_set)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "%sfail-above needs %sdiff, with what to compare",
                prefix, prefix);
  raise_error(vm, ERROR_GENERAL, VALUE_NULL,
              "only a comparison prints as JSON; add %sdiff, or see sonde query --json", prefix);
}

Port *checked_report_port(Vm *vm, Value port) {
  if (!is_port_with(port, PORT_OPEN))
    raise_error(vm, ERROR_FILE, LIST(vm, port), "the port for the profile is closed:");
  return as_port(port);
}

bool report_profile(Vm *vm, const Profile *profile, ReportSettings settings) {
  check_base_is_given(vm, settings);
  Port *port = checked_report_port(vm, settings.port);
  Value base = find_base(vm, settings.base, profiler_of(vm)->previous);
  // A census names variables as well as procedures.
  if (profile->mode != MODE_HEAP) {
    settings.selection = resolve_selection(vm, settings.selection);
    settings.subject = car(resolve_aliases(vm, LIST(vm, settings.subject)));
  }
  Report report = {.profile = profile,
                   .base = base == VALUE_FALSE ? NULL : as_profile(base),
                   .selection = settings.selection,
                   .subject = settings.subject,
                   .thread = settings.thread,
                   .order = settings.order,
                   .limit = settings.limit,
                   .port = port,
                   .from_shell = settings.from_shell,
                   .as_json = settings.as_json,
                   .gate = settings.gate};
  bool passes = print_report(vm, report, settings.view);
  port_flush(vm, port);
  return passes;
}

int64_t profile_repetitions(const OptionValues *options) {
  return option_integer(options, RUN_LOOP, 1);
}

Value profile_of_run(Value run) {
  return ((const ProfileRun *)as_object(run))->profile;
}

RecorderSettings recorder_settings(const OptionValues *options) {
  RowOrder order = settings_from(&options->at[RUN_OPTION_COUNT], VALUE_FALSE).order;
  return (RecorderSettings){.mode = (ProfileMode)option_integer(options, RUN_MODE, MODE_CPU),
                            .hz = (unsigned)option_integer(options, RUN_HZ, DEFAULT_HZ),
                            .count_calls =
                                option_boolean(options, RUN_COUNT_CALLS, order == ORDER_CALLS),
                            .count_loops = option_boolean(options, RUN_COUNT_LOOPS, false),
                            .all_code = option_boolean(options, RUN_ALL_CODE, false)};
}

Value profile_start(Vm *vm, ProfileRequest request, const Code *boundary) {
  const OptionValues *options = request.options;
  Profiler *profiler = profiler_of(vm);
  if (profiler->run != VALUE_FALSE)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "a profile is already running");

  // A base that is missing is better found out before the run than after it.
  ReportSettings report = settings_from(&options->at[RUN_OPTION_COUNT], request.port);
  report.from_shell = request.from_shell;
  check_base_is_given(vm, report);
  Value base = find_base(vm, report.base, profiler->last);

  // All that the run needs of the heap is taken now: it may end with the heap at its limit.
  Profile *profile = profile_create();
  profile->title = request.title ? must_copy_text(request.title) : NULL;
  profile->unticked = request.sum ? request.sum->unticked : 0;
  Value resource = wrap_profile(vm, profile);
  ProfileRun *run = NEW_INTERNAL(vm, ProfileRun);
  run->profile = resource;
  run->port = request.port;
  run->from_shell = make_boolean(request.from_shell);
  memcpy(run->options, options->at, sizeof run->options);
  run->options[RUN_OPTION_COUNT + REPORT_DIFF] = base;

  RecorderSettings settings = recorder_settings(options);
  settings.is_for_sum = request.sum != NULL;
  settings.boundary = boundary;
  profiler->capture = capture_start(vm, profile, settings, request.recording);
  profiler->run = tag_object(run);
  profiler->call_depth = sample_call_depth(vm);
  return profiler->run;
}

// Returns false if a comparison fails at its gate.
static bool report_run(Vm *vm, const ProfileRun *run) {
  ReportSettings settings = settings_from(&run->options[RUN_OPTION_COUNT], run->port);
  if (run->options[RUN_REPORT] == VALUE_FALSE && !settings.gate.is_set)
    return true;
  settings.from_shell = run->from_shell != VALUE_FALSE;
  return report_profile(vm, as_profile(run->profile), settings);
}

void profile_finish(Vm *vm, Value run) {
  Profiler *profiler = profiler_of(vm);
  if (profiler->run == run)
    report_run(vm, stop_run(vm, profiler));
}

void profile_finish_running(Vm *vm) {
  Value run = profiler_of(vm)->run;
  if (run != VALUE_FALSE)
    profile_finish(vm, run);
}

Outcome profile_call(Vm *vm, Value thunk, ProfileRequest request) {
  Profiler *profiler = profiler_of(vm);
  if (profiler->run != VALUE_FALSE && profiler->call_depth >= sample_call_depth(vm))
    stop_run(vm, profiler); // Ctrl-C came just as it was to finish.

  bool is_nested = sample_call_depth(vm) > 1; // As at a breakpoint, whose frames lie beneath.
  Value repeat = system_value(vm, is_nested ? "%repeat-above" : "%repeat-call");
  Value arguments[] = {make_fixnum(profile_repetitions(request.options)), thunk};
  profile_start(vm, request, is_nested ? procedure_code(repeat) : NULL);
  Outcome outcome = vm_call(vm, repeat, COUNT_OF(arguments), arguments);
  bool passes = report_run(vm, stop_run(vm, profiler));
  bool has_succeeded = outcome.kind == OUTCOME_RETURNED ||
                       (outcome.kind == OUTCOME_EXITED && outcome.value == make_fixnum(0));
  if (request.from_shell && has_succeeded && !passes)
    return (Outcome){OUTCOME_EXITED, make_fixnum(EXIT_GROWN), VALUE_FALSE, NO_POSITION};
  return outcome;
}
