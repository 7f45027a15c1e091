// The process and its clocks: (scheme process-context), (scheme time) and sleeping.
#include "vm/builtins/process.h"

#include "vm/builtins/sequence.h"
#include "vm/exec/sample.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum {
  NANOSECONDS_PER_SECOND = 1000000000,
  MICROSECONDS_PER_SECOND = 1000000,
  NANOSECONDS_PER_MICROSECOND = 1000,
  EXIT_STATUS_MASK = 0xFF,
};

static struct timespec read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now;
}

static int64_t read_nanoseconds(clockid_t clock) {
  struct timespec now = read_clock(clock);
  return (int64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

typedef struct CommandLine {
  size_t count;
  char *const *arguments;
  int64_t began; // On the monotonic clock.
} CommandLine;

static const ExtensionClass command_line_class = {sizeof(CommandLine), NULL};

void set_command_line(Vm *vm, size_t count, char *const *arguments) {
  *(CommandLine *)vm_extension(vm, &command_line_class) =
      (CommandLine){count, arguments, read_nanoseconds(CLOCK_MONOTONIC)};
}

BUILTIN(command_line, "command-line", 0, 0, "", "The program's name and its arguments.") {
  const CommandLine *line = vm_extension(vm, &command_line_class);
  Value list = VALUE_NULL;
  for (size_t i = line->count; i-- > 0;)
    list = cons(vm, string_from_c(vm, line->arguments[i]), list);
  return list;
}

BUILTIN(get_environment_variable, "get-environment-variable", 1, 1, "name",
        "The value of an environment variable, or #f.") {
  size_t length;
  const char *name = string_to_utf8(vm, tag_object(string_argument(vm, argv, 0)), &length);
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

BUILTIN(emergency_exit, "emergency-exit", 0, 1, "[status]",
        "Ends the program without running dynamic-wind's `after` thunks. #f is status 1, an "
        "integer is itself, and all else is 0.") {
  if (argc > 0 && is_fixnum(argv[0]))
    raise_exit(vm, (int)(fixnum_value(argv[0]) & EXIT_STATUS_MASK));
  raise_exit(vm, argc > 0 && argv[0] == VALUE_FALSE ? EXIT_FAILURE : EXIT_SUCCESS);
}

BUILTIN(current_second, "current-second", 0, 0, "", "Seconds since 1970, by the system's clock.") {
  struct timespec now = read_clock(CLOCK_REALTIME);
  return make_flonum(vm, (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS_PER_SECOND);
}

// A fixnum of nanoseconds lasts for 36 years from the machine's start.
BUILTIN(current_jiffy, "current-jiffy", 0, 0, "", "Nanoseconds on a clock that never goes back.") {
  return make_fixnum(read_nanoseconds(CLOCK_MONOTONIC));
}

BUILTIN(jiffies_per_second, "jiffies-per-second", 0, 0, "", "The rate of current-jiffy.") {
  return make_fixnum(NANOSECONDS_PER_SECOND);
}

BUILTIN(run_time, "get-internal-run-time", 0, 0, "", "Nanoseconds of CPU time used so far.") {
  return make_fixnum(read_nanoseconds(CLOCK_PROCESS_CPUTIME_ID));
}

BUILTIN(real_time, "get-internal-real-time", 0, 0, "", "Nanoseconds since the program began.") {
  const CommandLine *line = vm_extension(vm, &command_line_class);
  return make_fixnum(read_nanoseconds(CLOCK_MONOTONIC) - line->began);
}

BUILTIN(time_of_day, "gettimeofday", 0, 0, "", "A pair of seconds since 1970 and microseconds.") {
  struct timespec now = read_clock(CLOCK_REALTIME);
  return cons(vm, make_fixnum(now.tv_sec), make_fixnum(now.tv_nsec / NANOSECONDS_PER_MICROSECOND));
}

// The deadline is absolute, so a profiler's signals neither shorten nor stretch the wait.
BUILTIN(usleep, "usleep", 1, 1, "microseconds", "Waits that long, and returns 0.") {
  int64_t microseconds = (int64_t)count_argument(vm, argv, 0);
  struct timespec deadline = read_clock(CLOCK_MONOTONIC);
  int64_t nanoseconds =
      deadline.tv_nsec + microseconds % MICROSECONDS_PER_SECOND * NANOSECONDS_PER_MICROSECOND;
  deadline.tv_sec += microseconds / MICROSECONDS_PER_SECOND + nanoseconds / NANOSECONDS_PER_SECOND;
  deadline.tv_nsec = nanoseconds % NANOSECONDS_PER_SECOND;
  do {
    sample_before_wait(vm);
    check_interrupt(vm);
  } while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR);
  return make_fixnum(0);
}
