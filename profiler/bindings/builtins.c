// The procedures of (sonde profile) that make, print and store profiles. See also results.c.

#include "profiler/analysis/merge.h"
#include "profiler/profiler.h"
#include "profiler/recording/recording.h"
#include "profiler/viewer/page.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

static ReportSettings settings_argument(Vm *vm, size_t count, const Value *arguments) {
  OptionValues options = options_from_arguments(vm, REPORT_OPTIONS, count, arguments);
  return report_settings(&options, current_output_port(vm));
}

// With a gate, the value says whether the comparison passes.
static Value report_for_scheme(Vm *vm, const Profile *profile, ReportSettings settings) {
  bool passes = report_profile(vm, profile, settings);
  return settings.gate.is_set ? make_boolean(passes) : VALUE_UNSPECIFIED;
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
  return report_for_scheme(vm, profile, settings_argument(vm, argc - 1, argv + 1));
}

CONTROL_BUILTIN(profile_diff, "%profile:profile-diff", 2, MANY, "base profile option ...",
                "Prints how profile differs from base. It takes the options of ,report. With "
                "#:fail-above it gives #t if the comparison passes, and else #f.") {
  profile_argument(vm, argv, 0);
  const Profile *profile = profile_argument(vm, argv, 1);
  ReportSettings settings = settings_argument(vm, argc - 2, argv + 2);
  settings.base = argv[0];
  return report_for_scheme(vm, profile, settings);
}

CONTROL_BUILTIN(save_profile, "%profile:save-profile", 2, 2, "profile path",
                "Writes profile to a file, as ,save does.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  recording_save(vm, profile, path_argument(vm, argv, 1));
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(save_profile_page, "%profile:save-profile-page", 2, 3, "profile path [base]",
                "Writes profile as a page, as ,view does. With base, the page compares the two.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  const char *path = path_argument(vm, argv, 1);
  page_save(vm, profile, argc > 2 ? profile_argument(vm, argv, 2) : NULL, path);
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(load_profile, "%profile:load-profile", 1, 1, "path",
                "The profile in a recording. If only a part could be read, profile-totals says "
                "why, as its damage.") {
  const char *path = path_argument(vm, argv, 0);
  note_data_file(vm, path);
  return wrap_profile(vm, recording_read(vm, path));
}

// For (statprof), whose runs have no thunk.

CONTROL_BUILTIN(profile_begin, "%profile-begin", 1, MANY, "sum option ...",
                "Starts a profile of the whole stack, to be added to sum, and returns the run.") {
  const Profile *sum = profile_argument(vm, argv, 0);
  OptionValues options = options_from_arguments(vm, profile_options, argc - 1, argv + 1);
  return profile_start(vm, (ProfileRequest){&options, .port = current_output_port(vm), .sum = sum},
                       NULL);
}

BUILTIN(profile_unticked, "%profile-unticked", 1, 1, "sum", "The seconds since its last tick.") {
  return make_flonum(vm, (double)profile_argument(vm, argv, 0)->unticked / NANOSECONDS_PER_SECOND);
}

BUILTIN(profile_of_run, "%profile-of-run", 1, 1, "run", "Its profile, which may still grow.") {
  return profile_of_run(argv[0]);
}

BUILTIN(make_profile_sum, "%make-profile-sum", 0, 0, "", "An empty profile.") {
  return wrap_profile(vm, profile_create());
}

BUILTIN(profile_merge, "%profile-merge!", 2, 2, "sum profile", "Adds profile's stacks to sum.") {
  profile_merge(vm, (Profile *)profile_argument(vm, argv, 0), profile_argument(vm, argv, 1));
  return VALUE_UNSPECIFIED;
}
