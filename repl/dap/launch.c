#include "repl/dap/launch.h"

#include "vm/api/io.h"
#include "vm/api/run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  SOCKET_DESCRIPTOR = STDERR_FILENO + 1 // In the program, until it has moved it.
};

// Its strings are the request's, or in scratch memory.
typedef struct LaunchPlan {
  const char *folder;
  const char *input;
  Texts words;       // These two
  Texts environment; // end with null.
} LaunchPlan;

// Reading the request.

static void add_words(Vm *vm, Texts *words, const char *flag, const char *const *texts) {
  for (; *texts; texts++) {
    if (flag)
      SCRATCH_PUSH(vm, *words, flag);
    SCRATCH_PUSH(vm, *words, *texts);
  }
}

// In `changes`, null takes a variable out.
static Texts changed_environment(Vm *vm, json_t *changes) {
  Texts entries = {0};
  for (char **entry = environ; *entry; entry++)
    if (!json_object_getn(changes, *entry, strcspn(*entry, "=")))
      SCRATCH_PUSH(vm, entries, *entry);
  const char *name;
  json_t *value;
  json_object_foreach(changes, name, value) {
    const char *text = optional_text(vm, changes, name);
    if (text)
      SCRATCH_PUSH(vm, entries, scratch_printf(vm, "%s=%s", name, text));
  }
  SCRATCH_PUSH(vm, entries, NULL);
  return entries;
}

static void check_readable(Vm *vm, const char *folder, const char *path) {
  const char *whole = path[0] == '/' ? path : scratch_printf(vm, "%s/%s", folder, path);
  struct stat file;
  if (access(whole, R_OK) != 0)
    raise_file_error(vm, "read", path, errno);
  if (stat(whole, &file) == 0 && S_ISDIR(file.st_mode))
    raise_file_error(vm, "read", path, EISDIR);
}

static const char *text_or(const char *text, const char *otherwise) {
  return text && *text ? text : otherwise;
}

static LaunchPlan plan_launch(Vm *vm, const json_t *arguments) {
  const char *program = required_text(vm, arguments, "program");
  LaunchPlan plan = {
      .folder = text_or(optional_text(vm, arguments, "cwd"), "."),
      .input = text_or(optional_text(vm, arguments, "input"), "/dev/null"),
      .environment = changed_environment(vm, optional_member(vm, arguments, "env", JSON_OBJECT)),
  };
  if (access(scratch_printf(vm, "%s/.", plan.folder), X_OK) != 0)
    raise_file_error(vm, "enter", plan.folder, errno);
  check_readable(vm, plan.folder, program);
  check_readable(vm, plan.folder, plan.input);

  SCRATCH_PUSH(vm, plan.words, "sonde");
  SCRATCH_PUSH(vm, plan.words, scratch_printf(vm, "--debugger=%d", SOCKET_DESCRIPTOR));
  add_words(vm, &plan.words, "-L", optional_texts(vm, arguments, "loadPath"));
  add_words(vm, &plan.words, NULL, optional_texts(vm, arguments, "options"));
  add_words(vm, &plan.words, "-s", (const char *[]){program, NULL});
  add_words(vm, &plan.words, NULL, optional_texts(vm, arguments, "args"));
  SCRATCH_PUSH(vm, plan.words, NULL);
  return plan;
}

// Starting the process.

// Of each pair, the first end is this process's, and the second is the program's.
typedef struct Channels {
  int socket[2];
  int output[2];
  int errors[2];
} Channels;

static void close_ends(const Channels *channels, size_t side) {
  const int ends[] = {channels->socket[side], channels->output[side], channels->errors[side]};
  for (size_t i = 0; i < COUNT_OF(ends); i++)
    if (ends[i] > STDERR_FILENO)
      close(ends[i]);
}

// Returns an errno value, or 0. Editors ignore and block signals that the program is to get.
static int spawn(const LaunchPlan *plan, const Channels *channels, pid_t *pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, plan->folder);
  posix_spawn_file_actions_adddup2(&actions, channels->output[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channels->errors[1], STDERR_FILENO);
  posix_spawn_file_actions_addclose(&actions, STDIN_FILENO); // The input may be /dev/stdin.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, plan->input, O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, channels->socket[1], SOCKET_DESCRIPTOR);
  posix_spawn_file_actions_addclosefrom_np(&actions, SOCKET_DESCRIPTOR + 1);

  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  int error = posix_spawn(pid, "/proc/self/exe", &actions, &attributes,
                          (char *const *)plan->words.items, (char *const *)plan->environment.items);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

Launched launch_program(Vm *vm, const json_t *arguments) {
  LaunchPlan plan = plan_launch(vm, arguments);
  (void)signal(SIGCHLD, SIG_DFL); // If it were ignored, the program's status would be lost.
  Channels channels = {0};
  pid_t pid = 0;
  bool is_open = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channels.socket) == 0 &&
                 pipe2(channels.output, O_CLOEXEC) == 0 && pipe2(channels.errors, O_CLOEXEC) == 0;
  int error = is_open ? spawn(&plan, &channels, &pid) : errno;
  close_ends(&channels, 1);
  if (error) {
    close_ends(&channels, 0);
    raise_file_error(vm, "start", "the program", error);
  }
  return (Launched){pid, channels.socket[0], channels.output[0], channels.errors[0]};
}
