// Callbacks: C functions that call Scheme procedures.
//
// Each activation is a nested run, in which all that can raise takes place: converting the
// arguments, the procedure, and converting its result. call.h says what follows if that fails.
#include "vm/base/quiet_write.h"
#include "vm/builtins/foreign/call.h"
#include "vm/builtins/foreign/pointer.h"
#include "vm/builtins/foreign/state.h"
#include "vm/builtins/foreign/type.h"
#include "vm/exec/process/doorbell.h"
#include "vm/exec/sample.h"
#include "vm/front/front.h"
#include "vm/io/port.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

// In memory from libffi. A resource owns it, and holds the procedure.
typedef struct Callback {
  ffi_closure closure;
  Vm *vm; // Null once the VM has ended.
  Foreign *foreign;
  pthread_t thread;
  Handle resource;
  Signature signature; // Last, as its types follow it.
} Callback;

typedef struct Activation {
  Value serial;   // A fixnum.
  Value resource; // A root, as the procedure may drop the last pointer to its own callback.
  const ffi_cif *cif;
  void **arguments;
  void *result;
  struct Activation *outer;
} Activation;

static Value begin_callback(Vm *vm, void *context) {
  const Activation *activation = context;
  const ffi_cif *cif = activation->cif;
  Value arguments[cif->nargs + 1];
  for (size_t i = 0; i < cif->nargs; i++)
    arguments[i] = value_from_c(vm, cif->arg_types[i], activation->arguments[i]);
  Value procedure = as_resource(activation->resource)->held;
  return tail_call(
      vm, system_value(vm, "%call-back"), 3,
      (Value[]){activation->serial, procedure, make_values(vm, cif->nargs, arguments)});
}

BUILTIN(end_callback, "%end-callback", 2, 2, "serial result", "Converts a callback's result.") {
  const Activation *activation = foreign_state(vm)->activation;
  while (activation && activation->serial != argv[0]) // Other threads may be in newer ones.
    activation = activation->outer;
  if (!activation)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "a continuation cannot return from a callback that has already ended");
  const ffi_type *type = activation->cif->rtype;
  Value result = first_result(argv[1]);
  if (!value_to_c(vm, type, result, activation->result)) {
    const Code *code = procedure_code(as_resource(activation->resource)->held);
    const char *name = is_symbol(code->name) ? symbol_name(code->name) : "a callback";
    raise_unconvertible(vm, type, result, scratch_printf(vm, "the result of %s", name));
  }
  value_to_c(vm, widened_type(type), result, activation->result);
  ports_flush_urgent(vm); // The caller may be an event loop, which waits next.
  return VALUE_UNSPECIFIED;
}

// Returns false if the callback failed.
static bool activate(Vm *vm, Foreign *foreign, Activation *activation) {
  ForeignCall *call = foreign->call;
  activation->outer = foreign->activation;
  foreign->call = NULL;
  foreign->activation = activation;
  activation->serial = make_fixnum(++foreign->activation_count);
  heap_add_root(vm, &activation->resource);
  doorbell_return(vm);
  sample_hold(vm, false);
  Outcome outcome = vm_protect(vm, begin_callback, activation);
  sample_hold(vm, true);
  doorbell_leave(vm, vm->callee);
  heap_remove_root(vm, &activation->resource);
  if (outcome.kind != OUTCOME_RETURNED)
    foreign_call_fail(vm, call, outcome);
  foreign->activation = activation->outer;
  foreign->call = call;
  return !call->failed;
}

// Why Scheme cannot run now, or null. This may be another thread, or a signal handler.
static const char *refusal(const Callback *callback) {
  if (!callback->vm)
    return "warning: C called a callback after the program's end; it returned zero\n";
  if (!pthread_equal(callback->thread, pthread_self()))
    return "warning: C called a callback from another thread; it returned zero\n";
  if (!callback->foreign->call)
    return "warning: C called a callback outside any foreign call; it returned zero\n";
  if (handle_value(callback->vm, callback->resource) == VALUE_UNBOUND)
    return "warning: C called a callback whose pointer was collected; it returned zero\n";
  return NULL;
}

static bool try_callback(const Callback *callback, Activation *activation) {
  const char *warning = refusal(callback);
  if (warning) {
    quiet_write_all(STDERR_FILENO, warning, strlen(warning));
    return false;
  }
  activation->resource = handle_value(callback->vm, callback->resource);
  return !callback->foreign->call->failed && activate(callback->vm, callback->foreign, activation);
}

static void enter_callback(ffi_cif *cif, void *result, void **arguments, void *callback) {
  int error = errno;
  Activation activation = {.cif = cif, .arguments = arguments, .result = result};
  if (!try_callback(callback, &activation) && cif->rtype->type != FFI_TYPE_VOID)
    memset(result, 0, widened_type(cif->rtype)->size);
  errno = error;
}

// A library's destructor may still call one that is alive at the end, so that one stays.
static void free_callback(Vm *vm, void *data) {
  Callback *callback = data;
  if (callback && vm_is_ending(vm))
    callback->vm = NULL;
  else if (callback)
    ffi_closure_free(callback);
}

CONTROL_BUILTIN(procedure_to_pointer, "%foreign:procedure->pointer", 3, 3,
                "result-type procedure argument-types",
                "A C function that calls the procedure, for as long as the pointer lives.") {
  static const ResourceClass callback_class = {.name = "callback", .finalize = free_callback};
  run_finalizers(vm);
  size_t size = offsetof(Callback, signature) + signature_size(vm, argv);
  Value resource = make_resource(vm, &callback_class, NULL);
  as_resource(resource)->held = procedure_argument(vm, argv, 1);
  Value lease = make_lease(vm, resource);

  void *entry;
  Callback *callback = as_resource(resource)->data = ffi_closure_alloc(size, &entry);
  if (!callback)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the system has no executable memory to give");
  callback->vm = vm;
  callback->foreign = foreign_state(vm);
  callback->thread = pthread_self();
  callback->resource = lease_handle(lease);
  ffi_cif *cif = &signature_build(&callback->signature, argv)->cif;
  if (ffi_prep_closure_loc(&callback->closure, cif, enter_callback, callback, entry) != FFI_OK)
    fatal("libffi refused a checked signature");
  Value pointer = make_foreign_pointer(vm, entry, VALUE_FALSE);
  pointer_keep(vm, pointer, lease);
  return pointer;
}
