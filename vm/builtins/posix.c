// The few calls on the system that scripts commonly make, under Guile's names.
#include "vm/builtins/port.h"
#include "vm/builtins/sequence.h"
#include "vm/exec/sample.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
  NEW_DIRECTORY_MODE = 0777,
  COMMAND_NOT_FOUND = 127, // As shells have it.
};

// A string for C, which would take a null character for its end.
static char *text_argument(Vm *vm, const Value *argv, size_t index) {
  size_t length;
  char *text = string_to_utf8(vm, tag_object(string_argument(vm, argv, index)), &length);
  if (strlen(text) != length)
    raise_wrong_type(vm, index, argv[index], "a string with no null character");
  return text;
}

static int int_argument(Vm *vm, const Value *argv, size_t index) {
  return (int)range_argument(vm, argv, index, INT_MIN, INT_MAX);
}

static Value checked(Vm *vm, int result, const char *action, const char *name) {
  if (result < 0)
    raise_file_error(vm, action, name, errno);
  return VALUE_UNSPECIFIED;
}

BUILTIN(strerror, "strerror", 1, 1, "errno", "What the system's error number means.") {
  return string_from_c(vm, strerror(int_argument(vm, argv, 0)));
}

// Files.

BUILTIN(getcwd, "getcwd", 0, 0, "", "The current directory.") {
  char path[PATH_MAX];
  checked(vm, getcwd(path, sizeof path) ? 0 : -1, "find", "the current directory");
  return string_from_c(vm, path);
}

BUILTIN(chdir, "chdir", 1, 1, "path", "Changes the current directory.") {
  const char *path = path_argument(vm, argv, 0);
  return checked(vm, chdir(path), "enter", path);
}

BUILTIN(mkdir, "mkdir", 1, 2, "path [mode]", "Makes a directory.") {
  const char *path = path_argument(vm, argv, 0);
  mode_t mode = argc > 1 ? (mode_t)range_argument(vm, argv, 1, 0, ALLPERMS) : NEW_DIRECTORY_MODE;
  return checked(vm, mkdir(path, mode), "make", path);
}

BUILTIN(rmdir, "rmdir", 1, 1, "path", "Deletes an empty directory.") {
  const char *path = path_argument(vm, argv, 0);
  return checked(vm, rmdir(path), "delete", path);
}

BUILTIN(rename_file, "rename-file", 2, 2, "from to", "Gives a file another name.") {
  const char *path = path_argument(vm, argv, 0);
  return checked(vm, rename(path, path_argument(vm, argv, 1)), "rename", path);
}

BUILTIN(is_directory, "file-is-directory?", 1, 1, "path", "Whether the file is a directory.") {
  const char *path = path_argument(vm, argv, 0);
  struct stat status;
  checked(vm, stat(path, &status), "examine", path);
  return make_boolean(S_ISDIR(status.st_mode));
}

BUILTIN(canonicalize_path, "canonicalize-path", 1, 1, "path",
        "The file's absolute path, with no links in it.") {
  const char *path = path_argument(vm, argv, 0);
  char resolved[PATH_MAX] = "";
  checked(vm, realpath(path, resolved) ? 0 : -1, "resolve", path);
  return string_from_c(vm, resolved);
}

// Processes.

BUILTIN(getpid, "getpid", 0, 0, "", "The number of this process.") {
  return make_fixnum(getpid());
}

BUILTIN(setenv, "setenv", 2, 2, "name value", "Sets an environment variable; #f removes it.") {
  const char *name = text_argument(vm, argv, 0);
  int result =
      argv[1] == VALUE_FALSE ? unsetenv(name) : setenv(name, text_argument(vm, argv, 1), 1);
  return checked(vm, result, "set the variable", name);
}

BUILTIN(run_program, "system*", 1, MANY, "program argument ...",
        "Runs a program from the PATH, and returns its status for status:exit-val.") {
  char **words = SCRATCH(vm, char *, argc + 1);
  words[0] = text_argument(vm, argv, 0);
  for (size_t i = 1; i < argc; i++)
    words[i] = text_argument(vm, argv, i);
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
  int status = int_argument(vm, argv, 0);
  return WIFEXITED(status) ? make_fixnum(WEXITSTATUS(status)) : VALUE_FALSE;
}

// Dates. Guile's broken-down time is a vector: these fields, seconds west of UTC, and the zone.

static const size_t time_fields[] = {
    offsetof(struct tm, tm_sec),  offsetof(struct tm, tm_min),  offsetof(struct tm, tm_hour),
    offsetof(struct tm, tm_mday), offsetof(struct tm, tm_mon),  offsetof(struct tm, tm_year),
    offsetof(struct tm, tm_wday), offsetof(struct tm, tm_yday), offsetof(struct tm, tm_isdst),
};

enum {
  TIME_OFFSET = COUNT_OF(time_fields),
  TIME_ZONE,
  TIME_LENGTH,
  BYTES_PER_CONVERSION = 64, // More than strftime() makes of any byte of its format, unpadded.
};

static Value break_down(Vm *vm, const Value *argv,
                        struct tm *(*convert)(const time_t *, struct tm *)) {
  time_t seconds = range_argument(vm, argv, 0, FIXNUM_MIN, FIXNUM_MAX);
  struct tm date;
  tzset();
  if (!convert(&seconds, &date))
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[0]), "the year is too large at the time");
  Value vector = make_vector(vm, TIME_LENGTH, VALUE_FALSE);
  Value *items = as_vector(vector)->items;
  for (size_t i = 0; i < COUNT_OF(time_fields); i++)
    items[i] = make_fixnum(*(int *)((char *)&date + time_fields[i]));
  items[TIME_OFFSET] = make_fixnum(-date.tm_gmtoff);
  items[TIME_ZONE] = string_from_c(vm, date.tm_zone);
  return vector;
}

BUILTIN(localtime, "localtime", 1, 1, "seconds", "The local date and time, for strftime.") {
  return break_down(vm, argv, localtime_r);
}

BUILTIN(gmtime, "gmtime", 1, 1, "seconds", "The date and time in UTC, for strftime.") {
  return break_down(vm, argv, gmtime_r);
}

static bool is_broken_down_time(Value value) {
  if (!is_vector(value) || object_length(value) != TIME_LENGTH)
    return false;
  const Value *items = as_vector(value)->items;
  for (size_t i = 0; i < TIME_ZONE; i++) {
    if (!is_fixnum(items[i]) || llabs(fixnum_value(items[i])) > INT_MAX)
      return false;
  }
  return is_string(items[TIME_ZONE]);
}

BUILTIN(strftime, "strftime", 2, 2, "format time", "The time as text, as C's strftime makes it.") {
  const char *format = text_argument(vm, argv, 0);
  Value time =
      checked_argument(vm, argv, 1, is_broken_down_time, "a time from localtime or gmtime");
  const Value *items = as_vector(time)->items;
  struct tm date = {.tm_gmtoff = -fixnum_value(items[TIME_OFFSET]),
                    .tm_zone = string_to_utf8(vm, items[TIME_ZONE], NULL)};
  for (size_t i = 0; i < COUNT_OF(time_fields); i++)
    *(int *)((char *)&date + time_fields[i]) = (int)fixnum_value(items[i]);
  size_t size = (strlen(format) + 1) * BYTES_PER_CONVERSION;
  char *text = SCRATCH(vm, char, size);
  return string_from_utf8(vm, text, strftime(text, size, format, &date));
}
