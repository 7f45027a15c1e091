// The file is claimed first, and removed at the end if nothing was written to it.
#include "repl/cli/ambient.h"

#include "repl/commands/recording.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LONGEST_STEM = 64
};

static const char suffix[] = RECORDING_SUFFIX;

static const char *stem_of(Vm *vm, const CommandLine *line) {
  if (line->action != ACTION_FILE)
    return line->action == ACTION_REPL ? "repl" : "expression";
  const char *name = basename(line->file);
  name += strspn(name, ".-");
  size_t length = strcspn(name, ".");
  return length == 0 || length > LONGEST_STEM ? "program"
                                              : scratch_printf(vm, "%.*s", (int)length, name);
}

static const char *title_of(Vm *vm, const CommandLine *line) {
  if (line->action == ACTION_FILE)
    return join_words(vm, (const char *const *)line->arguments);
  return line->action == ACTION_REPL ? "<repl>" : line->expression;
}

// Makes a file that no other run has, whatever their clocks and process ids.
static char *claim_file(Vm *vm, const char *directory, const char *stem) {
  char date[sizeof "YYYYMMDD-HHMMSS"];
  struct tm now;
  strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
  char *path = scratch_printf(vm, "%s/%s-%s-%d-XXXXXX%s", directory, stem, date, getpid(), suffix);
  if (mkdir(directory, S_IRWXU) != 0 && errno != EEXIST)
    raise_file_error(vm, "make the folder", directory, errno);
  int descriptor = mkostemps(path, (int)strlen(suffix), O_CLOEXEC);
  if (descriptor < 0)
    raise_file_error(vm, "write in", directory, errno);
  close(descriptor);
  return must_copy_text(path);
}

typedef struct Beginning {
  const CommandLine *line;
  const char *directory;
  Ambient ambient;
} Beginning;

static Value begin(Vm *vm, void *context) {
  Beginning *beginning = context;
  const CommandLine *line = beginning->line;
  Ambient *ambient = &beginning->ambient;
  ambient->path = claim_file(vm, beginning->directory, stem_of(vm, line));
  if (line->subcommand == &profile_subcommand)
    return VALUE_UNSPECIFIED;
  Profile *profile = ambient->capture.profile = profile_create();
  profile->title = must_copy_text(title_of(vm, line));
  ambient->capture = capture_start(
      vm, profile, (RecorderSettings){.hz = DEFAULT_HZ, .spans_stops = true}, ambient->path);
  return VALUE_UNSPECIFIED;
}

static Value warn(Vm *vm, void *context) {
  const Outcome *failure = context;
  port_printf(vm, standard_error(vm), "sonde: warning: SONDE_RECORD is ignored: %s\n",
              condition_message(vm, failure->value));
  return VALUE_UNSPECIFIED;
}

Ambient ambient_start(Vm *vm, const CommandLine *line) {
  Beginning beginning = {.line = line, .directory = getenv("SONDE_RECORD")};
  bool names_a_recording = line->output && line->subcommand->records;
  if (!beginning.directory || !*beginning.directory || names_a_recording)
    return beginning.ambient;
  Outcome outcome = vm_protect(vm, begin, &beginning);
  if (outcome.kind == OUTCOME_RAISED) {
    vm_protect(vm, warn, &outcome);
    ambient_stop(&beginning.ambient);
  }
  return beginning.ambient;
}

void ambient_stop(Ambient *ambient) {
  if (ambient->capture.recorder)
    capture_stop(ambient->capture);
  if (ambient->capture.profile)
    profile_free(ambient->capture.profile);
  // The run may have been refused before it began.
  struct stat status;
  if (ambient->path && stat(ambient->path, &status) == 0 && status.st_size == 0)
    unlink(ambient->path);
  free(ambient->path);
  *ambient = (Ambient){0};
}
