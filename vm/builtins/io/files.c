// Opening files, and the few other calls on files and directories that scripts commonly make.
#include "vm/builtins/io/file_mode.h"
#include "vm/builtins/system/calls.h"
#include "vm/exec/source/encoding.h"
#include "vm/front/front.h"
#include "vm/io/options.h"
#include "vm/io/port_encoding.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Opening.

// The encoding that the start of the input declares, or #f.
static Value guess_encoding(Vm *vm, Port *port) {
  size_t count = port_gather(vm, port, DECLARATION_BYTES);
  const char *name = declared_encoding(vm, (const char *)port->buffer + port->start, count);
  return name ? string_from_c(vm, name) : VALUE_FALSE;
}

BUILTIN(file_encoding, "%declared-encoding", 1, 1, "port", "What its next bytes declare, or #f.") {
  return guess_encoding(vm, port_argument(vm, argc, argv, 0, PORT_INPUT));
}

// Opens the path that is the first argument. Guile's keywords start at argv[first_keyword].
static Value open_path(Vm *vm, size_t argc, const Value *argv, size_t first_keyword,
                       FileMode mode) {
  enum {
    BINARY,
    ENCODING,
    GUESS
  };
  static const Option options[] = {[BINARY] = {.name = "binary", .kind = OPTION_BOOLEAN},
                                   [ENCODING] = {.name = "encoding", .kind = OPTION_FORM},
                                   [GUESS] = {.name = "guess-encoding", .kind = OPTION_BOOLEAN},
                                   {0}};
  const char *path = path_argument(vm, argv, 0);
  OptionValues given =
      options_from_arguments(vm, options, argc - first_keyword, argv + first_keyword);
  Value encoding = option_value(&given, ENCODING, VALUE_FALSE);
  // Opening may empty the file, so the encoding is first tried on a port that does not matter.
  if (encoding != VALUE_FALSE)
    port_set_encoding(vm, as_port(open_memory_output(vm, PORT_TEXTUAL)), encoding);
  PortFlag kind = option_boolean(&given, BINARY, false) ? PORT_BINARY : mode.kind;
  Value value = open_file_port(vm, path, mode.flags, DEFFILEMODE, kind);
  Port *port = as_port(value);
  if (option_boolean(&given, GUESS, false) && (port->flags & PORT_INPUT)) {
    Value declared = guess_encoding(vm, input_side(port));
    encoding = declared == VALUE_FALSE ? encoding : declared;
  }
  if (encoding != VALUE_FALSE)
    port_set_encoding(vm, port, encoding);
  apply_buffering(port, mode);
  return value;
}

#define KEYWORDS "[#:binary flag] [#:encoding name] [#:guess-encoding flag]"

BUILTIN(open_input_file, "open-input-file", 1, MANY, "path " KEYWORDS,
        "A port that reads a file as UTF-8.") {
  return open_path(vm, argc, argv, 1, parse_file_mode("r"));
}

BUILTIN(open_output_file, "open-output-file", 1, MANY, "path " KEYWORDS,
        "A port that writes UTF-8 to a file, which is first emptied or created.") {
  return open_path(vm, argc, argv, 1, parse_file_mode("w"));
}

BUILTIN(open_binary_input_file, "open-binary-input-file", 1, 1, "path",
        "A port that reads a file's bytes.") {
  return open_path(vm, argc, argv, 1, parse_file_mode("rb"));
}

BUILTIN(open_binary_output_file, "open-binary-output-file", 1, 1, "path",
        "A port that writes bytes to a file, which is first emptied or created.") {
  return open_path(vm, argc, argv, 1, parse_file_mode("wb"));
}

BUILTIN(open_file, "open-file", 2, MANY, "path mode " KEYWORDS, "A port for a mode as in fopen.") {
  return open_path(vm, argc, argv, 2, file_mode_argument(vm, argv, 1));
}

// Other calls.

BUILTIN(strerror, "strerror", 1, 1, "errno", "What the system's error number means.") {
  return string_from_c(vm, strerror(int_argument(vm, argv, 0)));
}

BUILTIN(file_exists, "file-exists?", 1, 1, "path", "Whether there is a file at the path.") {
  return make_boolean(access(path_argument(vm, argv, 0), F_OK) == 0);
}

BUILTIN(delete_file, "delete-file", 1, 1, "path", "Deletes a file.") {
  const char *path = path_argument(vm, argv, 0);
  return check_call(vm, unlink(path), "delete", path);
}

BUILTIN(getcwd, "getcwd", 0, 0, "", "The current directory.") {
  char path[PATH_MAX];
  check_call(vm, getcwd(path, sizeof path) ? 0 : -1, "find", "the current directory");
  return string_from_c(vm, path);
}

BUILTIN(chdir, "chdir", 1, 1, "path", "Changes the current directory.") {
  const char *path = path_argument(vm, argv, 0);
  front_anchor_library_directories(vm);
  return check_call(vm, chdir(path), "enter", path);
}

BUILTIN(mkdir, "mkdir", 1, 2, "path [mode]", "Makes a directory.") {
  const char *path = path_argument(vm, argv, 0);
  mode_t mode = argc > 1 ? (mode_t)range_argument(vm, argv, 1, 0, ALLPERMS) : ACCESSPERMS;
  return check_call(vm, mkdir(path, mode), "make", path);
}

BUILTIN(rmdir, "rmdir", 1, 1, "path", "Deletes an empty directory.") {
  const char *path = path_argument(vm, argv, 0);
  return check_call(vm, rmdir(path), "delete", path);
}

BUILTIN(rename_file, "rename-file", 2, 2, "from to", "Gives a file another name.") {
  const char *path = path_argument(vm, argv, 0);
  return check_call(vm, rename(path, path_argument(vm, argv, 1)), "rename", path);
}

BUILTIN(is_directory, "file-is-directory?", 1, 1, "path", "Whether the file is a directory.") {
  const char *path = path_argument(vm, argv, 0);
  struct stat status;
  check_call(vm, stat(path, &status), "examine", path);
  return make_boolean(S_ISDIR(status.st_mode));
}

BUILTIN(is_accessible, "access?", 2, 2, "path how",
        "Whether the file exists (F_OK), or allows all of R_OK, W_OK and X_OK that are given.") {
  const char *path = path_argument(vm, argv, 0);
  return make_boolean(access(path, (int)range_argument(vm, argv, 1, 0, R_OK | W_OK | X_OK)) == 0);
}

BUILTIN(canonicalize_path, "canonicalize-path", 1, 1, "path",
        "The file's absolute path, with no links in it.") {
  const char *path = path_argument(vm, argv, 0);
  char resolved[PATH_MAX] = "";
  check_call(vm, realpath(path, resolved) ? 0 : -1, "resolve", path);
  return string_from_c(vm, resolved);
}
