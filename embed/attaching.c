#include "embed/attaching.h"

#include "repl/remote/host.h"
#include "vm/base/memory.h"

static Vm *_Atomic attachable;

static void answer(int number, siginfo_t *info, UNUSED void *context) {
  signal_forward(number, info);
  Vm *vm = attachable;
  if (vm)
    doorbell_answer(vm);
}

bool attaching_allow(Vm *vm) {
  if (!atomic_compare_exchange_strong(&attachable, &(Vm *){NULL}, vm))
    return false;
  struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask); // See sample_stack().
  signal_borrow(DOORBELL_SIGNAL, &action);
  doorbell_open(vm, true);
  host_start(vm);
  doorbell_leave(vm, NULL);
  return true;
}

void attaching_end_services(Vm *vm) {
  if (attachable == vm)
    host_stop(vm);
}

void attaching_forbid(Vm *vm) {
  if (attachable != vm)
    return;
  doorbell_return(vm);
  signal_return(DOORBELL_SIGNAL);
  attachable = NULL;
}
