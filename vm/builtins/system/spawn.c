// Starting other programs, and the built-ins that do so and then wait.
#include "vm/builtins/system/spawn.h"

#include "vm/builtins/system/calls.h"
#include "vm/exec/process/wait.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

void current_streams(Vm *vm, int streams[STREAM_COUNT]) {
  const Value ports[] = {current_input_port(vm), current_output_port(vm), current_error_port(vm)};
  for (size_t i = 0; i < STREAM_COUNT; i++)
    streams[i] = is_port_with(ports[i], PORT_OPEN) ? as_port(ports[i])->descriptor : NO_DESCRIPTOR;
}

// Gives the child a descriptor as one of its standard streams. The caller closes `*copy` if it is
// set. Returns an errno value, or 0.
static int redirect(posix_spawn_file_actions_t *actions, int stream, int descriptor, int *copy) {
  if (descriptor == NO_DESCRIPTOR)
    return posix_spawn_file_actions_addopen(actions, stream, "/dev/null", O_RDWR, 0);
  if (descriptor == stream)
    return 0;
  // It may be another standard stream, which an earlier action has replaced in the child.
  *copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STREAM_COUNT);
  return *copy < 0 ? errno : posix_spawn_file_actions_adddup2(actions, *copy, stream);
}

// posix_spawn() leaves no child if the program cannot be run, but the caller is to wait for one.
// This one ends as a shell does for a command that is not found.
static int start_failed_child(pid_t *child) {
  return posix_spawn(child, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", "exit 127", NULL},
                     (char *[]){NULL});
}

// What the child writes must come after what these ports hold, which it may share.
static void flush_for_child(Vm *vm) {
  Port *shared[] = {standard_output(vm), standard_error(vm), as_port(current_output_port(vm)),
                    as_port(current_error_port(vm))};
  for (size_t i = 0; i < COUNT_OF(shared); i++)
    if (shared[i]->flags & PORT_OPEN)
      port_flush(vm, shared[i]);
  ports_offer_all(vm);
}

static pid_t spawn(Vm *vm, char *const *words, const int *streams, bool gives_keyboard) {
  flush_for_child(vm);
  vm->awaits_child = gives_keyboard;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int copies[STREAM_COUNT] = {NO_DESCRIPTOR, NO_DESCRIPTOR, NO_DESCRIPTOR};
  int error = 0;
  for (int stream = 0; streams && stream < STREAM_COUNT && !error; stream++)
    error = redirect(&actions, stream, streams[stream], &copies[stream]);
  if (streams && !error)
    error = posix_spawn_file_actions_addclosefrom_np(&actions, STREAM_COUNT);
  pid_t child = 0;
  if (!error && posix_spawnp(&child, words[0], &actions, NULL, words, environ) != 0)
    error = start_failed_child(&child);
  posix_spawn_file_actions_destroy(&actions);
  for (int stream = 0; stream < STREAM_COUNT; stream++) {
    if (copies[stream] != NO_DESCRIPTOR)
      close(copies[stream]);
  }
  vm->awaits_child &= !error;
  if (error)
    raise_file_error(vm, "run", words[0], error);
  return child;
}

pid_t spawn_program(Vm *vm, char *const *words, const int *streams) {
  return spawn(vm, words, streams, false);
}

// Waiting.

typedef struct Reaping {
  Vm *vm;
  pid_t children;
  int options;
  bool has_keyboard;
  int status;
} Reaping;

static int try_to_reap(void *context, bool may_wait) {
  Reaping *call = context;
  Vm *vm = call->vm;
  vm->awaits_child = call->has_keyboard;
  pid_t child = waitpid(call->children, &call->status, call->options | (may_wait ? 0 : WNOHANG));
  if (child == 0 && !(call->options & WNOHANG)) {
    errno = EAGAIN;
    child = -1;
  }
  // The keyboard stays with the child between two tries, unless the program may run there.
  vm->awaits_child &= child < 0 && (errno == EAGAIN || errno == EINTR) && !vm->scheduler &&
                      !(vm->requests & REQUEST_INTERRUPT);
  return child;
}

BUILTIN(waitpid, "waitpid", 1, 2, "process [options]",
        "A pair of a child that has ended and its status. With WNOHANG, 0 stands for none.") {
  Reaping call = {vm, int_argument(vm, argv, 0), flags_argument(vm, argc, argv, 1), false, 0};
  const char *name = scratch_printf(vm, "%d", call.children);
  ports_flush_urgent(vm);
  pid_t child =
      checked_result(vm, await_system_call(vm, try_to_reap, &call), "wait for the process", name);
  return cons(vm, make_fixnum(child), make_fixnum(call.status));
}

static Value await_program(Vm *vm, pid_t child) {
  Reaping call = {vm, child, 0, true, 0};
  check_call(vm, await_system_call(vm, try_to_reap, &call), "wait for", "the program");
  return make_fixnum(call.status);
}

BUILTIN(await_program, "%spawn:waitpid", 1, 1, "process", "The status of a child, once it ends.") {
  return await_program(vm, int_argument(vm, argv, 0));
}

// Other threads and asyncs have a built-in that waits called again, which must not start another.
static Value run_program(Vm *vm, char *const *words, const int *streams) {
  pid_t child = spawn(vm, words, streams, true);
  if (vm->scheduler)
    call_instead(vm, system_value(vm, "%spawn:waitpid"), 1, (Value[]){make_fixnum(child)});
  return await_program(vm, child);
}

BUILTIN(run_program, "system*", 1, MANY, "program argument ...",
        "Runs a program from the PATH on the current ports, and returns its status for "
        "status:exit-val.") {
  char **words = SCRATCH(vm, char *, argc + 1);
  for (size_t i = 0; i < argc; i++)
    words[i] = c_string_argument(vm, argv, i);
  int streams[STREAM_COUNT];
  current_streams(vm, streams);
  return run_program(vm, words, streams);
}

BUILTIN(run_shell, "system", 0, 1, "[command]",
        "Runs a command of the shell on the process's own standard streams, and returns its status "
        "for status:exit-val. With no command, says whether there is a shell.") {
  char shell[] = "/bin/sh";
  if (argc == 0)
    return make_boolean(access(shell, X_OK) == 0);
  return run_program(vm, (char *[]){shell, "-c", c_string_argument(vm, argv, 0), NULL}, NULL);
}

// Statuses.

BUILTIN(exit_value, "status:exit-val", 1, 1, "status", "The exit code; #f after a signal.") {
  int status = int_argument(vm, argv, 0);
  return WIFEXITED(status) ? make_fixnum(WEXITSTATUS(status)) : VALUE_FALSE;
}

BUILTIN(ending_signal, "status:term-sig", 1, 1, "status", "The signal that ended a child, or #f.") {
  int status = int_argument(vm, argv, 0);
  return WIFSIGNALED(status) ? make_fixnum(WTERMSIG(status)) : VALUE_FALSE;
}

BUILTIN(stopping_signal, "status:stop-sig", 1, 1, "status", "The signal that stopped it, or #f.") {
  int status = int_argument(vm, argv, 0);
  return WIFSTOPPED(status) ? make_fixnum(WSTOPSIG(status)) : VALUE_FALSE;
}
