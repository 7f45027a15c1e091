// Halting the program; run.c does the unwinding.
#include "vm/exec/process/halt.h"

#include "vm/base/assert.h"
#include "vm/exec/code.h"
#include "vm/exec/driver.h"

void halt_request(Vm *vm) {
  vm->is_halting = true;
  vm_request(vm, REQUEST_INTERRUPT);
}

bool halt_can_leave_builtin(const Vm *vm) {
  const Code *callee = vm->callee;
  return vm->run && callee && callee->builtin && vm->activity == ACTIVITY_RUNNING;
}

void halt_from_builtin(Vm *vm) {
  ASSERT(vm->is_halting && halt_can_leave_builtin(vm));
  atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_INTERRUPT);
  // The built-in may leave roots in its frames or objects half made, so nothing may collect again.
  for (Run *run = vm->driver; run; run = run->outer_driver)
    run->pauses++;
  run_continue(vm, STEP_INTERRUPT);
}
