// File descriptors, and the ports that stand on them. As in Guile, those that are made here stay
// open in a program that this one turns into, unless a flag says otherwise.
#include "vm/base/reserved.h"
#include "vm/builtins/guile/posix/finalizers.h"
#include "vm/builtins/io/file_mode.h"
#include "vm/builtins/system/calls.h"
#include "vm/exec/process/wait.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Ports and their descriptors.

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

BUILTIN(is_standard_port, "%standard-port?", 1, 1, "port", "Whether the process began with it.") {
  const Port *port = any_port_argument(vm, argv, 0);
  return make_boolean(port == standard_input(vm) || port == standard_output(vm) ||
                      port == standard_error(vm));
}

BUILTIN(set_descriptor, "%set-port-descriptor!", 2, 2, "port descriptor",
        "Puts the port on another descriptor for the same file, and leaves the old one open.") {
  Port *port = file_port_argument(vm, argv, 0);
  input_side(port)->descriptor = port->descriptor = (int)range_argument(vm, argv, 1, 0, INT_MAX);
  return VALUE_UNSPECIFIED;
}

BUILTIN(file_ports, "%file-ports", 0, 1, "[descriptor]",
        "The open ports on a descriptor, or on any, newest first.") {
  int wanted = flags_argument(vm, argc, argv, 0);
  Value ports = VALUE_NULL;
  for (size_t i = 0; i < heap_resource_count(vm); i++) {
    Value port = heap_resource_at(vm, i);
    // A port has no data if the heap ran out while it was being made.
    if (is_port(port) && as_port(port) && is_file_port(port) && is_port_with(port, PORT_OPEN) &&
        !as_port(port)->outlet && !is_reserved(as_port(port)->descriptor) &&
        (argc == 0 || as_port(port)->descriptor == wanted))
      ports = cons(vm, port, ports);
  }
  return ports;
}

// Opening.

static int open_arguments(Vm *vm, size_t argc, const Value *argv) {
  const char *path = path_argument(vm, argv, 0);
  int flags = (int)range_argument(vm, argv, 1, 0, INT_MAX);
  unsigned permissions =
      argc > 2 ? (unsigned)range_argument(vm, argv, 2, 0, ALLPERMS) : DEFFILEMODE;
  return open_descriptor(vm, path, flags, permissions);
}

BUILTIN(open_descriptor, "open-fdes", 2, 3, "path flags [permissions]",
        "A descriptor for flags such as O_RDWR.") {
  return make_fixnum(open_arguments(vm, argc, argv));
}

BUILTIN(open, "open", 2, 3, "path flags [permissions]", "A port for flags such as O_RDWR.") {
  int descriptor = open_arguments(vm, argc, argv);
  return open_descriptor_port(vm, descriptor, path_argument(vm, argv, 0), int_argument(vm, argv, 1),
                              PORT_TEXTUAL);
}

static Value port_for_mode(Vm *vm, int descriptor, const char *path, FileMode mode) {
  Value port = open_descriptor_port(vm, descriptor, path, mode.flags, mode.kind);
  apply_buffering(as_port(port), mode);
  return port;
}

BUILTIN(fdopen, "fdopen", 2, 2, "descriptor mode", "A port that owns the descriptor.") {
  int descriptor = programs_descriptor((int)range_argument(vm, argv, 0, 0, INT_MAX));
  FileMode mode = file_mode_argument(vm, argv, 1);
  int access =
      checked_result(vm, fcntl(descriptor, F_GETFL), "open", descriptor_name(argv[0])) & O_ACCMODE;
  if (access != O_RDWR && access != (mode.flags & O_ACCMODE))
    raise_error(vm, ERROR_FILE, LIST(vm, argv[1]), "the descriptor is not open for the mode");
  return port_for_mode(vm, descriptor, NULL, mode);
}

BUILTIN(pipe, "pipe", 0, 1, "[flags]", "A pair of ports: the first reads what the second writes.") {
  int ends[2];
  check_call(vm, pipe2(ends, flags_argument(vm, argc, argv, 0)), "make", "a pipe");
  Value input = open_descriptor_port(vm, ends[0], NULL, O_RDONLY, PORT_TEXTUAL);
  return cons(vm, input, open_descriptor_port(vm, ends[1], NULL, O_WRONLY, PORT_TEXTUAL));
}

BUILTIN(mkstemp, "mkstemp", 1, 2, "template [mode]",
        "A port on a new file, whose name is the template with its last XXXXXX made unique.") {
  char *path = c_string_argument(vm, argv, 0);
  FileMode mode = argc > 1 ? file_mode_argument(vm, argv, 1) : parse_file_mode("w+");
  int descriptor = checked_result(vm, mkostemp(path, mode.flags & O_APPEND), "create", path);
  return port_for_mode(vm, descriptor, path, mode);
}

// Copying and closing.

BUILTIN(copy_descriptor, "%descriptors:dup->fdes", 1, 2, "file [descriptor]",
        "Another descriptor for the same file: the one given, or the first that is free.") {
  int old = descriptor_argument(vm, argv, 0);
  if (argc > 1 && is_reserved(int_argument(vm, argv, 1)))
    raise_file_error(vm, "replace", "a descriptor of Sonde's own", EBUSY);
  int copy = argc > 1 ? dup2(old, int_argument(vm, argv, 1)) : dup(old);
  return make_fixnum(checked_result(vm, copy, "copy", descriptor_name(argv[0])));
}

BUILTIN(close_descriptor, "close-fdes", 1, 1, "descriptor", "Closes a file descriptor.") {
  int descriptor = programs_descriptor(int_argument(vm, argv, 0));
  finalize_descriptor(vm, descriptor, argv[0]);
  return check_call(vm, close(descriptor), "close", descriptor_name(argv[0]));
}

// Control.

// The commands that take a structure are left out, since C would take the integer for its address.
static bool is_plain_command(int command) {
  static const int commands[] = {
      F_DUPFD,    F_DUPFD_CLOEXEC, F_GETFD,     F_SETFD,      F_GETFL,     F_SETFL,
      F_GETOWN,   F_SETOWN,        F_GETSIG,    F_SETSIG,     F_NOTIFY,    F_GETLEASE,
      F_SETLEASE, F_GET_SEALS,     F_ADD_SEALS, F_GETPIPE_SZ, F_SETPIPE_SZ};
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    if (commands[i] == command)
      return true;
  return false;
}

BUILTIN(fcntl, "fcntl", 2, 3, "file command [value]",
        "The result of a command, such as F_GETFL, on a port or a descriptor.") {
  int descriptor = descriptor_argument(vm, argv, 0);
  int command = int_argument(vm, argv, 1);
  if (!is_plain_command(command))
    raise_wrong_type(vm, 1, argv[1], "a command whose value is an integer");
  int result = fcntl(descriptor, command, flags_argument(vm, argc, argv, 2));
  check_call(vm, result == -1 ? -1 : 0, "control", descriptor_name(argv[0]));
  return make_fixnum(result); // F_GETOWN gives a group of processes as a negative number.
}

BUILTIN(fsync, "fsync", 1, 1, "file",
        "Has all that was written to a port or a descriptor stored.") {
  int descriptor = descriptor_argument(vm, argv, 0);
  if (is_port_with(argv[0], PORT_OUTPUT))
    port_flush(vm, as_port(argv[0]));
  return check_call(vm, fsync(descriptor), "store", descriptor_name(argv[0]));
}

typedef struct Locking {
  int descriptor;
  int operation;
} Locking;

static int try_to_lock(void *context, bool may_wait) {
  const Locking *call = context;
  return flock(call->descriptor, call->operation | (may_wait ? 0 : LOCK_NB));
}

BUILTIN(flock, "flock", 2, 2, "file operation",
        "Takes or frees a lock, such as LOCK_EX, on a file.") {
  Locking call = {descriptor_argument(vm, argv, 0), int_argument(vm, argv, 1)};
  ports_flush_urgent(vm);
  int result = call.operation & LOCK_NB ? try_to_lock(&call, false)
                                        : await_system_call(vm, try_to_lock, &call);
  return check_call(vm, result, "lock", descriptor_name(argv[0]));
}

// Terminals.

BUILTIN(ttyname, "ttyname", 1, 1, "port",
        "The path of the port's terminal; #f if it has no file.") {
  any_port_argument(vm, argv, 0);
  if (!is_file_port(argv[0]))
    return VALUE_FALSE;
  const char *path = ttyname(descriptor_argument(vm, argv, 0));
  check_call(vm, path ? 0 : -1, "find the terminal of", descriptor_name(argv[0]));
  return string_from_c(vm, path);
}

BUILTIN(ctermid, "ctermid", 0, 0, "", "The path of the terminal that controls this process.") {
  return string_from_c(vm, ctermid(NULL));
}

BUILTIN(tcgetpgrp, "tcgetpgrp", 1, 1, "port",
        "The group of processes in a terminal's foreground.") {
  pid_t group = tcgetpgrp(descriptor_argument(vm, argv, 0));
  return make_fixnum(checked_result(vm, group, "find the foreground of", descriptor_name(argv[0])));
}

BUILTIN(tcsetpgrp, "tcsetpgrp", 2, 2, "port group", "Puts a group in a terminal's foreground.") {
  int descriptor = descriptor_argument(vm, argv, 0);
  return check_call(vm, tcsetpgrp(descriptor, int_argument(vm, argv, 1)), "set the foreground of",
                    descriptor_name(argv[0]));
}

BUILTIN(getpass, "getpass", 1, 1, "prompt", "Reads a line from the terminal without showing it.") {
  const char *prompt = c_string_argument(vm, argv, 0);
  ports_flush_all(vm);
  char *typed = getpass(prompt);
  check_call(vm, typed ? 0 : -1, "read", "the terminal");
  Value text = string_from_c(vm, typed);
  explicit_bzero(typed, strlen(typed));
  return text;
}
