// Opening files, and the few other calls on files and directories that scripts commonly make.
#include "vm/builtins/text/text_arguments.h"
#include "vm/front/front.h"
#include "vm/io/options.h"
#include "vm/io/port.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Opening.

static void check_encoding(Vm *vm, Value encoding) {
  const char *name = is_string(encoding) ? string_to_utf8(vm, encoding, NULL) : "";
  if (strcasecmp(name, "UTF-8") != 0 && strcasecmp(name, "UTF8") != 0)
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, encoding),
                "expected \"UTF-8\", the only encoding, got");
}

BUILTIN(set_port_encoding, "set-port-encoding!", 2, 2, "port encoding", "Takes only UTF-8.") {
  checked_argument(vm, argv, 0, is_port, "a port");
  check_encoding(vm, argv[1]);
  return VALUE_UNSPECIFIED;
}

// PORT_TEXTUAL or PORT_BINARY, as Guile's keywords ask.
static PortFlag kind_from_keywords(Vm *vm, size_t count, const Value *arguments) {
  enum {
    BINARY,
    ENCODING
  };
  static const Option options[] = {[BINARY] = {.name = "binary", .kind = OPTION_BOOLEAN},
                                   [ENCODING] = {.name = "encoding", .kind = OPTION_FORM},
                                   {0}};
  OptionValues given = options_from_arguments(vm, options, count, arguments);
  if (option_value(&given, ENCODING, VALUE_FALSE) != VALUE_FALSE)
    check_encoding(vm, given.at[ENCODING]);
  return option_boolean(&given, BINARY, false) ? PORT_BINARY : PORT_TEXTUAL;
}

#define KEYWORDS "[#:binary flag] [#:encoding name]"

BUILTIN(open_input_file, "open-input-file", 1, MANY, "path " KEYWORDS,
        "A port that reads a file as UTF-8.") {
  const char *path = path_argument(vm, argv, 0);
  return open_file_port(vm, path, PORT_INPUT | kind_from_keywords(vm, argc - 1, argv + 1));
}

BUILTIN(open_output_file, "open-output-file", 1, MANY, "path " KEYWORDS,
        "A port that writes UTF-8 to a file, which is first emptied or created.") {
  const char *path = path_argument(vm, argv, 0);
  return open_file_port(vm, path, PORT_OUTPUT | kind_from_keywords(vm, argc - 1, argv + 1));
}

BUILTIN(open_binary_input_file, "open-binary-input-file", 1, 1, "path",
        "A port that reads a file's bytes.") {
  return open_file_port(vm, path_argument(vm, argv, 0), PORT_INPUT | PORT_BINARY);
}

BUILTIN(open_binary_output_file, "open-binary-output-file", 1, 1, "path",
        "A port that writes bytes to a file, which is first emptied or created.") {
  return open_file_port(vm, path_argument(vm, argv, 0), PORT_OUTPUT | PORT_BINARY);
}

BUILTIN(open_file, "open-file", 2, MANY, "path mode " KEYWORDS, "A port for a mode as in fopen.") {
  const char *path = path_argument(vm, argv, 0);
  const char *mode = c_string_argument(vm, argv, 1);
  PortFlag kind = kind_from_keywords(vm, argc - 2, argv + 2);
  if (strspn(mode, "rwa") != 1 || mode[1 + strspn(mode + 1, "b0l")] != '\0')
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[1]),
                "expected a mode of r, w or a, and then any of b, 0 and l, got");
  unsigned flags = mode[0] == 'r' ? PORT_INPUT : PORT_OUTPUT;
  flags |= mode[0] == 'a' ? PORT_APPEND : 0;
  Value port = open_file_port(vm, path, flags | (strchr(mode, 'b') ? PORT_BINARY : kind));
  if (strpbrk(mode, "0l"))
    as_port(port)->buffering = strchr(mode, '0') ? BUFFER_NOTHING : BUFFER_LINES;
  return port;
}

// Other calls.

static Value checked(Vm *vm, int result, const char *action, const char *name) {
  if (result < 0)
    raise_file_error(vm, action, name, errno);
  return VALUE_UNSPECIFIED;
}

BUILTIN(strerror, "strerror", 1, 1, "errno", "What the system's error number means.") {
  return string_from_c(vm, strerror((int)range_argument(vm, argv, 0, INT_MIN, INT_MAX)));
}

BUILTIN(file_exists, "file-exists?", 1, 1, "path", "Whether there is a file at the path.") {
  return make_boolean(access(path_argument(vm, argv, 0), F_OK) == 0);
}

BUILTIN(delete_file, "delete-file", 1, 1, "path", "Deletes a file.") {
  const char *path = path_argument(vm, argv, 0);
  return checked(vm, unlink(path), "delete", path);
}

BUILTIN(getcwd, "getcwd", 0, 0, "", "The current directory.") {
  char path[PATH_MAX];
  checked(vm, getcwd(path, sizeof path) ? 0 : -1, "find", "the current directory");
  return string_from_c(vm, path);
}

BUILTIN(chdir, "chdir", 1, 1, "path", "Changes the current directory.") {
  const char *path = path_argument(vm, argv, 0);
  front_anchor_library_directories(vm);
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
