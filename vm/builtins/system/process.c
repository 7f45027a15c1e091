// The process: its arguments, its environment, its end, and the programs that it runs.
#include "vm/builtins/system/process.h"

#include "vm/base/clock.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/exec/process/wait.h"
#include "vm/io/port.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  EXIT_STATUS_MASK = 0xFF,
  COMMAND_NOT_FOUND = 127, // As shells have it.
  STREAM_COUNT = 3,        // Standard input, output and error.
};

typedef struct CommandLine {
  size_t count;
  char *const *arguments;
  uint64_t began;    // On the monotonic clock.
  Value replacement; // From `set-program-arguments`, and then a root; or zero.
} CommandLine;

static const ExtensionClass command_line_class = {sizeof(CommandLine), NULL};

void set_command_line(Vm *vm, size_t count, char *const *arguments) {
  *(CommandLine *)vm_extension(vm, &command_line_class) =
      (CommandLine){count, arguments, clock_nanoseconds(CLOCK_MONOTONIC), 0};
}

BUILTIN(command_line, "command-line", 0, 0, "", "The program's name and its arguments.") {
  const CommandLine *line = vm_extension(vm, &command_line_class);
  if (line->replacement)
    return line->replacement;
  Value list = VALUE_NULL;
  for (size_t i = line->count; i-- > 0;)
    list = cons(vm, string_from_c(vm, line->arguments[i]), list);
  return list;
}

BUILTIN(set_program_arguments, "set-program-arguments", 1, 1, "list",
        "Has `command-line` return this list.") {
  CommandLine *line = vm_extension(vm, &command_line_class);
  list_argument(vm, argv, 0);
  if (!line->replacement)
    heap_add_root(vm, &line->replacement);
  line->replacement = argv[0];
  return VALUE_UNSPECIFIED;
}

BUILTIN(getpid, "getpid", 0, 0, "", "The number of this process.") {
  return make_fixnum(getpid());
}

BUILTIN(real_time, "get-internal-real-time", 0, 0, "", "Nanoseconds since the program began.") {
  const CommandLine *line = vm_extension(vm, &command_line_class);
  return make_fixnum((int64_t)(clock_nanoseconds(CLOCK_MONOTONIC) - line->began));
}

BUILTIN(emergency_exit, "emergency-exit", 0, 1, "[status]",
        "Ends the program without running dynamic-wind's `after` thunks. #f is status 1, an "
        "integer is itself, and all else is 0.") {
  if (argc > 0 && is_fixnum(argv[0]))
    raise_exit(vm, (int)(fixnum_value(argv[0]) & EXIT_STATUS_MASK));
  raise_exit(vm, argc > 0 && argv[0] == VALUE_FALSE ? EXIT_FAILURE : EXIT_SUCCESS);
}

// The environment.

BUILTIN(get_environment_variable, "get-environment-variable", 1, 1, "name",
        "The value of an environment variable, or #f.") {
  size_t length;
  const char *name = utf8_argument(vm, argv, 0, &length);
  const char *value = strlen(name) == length ? getenv(name) : NULL;
  return value ? string_from_c(vm, value) : VALUE_FALSE;
}

BUILTIN(get_environment_variables, "get-environment-variables", 0, 0, "",
        "The environment, as a list of pairs of a name and a value.") {
  size_t count = 0;
  while (environ[count])
    count++;
  Value list = VALUE_NULL;
  while (count-- > 0) {
    const char *entry = environ[count];
    const char *equals = strchr(entry, '=');
    if (!equals)
      continue;
    Value name = string_from_utf8(vm, entry, (size_t)(equals - entry));
    list = cons(vm, cons(vm, name, string_from_c(vm, equals + 1)), list);
  }
  return list;
}

BUILTIN(setenv, "setenv", 2, 2, "name value", "Sets an environment variable; #f removes it.") {
  const char *name = c_string_argument(vm, argv, 0);
  int result =
      argv[1] == VALUE_FALSE ? unsetenv(name) : setenv(name, c_string_argument(vm, argv, 1), 1);
  if (result < 0)
    raise_file_error(vm, "set the variable", name, errno);
  return VALUE_UNSPECIFIED;
}

// Other programs.

// Returns an errno value, or 0.
static int spawn_and_wait(Vm *vm, char *const *words, const posix_spawn_file_actions_t *actions,
                          int *status) {
  pid_t child;
  vm->awaits_child = true;
  bool has_begun = posix_spawnp(&child, words[0], actions, NULL, words, environ) == 0;
  *status = W_EXITCODE(COMMAND_NOT_FOUND, 0);
  int error = has_begun ? wait_for_child(vm, child, status) : 0;
  vm->awaits_child = false;
  return error;
}

// Gives the child a port as one of its standard streams. A port with no descriptor stands for
// /dev/null. The caller closes `*copy` if it is set. Returns an errno value, or 0.
static int redirect(posix_spawn_file_actions_t *actions, int stream, const Port *port, int *copy) {
  if (port->descriptor == NO_DESCRIPTOR || !(port->flags & PORT_OPEN))
    return posix_spawn_file_actions_addopen(actions, stream, "/dev/null", O_RDWR, 0);
  if (port->descriptor == stream)
    return 0;
  // The port may be another standard stream, which an earlier action has replaced in the child.
  *copy = fcntl(port->descriptor, F_DUPFD_CLOEXEC, STREAM_COUNT);
  return *copy < 0 ? errno : posix_spawn_file_actions_adddup2(actions, *copy, stream);
}

// Gives the program's status. Its standard streams are `ports`, or if that is null, the process's.
static Value run_program(Vm *vm, char *const *words, Port *const *ports) {
  ports_flush_all(vm);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int copies[STREAM_COUNT] = {NO_DESCRIPTOR, NO_DESCRIPTOR, NO_DESCRIPTOR};
  int error = 0;
  for (int stream = 0; ports && stream < STREAM_COUNT && !error; stream++)
    error = redirect(&actions, stream, ports[stream], &copies[stream]);
  int status = 0;
  if (!error)
    error = spawn_and_wait(vm, words, &actions, &status);
  posix_spawn_file_actions_destroy(&actions);
  for (int stream = 0; stream < STREAM_COUNT; stream++) {
    if (copies[stream] != NO_DESCRIPTOR)
      close(copies[stream]);
  }
  check_interrupt(vm);
  if (error)
    raise_file_error(vm, "run", words[0], error);
  return make_fixnum(status);
}

BUILTIN(run_program, "system*", 1, MANY, "program argument ...",
        "Runs a program from the PATH on the current ports, and returns its status for "
        "status:exit-val.") {
  char **words = SCRATCH(vm, char *, argc + 1);
  for (size_t i = 0; i < argc; i++)
    words[i] = c_string_argument(vm, argv, i);
  Port *ports[] = {as_port(current_input_port(vm)), as_port(current_output_port(vm)),
                   as_port(current_error_port(vm))};
  return run_program(vm, words, ports);
}

BUILTIN(run_shell, "system", 1, 1, "command",
        "Runs a command of the shell on the process's own standard streams, and returns its status "
        "for status:exit-val.") {
  return run_program(vm, (char *[]){"/bin/sh", "-c", c_string_argument(vm, argv, 0), NULL}, NULL);
}

BUILTIN(exit_value, "status:exit-val", 1, 1, "status", "The exit code; #f after a signal.") {
  int status = (int)range_argument(vm, argv, 0, INT_MIN, INT_MAX);
  return WIFEXITED(status) ? make_fixnum(WEXITSTATUS(status)) : VALUE_FALSE;
}
