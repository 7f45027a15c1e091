// Procedures that call the host. To hooks and the profiler they are foreign functions.
#include "embed/guest.h"
#include "vm/api/eval.h"
#include "vm/api/run.h"

// The procedure's one free variable is a bytevector that holds this.
typedef struct Callback {
  sonde_vm *guest;
  sonde_callback *function;
  void *data;
  size_t minimum;
  size_t maximum;
} Callback;

typedef struct Activation {
  Callback callback;
  size_t count;
  sonde_value **arguments;
  sonde_value *result;
} Activation;

static void check_count(Vm *vm, const Callback *callback, size_t count) {
  if (count >= callback->minimum && count <= callback->maximum)
    return;
  bool is_short = count < callback->minimum;
  size_t bound = is_short ? callback->minimum : callback->maximum;
  const char *side = is_short ? "at least " : "at most ";
  raise_error(vm, ERROR_ARGUMENT_COUNT, VALUE_NULL, "expected %s%zu argument%s, got %zu",
              callback->minimum == callback->maximum ? "" : side, bound, bound == 1 ? "" : "s",
              count);
}

static void activate(void *context) {
  Activation *activation = context;
  const Callback *callback = &activation->callback;
  activation->result =
      callback->function(callback->guest, activation->count, activation->arguments, callback->data);
}

// Nothing raises while the scope, which is on the C stack, is linked.
BUILTIN_BODY(call_host) {
  Activation activation = {.count = argc};
  memcpy(&activation.callback, as_bytevector(as_closure(vm->procedure)->free[0])->bytes,
         sizeof(Callback));
  check_count(vm, &activation.callback, argc);
  sonde_vm *guest = activation.callback.guest;
  HandleScope scope;
  scope_begin(guest, &scope, procedure_code(vm->procedure)->name);
  activation.arguments = must_allocate(argc * sizeof(sonde_value *));
  for (size_t i = 0; i < argc; i++)
    activation.arguments[i] = make_handle(guest, &scope, argv[i]);
  front_suspend(vm);
  guest_yield(guest, activate, &activation);
  front_resume(vm);
  free(activation.arguments);

  bool has_value = activation.result && activation.result->owner == guest;
  Value value = has_value ? activation.result->value : VALUE_FALSE;
  scope_end(guest);
  if (has_value)
    return give_result(vm, value);
  if (activation.result)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "it returned a released value, or another VM's");
  if (scope.failure.kind == OUTCOME_RETURNED)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "it returned NULL, though nothing had failed");
  return pass_on_failure(vm, scope.failure);
}

static const Builtin host_procedure = {
    "host procedure",  builtin_call_host, 0, MANY, "argument ...",
    "Calls the host.", .control = true,
};

typedef struct NamedCallback {
  const char *name;
  Callback callback;
} NamedCallback;

static Value make_procedure(sonde_vm *guest, Vm *vm, void *context) {
  const NamedCallback *named = context;
  require_pointer(guest, named->callback.function, "a callback");
  if (named->callback.minimum > named->callback.maximum)
    guest_raise(guest, ERROR_OUT_OF_RANGE, VALUE_NULL,
                "the minimum number of arguments is above the maximum");
  Value memory = make_bytevector(vm, sizeof(Callback));
  memcpy(as_bytevector(memory)->bytes, &named->callback, sizeof(Callback));
  Code *code = code_create(vm, symbol_of(guest, named->name), ORIGIN_FOREIGN);
  code->builtin = &host_procedure;
  code_publish(vm, code);
  Value procedure = make_closure(vm, code, 1);
  as_closure(procedure)->free[0] = memory;
  return procedure;
}

sonde_value *sonde_procedure(sonde_vm *vm, const char *name, size_t minimum, size_t maximum,
                             sonde_callback *callback, void *data) {
  return guest_run(vm, make_procedure,
                   &(NamedCallback){name, {vm, callback, data, minimum, maximum}});
}
