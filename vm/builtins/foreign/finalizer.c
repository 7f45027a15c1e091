// Finalizers: C functions that are called with an address once its pointer is unreachable.
//
// The handle of one holds a pair of its function and a twin of the pointer, which keeps the memory
// but not the lease. No other handle holds a pair.
#include "vm/builtins/foreign/call.h"
#include "vm/builtins/foreign/pointer.h"
#include "vm/builtins/foreign/state.h"
#include "vm/front/front.h"
#include "vm/io/print.h"

void add_finalizer(Vm *vm, Value pointer, Value function) {
  if (!pointer_address(pointer))
    return;
  Value twin =
      make_foreign_pointer(vm, pointer_address(pointer), as_foreign_pointer(pointer)->owner);
  pointer_keep(vm, pointer, make_lease(vm, cons(vm, function, twin)));
}

CONTROL_BUILTIN(set_pointer_finalizer, "%foreign:set-pointer-finalizer!", 2, 2, "pointer finalizer",
                "Has the C function called with the address once the pointer is unreachable.") {
  run_finalizers(vm);
  Value pointer = pointer_argument(vm, argv, 0);
  add_finalizer(vm, pointer, function_argument(vm, argv, 1));
  return VALUE_UNSPECIFIED;
}

// The code that happens to be running did not cause the error, and so is not given it.
static void report_finalizer_error(Vm *vm, Outcome outcome) {
  port_printf(vm, standard_error(vm), "warning: a finalizer failed: %s\n",
              condition_message(vm, outcome.value));
}

static void run_finalizer(Vm *vm, Foreign *foreign, Value finalizer) {
  void (*function)(void *) = (void (*)(void *))pointer_address(car(finalizer));
  ForeignCall call = {0};
  heap_add_root(vm, &finalizer);
  foreign->finalizing = true;
  foreign->call = &call;
  function(pointer_address(cdr(finalizer)));
  foreign->call = NULL;
  foreign->finalizing = false;
  heap_remove_root(vm, &finalizer);
  if (call.failed && call.outcome.kind == OUTCOME_RAISED)
    report_finalizer_error(vm, take_failure(vm, &call));
  else if (call.failed)
    vm_propagate(vm, take_failure(vm, &call));
}

CONTROL_BUILTIN(finalizers, "%foreign:finalizers", 0, 0, "", "Ends the expired handles.") {
  Foreign *foreign = foreign_state(vm);
  while (foreign->expired.count > 0) {
    Value value = take_expired(vm);
    if (is_pair(value))
      run_finalizer(vm, foreign, value);
  }
  return VALUE_UNSPECIFIED;
}

// They run as that built-in, so that a profile does not charge them to whichever came upon them.
void run_finalizers(Vm *vm) {
  const Foreign *foreign = foreign_state(vm);
  if (foreign->expired.count == 0 || foreign->finalizing)
    return;
  Code *callee = vm->callee;
  vm->callee = procedure_code(system_value(vm, "%foreign:finalizers"));
  builtin_finalizers(vm, 0, NULL);
  vm->callee = callee;
}
