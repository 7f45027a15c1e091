// Meta-commands. An input is all that is piped to one REPL. Commands are run as well as read, since
// each takes its own operands apart.
#include "repl/loop/repl.h"
#include "repl/session/names.h"
#include "repl/session/session.h"
#include "tests/fuzz/fuzz.h"
#include "vm/front/environment.h"
#include "vm/io/port.h"

#include <fcntl.h>
#include <unistd.h>

// Suggesting a name for each unbound variable would take most of the time.
WRAP(nearest_consider_bindings);

void wrapped_nearest_consider_bindings(UNUSED Vm *vm, UNUSED Nearest *nearest) {
}

static void begin_session(Vm *vm) {
  Session *session = session_of(vm);
  while (session->level)
    session_leave_level(vm);
  *session = (Session){standard_input(vm), standard_output(vm), .error_port = standard_error(vm)};
  vm->front->toplevel = environment_create(vm, SEES_PUBLIC);
}

void fuzz_command(Vm *vm, FuzzInput input) {
  if (has_costly_number(input))
    return;
  int descriptor = open(file_holding(input.text, input.length), O_RDONLY | O_CLOEXEC);
  standard_input(vm)->descriptor = descriptor;
  begin_session(vm);
  int status = repl_run(vm, NULL, false);
  if (status != EXIT_SUCCESS && status != EXIT_FAILURE)
    fuzz_fail("the REPL ends with status %d", status);
  close(descriptor);
}
