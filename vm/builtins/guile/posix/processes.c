// Making processes, turning into another program, and what the system keeps about each process.
#include "vm/array/root.h"
#include "vm/builtins/system/calls.h"
#include "vm/builtins/system/spawn.h"
#include "vm/exec/sample.h"
#include "vm/exec/values.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

// What errors call the process that is the argument at `index`.
static const char *process_name(Vm *vm, const Value *argv, size_t index) {
  return scratch_printf(vm, "%d", int_argument(vm, argv, index));
}

// The strings of a list, with null after them, in scratch memory.
static char **words_argument(Vm *vm, Value list, size_t index) {
  int64_t count = list_length(list);
  char **words = SCRATCH(vm, char *, count < 0 ? 1 : (size_t)count + 1);
  Value rest = list;
  for (int64_t i = 0; i < count && is_string(car(rest)); i++, rest = cdr(rest))
    words[i] = c_string_argument(vm, &as_pair(rest)->car, 0);
  if (rest != VALUE_NULL)
    raise_wrong_type(vm, index, list, "a list of strings");
  return words;
}

// Children.

BUILTIN(fork, "primitive-fork", 0, 0, "",
        "Copies the process. Gives the copy's number, or in it 0.") {
  return make_fixnum(checked_result(vm, fork(), "copy", "the process"));
}

BUILTIN(start_program, "%popen:piped-process", 4, 4, "program arguments input output",
        "Starts a program from the PATH, and gives its number. Its input and output are two "
        "descriptors, each of which may be #f for the current port.") {
  char **words = words_argument(vm, cons(vm, argv[0], argv[1]), 1);
  int streams[STREAM_COUNT];
  current_streams(vm, streams);
  for (size_t stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++)
    if (argv[2 + stream] != VALUE_FALSE)
      streams[stream] = descriptor_argument(vm, argv, 2 + stream);
  return make_fixnum(spawn_program(vm, words, streams));
}

// Turning into another program.

// The program is argv[0], and its arguments start at argv[first].
static Value execute(Vm *vm, size_t argc, const Value *argv, size_t first, char *const *variables,
                     __typeof__(execve) *call) {
  const char *program = path_argument(vm, argv, 0);
  char **words = SCRATCH(vm, char *, argc + 1);
  for (size_t i = first; i < argc; i++)
    words[i - first] = c_string_argument(vm, argv, i);
  ports_flush_all(vm);
  sample_note_wait(vm, WAIT_LONG); // This brings a recording up to date.
  call(program, words, variables);
  int error = errno;
  sample_note_wait(vm, WAIT_OVER);
  raise_file_error(vm, "run", program, error);
}

BUILTIN(execl, "execl", 1, MANY, "path name argument ...", "Turns into another program.") {
  return execute(vm, argc, argv, 1, environ, execve);
}

BUILTIN(execlp, "execlp", 1, MANY, "program name argument ...", "As execl, but from the PATH.") {
  return execute(vm, argc, argv, 1, environ, execvpe);
}

BUILTIN(execle, "execle", 2, MANY, "path environment name argument ...",
        "As execl, with a list of strings such as \"NAME=value\" as the environment.") {
  return execute(vm, argc, argv, 2, words_argument(vm, argv[1], 1), execve);
}

BUILTIN(environ, "environ", 0, 1, "[list]",
        "The environment, as strings such as \"NAME=value\". A list of those replaces it.") {
  if (argc == 0)
    return list_of_strings(vm, environ);
  char **entries = words_argument(vm, argv[0], 0);
  for (char **entry = entries; *entry; entry++)
    if (**entry == '=' || !strchr(*entry, '='))
      raise_wrong_type(vm, 0, argv[0], "a list of strings such as \"NAME=value\"");
  static char *empty[] = {NULL}; // clearenv() would leave no array at all.
  environ = empty;
  for (; *entries; entries++) {
    const char *name = strsep(entries, "=");
    check_call(vm, setenv(name, *entries, 1), "set the variable", name);
  }
  return VALUE_UNSPECIFIED;
}

// Groups and sessions.

BUILTIN(getppid, "getppid", 0, 0, "", "The number of this process's parent.") {
  return make_fixnum(getppid());
}

BUILTIN(getpgrp, "getpgrp", 0, 0, "", "The group of processes that this one is in.") {
  return make_fixnum(getpgrp());
}

BUILTIN(setpgid, "setpgid", 2, 2, "process group", "Moves a process to a group; 0 is this one's.") {
  const char *name = process_name(vm, argv, 0);
  return check_call(vm, setpgid(int_argument(vm, argv, 0), int_argument(vm, argv, 1)),
                    "set the group of the process", name);
}

BUILTIN(getsid, "getsid", 1, 1, "process", "The session that a process is in.") {
  const char *name = process_name(vm, argv, 0);
  return make_fixnum(
      checked_result(vm, getsid(int_argument(vm, argv, 0)), "find the session of", name));
}

BUILTIN(setsid, "setsid", 0, 0, "", "Puts this process in a new session, with no terminal.") {
  return check_call(vm, setsid(), "start", "a session");
}

// Shares of the machine.

// For the calls that may give -1 when they succeed. The caller clears errno first.
static int checked_priority(Vm *vm, int priority, const char *action) {
  check_call(vm, priority == -1 && errno ? -1 : 0, action, "the priority");
  return priority;
}

BUILTIN(nice, "nice", 1, 1, "amount", "Adds to this process's priority, which makes it lower.") {
  int amount = int_argument(vm, argv, 0);
  errno = 0;
  checked_priority(vm, nice(amount), "set");
  return VALUE_UNSPECIFIED;
}

BUILTIN(getpriority, "getpriority", 2, 2, "kind number",
        "The priority of a process, a group or a user, by a kind such as PRIO_PROCESS.") {
  int kind = int_argument(vm, argv, 0);
  id_t who = id_argument(vm, argv, 1);
  errno = 0;
  return make_fixnum(checked_priority(vm, getpriority(kind, who), "find"));
}

BUILTIN(setpriority, "setpriority", 3, 3, "kind number priority", "Sets what getpriority gives.") {
  int kind = int_argument(vm, argv, 0);
  id_t who = id_argument(vm, argv, 1);
  return check_call(vm, setpriority(kind, who, int_argument(vm, argv, 2)), "set", "the priority");
}

BUILTIN(getaffinity, "getaffinity", 1, 1, "process", "A bit vector of the CPUs that it may use.") {
  const char *name = process_name(vm, argv, 0);
  cpu_set_t cpus;
  check_call(vm, sched_getaffinity(int_argument(vm, argv, 0), sizeof cpus, &cpus),
             "find the CPUs of the process", name);
  Value bits = make_root(vm, ELEMENT_BIT, CPU_SETSIZE);
  for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
    bitvector_set_bit(bits, cpu, CPU_ISSET(cpu, &cpus));
  return bits;
}

BUILTIN(setaffinity, "setaffinity", 2, 2, "process bits", "Sets what getaffinity gives.") {
  const char *name = process_name(vm, argv, 0);
  Value bits = checked_argument(vm, argv, 1, is_bitvector, "a bit vector");
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  for (size_t cpu = 0; cpu < CPU_SETSIZE && cpu < root_length(bits); cpu++)
    if (bitvector_bit(bits, cpu))
      CPU_SET(cpu, &cpus);
  return check_call(vm, sched_setaffinity(int_argument(vm, argv, 0), sizeof cpus, &cpus),
                    "set the CPUs of the process", name);
}

static int resource_argument(Vm *vm, const Value *argv) {
  static const char *const names[] = {"as",     "core",  "cpu", "data",  "fsize", "memlock",
                                      "nofile", "nproc", "rss", "stack", NULL};
  static const int resources[] = {RLIMIT_AS,    RLIMIT_CORE,    RLIMIT_CPU,    RLIMIT_DATA,
                                  RLIMIT_FSIZE, RLIMIT_MEMLOCK, RLIMIT_NOFILE, RLIMIT_NPROC,
                                  RLIMIT_RSS,   RLIMIT_STACK};
  if (is_fixnum(argv[0]))
    return int_argument(vm, argv, 0);
  return resources[choice_argument(vm, argv, 0, names, "a resource, such as nofile")];
}

static Value limit_to_value(Vm *vm, rlim_t limit) {
  return limit > INT64_MAX ? VALUE_FALSE : make_integer(vm, (int64_t)limit);
}

static rlim_t limit_argument(Vm *vm, const Value *argv, size_t index) {
  return argv[index] == VALUE_FALSE ? RLIM_INFINITY
                                    : (rlim_t)range_argument(vm, argv, index, 0, FIXNUM_MAX);
}

BUILTIN(getrlimit, "getrlimit", 1, 1, "resource",
        "Two values: the soft and the hard limit, each #f if there is none.") {
  struct rlimit limit;
  check_call(vm, getrlimit(resource_argument(vm, argv), &limit), "find", "the limit");
  return give_values(
      vm, 2, (Value[]){limit_to_value(vm, limit.rlim_cur), limit_to_value(vm, limit.rlim_max)});
}

BUILTIN(setrlimit, "setrlimit", 3, 3, "resource soft hard", "Sets what getrlimit gives.") {
  int resource = resource_argument(vm, argv);
  struct rlimit limit = {limit_argument(vm, argv, 1), limit_argument(vm, argv, 2)};
  return check_call(vm, setrlimit(resource, &limit), "set", "the limit");
}

// The machine.

BUILTIN(uname, "uname", 0, 0, "", "What the system is, for utsname:sysname and the like.") {
  struct utsname system;
  check_call(vm, uname(&system), "identify", "the system");
  return VECTOR(vm, string_from_c(vm, system.sysname), string_from_c(vm, system.nodename),
                string_from_c(vm, system.release), string_from_c(vm, system.version),
                string_from_c(vm, system.machine));
}

BUILTIN(gethostname, "gethostname", 0, 0, "", "The name of this machine.") {
  char name[HOST_NAME_MAX + 1];
  check_call(vm, gethostname(name, sizeof name), "find", "the name of the machine");
  return string_from_c(vm, name);
}

BUILTIN(sethostname, "sethostname", 1, 1, "name", "Sets the name of this machine.") {
  const char *name = c_string_argument(vm, argv, 0);
  return check_call(vm, sethostname(name, strlen(name)), "name the machine", name);
}
