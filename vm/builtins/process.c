// The process: its arguments, its environment, its end, and the programs that it runs.
#include "vm/builtins/process.h"

#include "vm/builtins/port.h"
#include "vm/builtins/text_arguments.h"
#include "vm/exec/sample.h"
#include "vm/object/clock.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  EXIT_STATUS_MASK = 0xFF,
  COMMAND_NOT_FOUND = 127, // As shells have it.
};

typedef struct CommandLine {
  size_t count;
  char *const *arguments;
  uint64_t began; // On the monotonic clock.
} CommandLine;

static const ExtensionClass command_line_class = {sizeof(CommandLine), NULL};

void set_command_line(Vm *vm, size_t count, char *const *arguments) {
  *(CommandLine *)vm_extension(vm, &command_line_class) =
      (CommandLine){count, arguments, clock_nanoseconds(CLOCK_MONOTONIC)};
}

BUILTIN(command_line, "command-line", 0, 0, "", "The program's name and its arguments.") {
  const CommandLine *line = vm_extension(vm, &command_line_class);
  Value list = VALUE_NULL;
  for (size_t i = line->count; i-- > 0;)
    list = cons(vm, string_from_c(vm, line->arguments[i]), list);
  return list;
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

BUILTIN(run_program, "system*", 1, MANY, "program argument ...",
        "Runs a program from the PATH, and returns its status for status:exit-val.") {
  char **words = SCRATCH(vm, char *, argc + 1);
  words[0] = c_string_argument(vm, argv, 0);
  for (size_t i = 1; i < argc; i++)
    words[i] = c_string_argument(vm, argv, i);
  port_flush(vm, standard_output(vm));
  pid_t child;
  if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) != 0)
    return make_fixnum(W_EXITCODE(COMMAND_NOT_FOUND, 0));
  int status = 0;
  sample_before_wait(vm);
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR)
      raise_file_error(vm, "wait for", words[0], errno);
  }
  return make_fixnum(status);
}

BUILTIN(exit_value, "status:exit-val", 1, 1, "status", "The exit code; #f after a signal.") {
  int status = (int)range_argument(vm, argv, 0, INT_MIN, INT_MAX);
  return WIFEXITED(status) ? make_fixnum(WEXITSTATUS(status)) : VALUE_FALSE;
}
