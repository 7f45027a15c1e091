// Finding the profile that a command is about.
#include "repl/commands/recording.h"

#include "profiler/profiler.h"
#include "profiler/recording/recording.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>

enum {
  START_POLL_MILLISECONDS = 50,
  START_POLLS = 10,
};

typedef ARRAY(Profile *) LoadedProfiles;

static void free_loaded(UNUSED Vm *vm, void *state) {
  LoadedProfiles *loaded = state;
  for (size_t i = 0; i < loaded->count; i++)
    profile_free(loaded->items[i]);
  free(loaded->items);
}

void warn_if_partial(Vm *vm, const Profile *profile, const char *path) {
  if (profile->damage)
    port_printf(vm, session_of(vm)->error_port, "sonde: warning: %s is partial: %s\n",
                safe_text(vm, path), profile->damage);
}

const Profile *keep_loaded(Vm *vm, Profile *profile, const char *name) {
  static const ExtensionClass class = {sizeof(LoadedProfiles), free_loaded};
  LoadedProfiles *loaded = vm_extension(vm, &class);
  ARRAY_PUSH(*loaded, profile);
  warn_if_partial(vm, profile, name);
  return profile;
}

const Profile *load_recording_as(Vm *vm, const char *path, const char *name) {
  return keep_loaded(vm, recording_read(vm, path), name);
}

const Profile *load_recording(Vm *vm, const char *path) {
  const Profile *profile = load_recording_as(vm, path, path);
  note_input_file(vm, path);
  return profile;
}

const Profile *load_base(Vm *vm, const OptionValues *options) {
  ReportSettings settings = report_settings(options, VALUE_FALSE);
  settings.from_shell = true;
  check_base_is_given(vm, settings);
  const char *path = option_path(vm, options, REPORT_DIFF);
  return path ? load_recording(vm, path) : NULL;
}

int report_recording(Vm *vm, const OptionValues *options, Report report, Value port) {
  ReportSettings settings = report_settings(options, port);
  report.selection = settings.selection;
  report.thread = settings.thread;
  report.order = settings.order;
  report.limit = settings.limit;
  report.port = as_port(settings.port);
  report.from_shell = true;
  report.as_json = settings.as_json;
  report.gate = settings.gate;
  return print_report(vm, report, settings.view) ? EXIT_SUCCESS : EXIT_GROWN;
}

static bool is_yet_to_begin(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? S_ISREG(status.st_mode) && status.st_size == 0
                                  : errno == ENOENT;
}

Reader *open_growing_recording(Vm *vm, const char *path) {
  for (int polls = 0; polls < START_POLLS && is_yet_to_begin(path); polls++) {
    poll(NULL, 0, START_POLL_MILLISECONDS);
    check_interrupt(vm);
  }
  return reader_open(vm, path);
}

uint64_t present_time(const Profile *profile) {
  uint64_t now = clock_nanoseconds(CLOCK_REALTIME);
  return now > profile->started_at ? now - profile->started_at : 0;
}

const Profile *require_last_profile(Vm *vm, Position place) {
  if (last_profile(vm) == VALUE_FALSE)
    raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL,
                   "there is no profile yet; make one with ,profile EXPRESSION");
  return as_profile(last_profile(vm));
}

const char *join_words(Vm *vm, const char *const *words) {
  Sink line = scratch_sink(vm);
  for (size_t i = 0; words[i]; i++)
    sink_printf(&line, "%s%s", i > 0 ? " " : "", words[i]);
  return sink_text(&line);
}
