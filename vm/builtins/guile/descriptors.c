// File descriptors, and the ports that stand on them.
#include "vm/builtins/io/file_mode.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file_port(Value value) {
  return is_port(value) && as_port(value)->descriptor != NO_DESCRIPTOR;
}

static Port *file_port_argument(Vm *vm, const Value *argv, size_t index) {
  if (!is_file_port(argv[index]) || !is_port_with(argv[index], PORT_OPEN))
    raise_wrong_type(vm, index, argv[index], "an open file port");
  return as_port(argv[index]);
}

static int descriptor_argument(Vm *vm, const Value *argv, size_t index) {
  return (int)range_argument(vm, argv, index, 0, INT_MAX);
}

static int checked_descriptor(Vm *vm, int result, const char *action) {
  if (result < 0)
    raise_file_error(vm, action, "a file descriptor", errno);
  return result;
}

BUILTIN(is_file_port, "file-port?", 1, 1, "object", "Whether it is a port on a descriptor.") {
  return make_boolean(is_file_port(argv[0]));
}

BUILTIN(fileno, "fileno", 1, 1, "port", "The port's file descriptor.") {
  return make_fixnum(file_port_argument(vm, argv, 0)->descriptor);
}

BUILTIN(reveal_port, "%reveal-port", 2, 2, "port revealed?",
        "Sets whether the descriptor stays open when the port is collected.") {
  file_port_argument(vm, argv, 0)->is_revealed = argv[1] != VALUE_FALSE;
  return VALUE_UNSPECIFIED;
}

BUILTIN(open, "open", 2, 3, "path flags [permissions]", "A port for flags such as O_RDWR.") {
  const char *path = path_argument(vm, argv, 0);
  int flags = (int)range_argument(vm, argv, 1, 0, INT_MAX);
  unsigned permissions =
      argc > 2 ? (unsigned)range_argument(vm, argv, 2, 0, ALLPERMS) : DEFFILEMODE;
  return open_file_port(vm, path, flags, permissions, PORT_TEXTUAL);
}

BUILTIN(fdopen, "fdopen", 2, 2, "descriptor mode", "A port that owns the descriptor.") {
  int descriptor = descriptor_argument(vm, argv, 0);
  FileMode mode = file_mode_argument(vm, argv, 1);
  int access = checked_descriptor(vm, fcntl(descriptor, F_GETFL), "open") & O_ACCMODE;
  if (access != O_RDWR && access != (mode.flags & O_ACCMODE))
    raise_error(vm, ERROR_FILE, LIST(vm, argv[1]), "the descriptor is not open for the mode");
  Value port = open_descriptor_port(vm, descriptor, NULL, mode.flags, mode.kind);
  apply_buffering(as_port(port), mode);
  return port;
}

BUILTIN(pipe, "pipe", 0, 0, "", "A pair of ports: the first reads what the second writes.") {
  int ends[2];
  checked_descriptor(vm, pipe2(ends, O_CLOEXEC), "make");
  Value input = open_descriptor_port(vm, ends[0], NULL, O_RDONLY, PORT_TEXTUAL);
  return cons(vm, input, open_descriptor_port(vm, ends[1], NULL, O_WRONLY, PORT_TEXTUAL));
}

BUILTIN(mkstemp, "mkstemp", 1, 2, "template [mode]",
        "A port on a new file, whose name is the template with its last XXXXXX made unique.") {
  char *path = c_string_argument(vm, argv, 0);
  FileMode mode = argc > 1 ? file_mode_argument(vm, argv, 1) : parse_file_mode("w+");
  int descriptor = mkostemp(path, O_CLOEXEC | (mode.flags & O_APPEND));
  if (descriptor < 0)
    raise_file_error(vm, "create", path, errno);
  Value port = open_descriptor_port(vm, descriptor, path, mode.flags, mode.kind);
  apply_buffering(as_port(port), mode);
  return port;
}

BUILTIN(dup_to_descriptor, "dup->fdes", 1, 2, "port-or-descriptor [descriptor]",
        "Another descriptor for the same file: the one given, or the first that is free.") {
  int old = is_port(argv[0]) ? file_port_argument(vm, argv, 0)->descriptor
                             : descriptor_argument(vm, argv, 0);
  int copy = argc > 1 ? dup2(old, descriptor_argument(vm, argv, 1)) : dup(old);
  return make_fixnum(checked_descriptor(vm, copy, "copy"));
}

BUILTIN(close_descriptor, "close-fdes", 1, 1, "descriptor", "Closes a file descriptor.") {
  checked_descriptor(vm, close(descriptor_argument(vm, argv, 0)), "close");
  return VALUE_UNSPECIFIED;
}
