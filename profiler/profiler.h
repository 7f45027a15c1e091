// Profiling a call, as `,profile`, `sonde profile` and `(sonde profile)` all do it.
#pragma once

#include "profiler/analysis/changes.h"
#include "profiler/analysis/summary.h"
#include "profiler/sampler/recorder.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

// The options that shape the run come first in the table. The rest shape only the report, and are a
// table of their own for a profile that is already made.
enum {
  RUN_HZ,
  RUN_MODE,
  RUN_LOOP,
  RUN_COUNT_CALLS,
  RUN_COUNT_LOOPS,
  RUN_ALL_CODE,
  RUN_REPORT,
  RUN_OPTION_COUNT,
};

enum {
  REPORT_VIEW,
  REPORT_STYLE,
  REPORT_SORT,
  REPORT_DIFF,
  REPORT_FAIL_ABOVE,
  REPORT_JSON,
  REPORT_ONLY,
  REPORT_WITHIN,
  REPORT_MATCH,
  REPORT_IN,
  REPORT_THREAD,
  REPORT_LIMIT,
  REPORT_PORT,
  REPORT_OPTION_COUNT,
};

enum {
  MAX_HZ = 10000,
  MAX_LOOP = 1000000000,
  EXIT_GROWN = 3, // The status of a command whose comparison fails at its gate.
};

// The entries that any table of a report's options has.
#define ONLY_OPTION \
  { "only", OPTION_NAMES, "(f g)", .summary = "show these procedures alone" }
#define WITHIN_OPTION \
  { "within", OPTION_NAMES, "(h)", .summary = "show these, and all that they call" }
#define ROW_LIMIT_OPTION                                                             \
  {                                                                                  \
    "limit", OPTION_LIMIT, "50", "print this many rows (a screenful at a terminal)", \
        .minimum = 1, .maximum = FIXNUM_MAX                                          \
  }
#define PORT_OPTION \
  { "port", OPTION_PORT, "(current-error-port)", .summary = "where to print" }

extern const Option profile_options[];
#define REPORT_OPTIONS (&profile_options[RUN_OPTION_COUNT])

typedef struct ProfileRequest {
  const OptionValues *options; // Values for `profile_options`.
  Value port;                  // For the report, unless an option names another.
  const char *title;           // Or null. It is copied.
  bool from_shell;             // See ReportSettings.
  const char *recording;       // A file to write as the run goes; or null.
  const Profile *sum;          // What the run is to be added to, whose clock it continues; or null.
} ProfileRequest;

// `options` has values for `profile_options`.
RecorderSettings recorder_settings(const OptionValues *options);

// Begins a profile, and returns the run. For `boundary`, see RecorderSettings. It raises if a
// profile is already running, or if there is no clock. It may set probes, but never collects.
Value profile_start(Vm *vm, ProfileRequest request, const Code *boundary);

// It grows until the run ends.
Value profile_of_run(Value run);

// If that run is still going: ends it, keeps its profile as the last one, and reports on it.
void profile_finish(Vm *vm, Value run);

// The same for whichever run is going, if any.
void profile_finish_running(Vm *vm);

// How often the options say to run the program.
int64_t profile_repetitions(const OptionValues *options);

// Profiles a vm_call() of `thunk`, and reports however that ends. It is for callers that have no
// Scheme frames beneath them. From a shell, a run that succeeds but fails at its gate has exited
// with EXIT_GROWN.
Outcome profile_call(Vm *vm, Value thunk, ProfileRequest request);

// The last profile to finish, or #f.
Value last_profile(Vm *vm);
void set_last_profile(Vm *vm, Value profile);

// The words that an OPTION_BASE takes; and the profile that its value stands for, or #f for #f.
extern const char *const base_words[];
Value find_base(Vm *vm, Value given, Value previous);

// A profile as a Scheme value, which owns it from then on.
Value wrap_profile(Vm *vm, Profile *profile);

bool is_profile(Value value);

static inline const Profile *as_profile(Value value) {
  return as_resource(value)->data;
}

// argv[index], which must be a profile.
const Profile *profile_argument(Vm *vm, const Value *argv, size_t index);

// A report's options, with the defaults filled in.
typedef struct ReportSettings {
  size_t view; // An index into `view_names`, or DEFAULT_VIEW.
  RowOrder order;
  Selection selection;
  Value subject; // The PROCEDURE of `,report VIEW PROCEDURE`, a symbol; or #f.
  size_t limit;  // Of rows; or 0 for the default.
  Value base;    // What #:diff gives to compare with, as an OPTION_BASE is kept; or #f.
  Gate gate;
  bool as_json;
  uint32_t thread; // The number of the only one to show; or 0.
  Value port;
  bool from_shell; // Hints give options as they are written on a command line.
} ReportSettings;

// `options` has values for REPORT_OPTIONS.
ReportSettings report_settings(const OptionValues *options, Value port);

// Puts procedures in place of top-level names that are not those procedures' own.
Selection resolve_selection(Vm *vm, Selection selection);

// Raises if the settings have an option that only a comparison takes, but no base.
void check_base_is_given(Vm *vm, ReportSettings settings);

// It raises if the port has been closed since it was named.
Port *checked_report_port(Vm *vm, Value port);

// Returns false if a comparison fails at its gate.
bool report_profile(Vm *vm, const Profile *profile, ReportSettings settings);
