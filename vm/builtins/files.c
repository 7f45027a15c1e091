// Files and directories, under Guile's names. Opening one is in io.c.
#include "vm/builtins/builtin.h"
#include "vm/builtins/port.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static Value checked(Vm *vm, int result, const char *action, const char *name) {
  if (result < 0)
    raise_file_error(vm, action, name, errno);
  return VALUE_UNSPECIFIED;
}

BUILTIN(strerror, "strerror", 1, 1, "errno", "What the system's error number means.") {
  return string_from_c(vm, strerror((int)range_argument(vm, argv, 0, INT_MIN, INT_MAX)));
}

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
  mode_t mode = argc > 1 ? (mode_t)range_argument(vm, argv, 1, 0, ALLPERMS) : ACCESSPERMS;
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
