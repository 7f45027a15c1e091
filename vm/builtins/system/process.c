// The process: its arguments, its environment and its end.
#include "vm/builtins/system/process.h"

#include "vm/base/clock.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/io/port.h"

#include <errno.h>
#include <unistd.h>

enum {
  EXIT_STATUS_MASK = 0xFF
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

BUILTIN(exit_unflushed, "primitive-_exit", 0, 1, "[status]",
        "As emergency-exit, but what the program's ports hold is dropped.") {
  ports_discard_all(vm);
  return builtin_emergency_exit(vm, argc, argv);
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
