#include "repl/share/pull.h"

#include "vm/api/io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  LONGEST_FAILURE = 4096
};

// Returns an errno value, or 0.
static int spawn_sonde(Pull *pull, const char *const *words) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pull->errors, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  int error =
      posix_spawn(&pull->child, "/proc/self/exe", &actions, NULL, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

Pull pull_start(Vm *vm, pid_t target, ProfileMode mode, int64_t seconds, const char *folder) {
  const char *mode_name = profile_mode_names[mode];
  char *path =
      scratch_printf(vm, "%s/sonde-%d-%s-XXXXXX" RECORDING_SUFFIX, folder, target, mode_name);
  const char *pid = scratch_printf(vm, "--pid=%d", target);
  const char *duration = scratch_printf(vm, "--for=%" PRId64, seconds);
  const char *const words[] = {"sonde",
                               mode == MODE_HEAP ? "heap" : "profile",
                               pid,
                               "--no-report",
                               "-o",
                               path,
                               mode == MODE_HEAP ? "--no-objects"
                                                 : scratch_printf(vm, "--mode=%s", mode_name),
                               seconds > 0 ? duration : NULL,
                               NULL};
  int descriptor = mkstemps(path, strlen(RECORDING_SUFFIX));
  if (descriptor < 0)
    raise_file_error(vm, "write a recording in", folder, errno);
  close(descriptor);

  Pull pull = {.errors = memfd_create("errors", MFD_CLOEXEC), .path = must_copy_text(path)};
  int error = pull.errors < 0 ? errno : spawn_sonde(&pull, words);
  if (error) {
    pull.child = 0;
    pull_free(&pull, false);
    raise_file_error(vm, "start", "sonde profile", error);
  }
  return pull;
}

bool pull_has_ended(Pull *pull) {
  if (pull->child && waitpid(pull->child, &pull->status, WNOHANG) != 0)
    pull->child = 0;
  return !pull->child;
}

const char *pull_failure(Vm *vm, const Pull *pull) {
  ASSERT(!pull->child);
  if (pull->status == 0)
    return NULL;
  char *words = SCRATCH(vm, char, LONGEST_FAILURE + 1);
  return pread(pull->errors, words, LONGEST_FAILURE, 0) > 0 ? words : "sonde profile was killed\n";
}

// The program takes a client's death as its leaving, so the child needs no time to tidy up.
void pull_free(Pull *pull, bool keeps_recording) {
  if (pull->child) {
    kill(pull->child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pull->child, NULL, 0));
  }
  if (pull->errors >= 0)
    close(pull->errors);
  if (!keeps_recording)
    unlink(pull->path);
  free(pull->path);
}
