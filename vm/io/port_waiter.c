// Calling the waiters of (ice-9 suspendable-ports).
#include "vm/io/port_waiter.h"

#include "vm/exec/builtin.h"
#include "vm/exec/process/wait.h"

#include <fcntl.h>

static bool *are_waiters_installed(Vm *vm) {
  static const ExtensionClass class = {.size = sizeof(bool)};
  return vm_extension(vm, &class);
}

bool port_has_waiter(Vm *vm, const Port *port) {
  return vm->scheduler && *are_waiters_installed(vm) && wait_can_unwind(vm) &&
         fcntl(port->descriptor, F_GETFL) & O_NONBLOCK && is_port(port_value(vm, port));
}

void await_port(Vm *vm, const Port *port, short events) {
  if (port_has_waiter(vm, port) &&
      poll(&(struct pollfd){.fd = port->descriptor, .events = events}, 1, 0) == 0) {
    Value arguments[] = {port_value(vm, port), make_boolean(events == POLLIN), vm->procedure,
                         make_list(vm, vm->argument_count, vm->arguments)};
    call_instead(vm, system_value(vm, "%wait-then-apply"), COUNT_OF(arguments), arguments);
  }
  await_descriptor(vm, port->descriptor, events);
}

BUILTIN(install_waiters, "%install-waiters!", 1, 1, "on?",
        "Says whether ports that do not block call waiters. They do only once there is a thread.") {
  *are_waiters_installed(vm) = argv[0] != VALUE_FALSE;
  return VALUE_UNSPECIFIED;
}
