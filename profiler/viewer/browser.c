// The browser gets a session of its own and none of our files, so that it neither writes over the
// prompt nor ends with Ctrl-C.

#include "profiler/viewer/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// An opener may end at once, or only with the browser.
enum {
  WAIT_COUNT = 50,
  WAIT_MICROSECONDS = 10000,
};

static bool is_set(const char *variable) {
  const char *value = getenv(variable);
  return value && *value;
}

// Null if there is none. Without a desktop, xdg-open would start a browser that runs no scripts.
static const char *opener(void) {
  if (is_set("BROWSER"))
    return getenv("BROWSER");
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") ? "xdg-open" : NULL;
}

static bool start_detached(const char *program, const char *path, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  char *const words[] = {(char *)program, (char *)path, NULL};
  int failure = posix_spawnp(child, program, &actions, &attributes, words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure == 0;
}

bool open_in_browser(const char *path) {
  const char *program = opener();
  pid_t child;
  if (!program || !start_detached(program, path, &child))
    return false;
  int status = 0;
  for (int i = 0; i < WAIT_COUNT && waitpid(child, &status, WNOHANG) == 0; i++)
    usleep(WAIT_MICROSECONDS);
  return status == 0;
}
