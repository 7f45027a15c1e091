// Foreign procedures.
#include "vm/builtins/foreign/call.h"

#include "vm/builtins/foreign/pointer.h"
#include "vm/builtins/foreign/state.h"
#include "vm/builtins/foreign/type.h"
#include "vm/exec/driver.h"
#include "vm/exec/process/doorbell.h"
#include "vm/exec/sample.h"
#include "vm/exec/values.h"
#include "vm/front/front.h"
#include "vm/io/options.h"
#include "vm/io/port.h"
#include "vm/object/scratch_text.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>

// The free variables of a foreign procedure.
enum {
  FREE_FUNCTION, // A pinned bytevector that holds a Function.
  FREE_POINTER,  // What it was made from, which may own the code.
  FREE_COUNT
};

typedef struct Function {
  Foreign *foreign;
  void (*address)(void);
  bool returns_errno;
  const ffi_type *result;
  Signature signature; // Last, as its types follow it.
} Function;

void foreign_call_fail(Vm *vm, ForeignCall *call, Outcome outcome) {
  *call = (ForeignCall){true, outcome};
  heap_add_root(vm, &call->outcome.value);
  heap_add_root(vm, &call->outcome.continuation);
}

Outcome take_failure(Vm *vm, ForeignCall *call) {
  heap_remove_root(vm, &call->outcome.continuation);
  heap_remove_root(vm, &call->outcome.value);
  return call->outcome;
}

Value function_argument(Vm *vm, const Value *argv, size_t index) {
  if (!is_foreign_pointer(argv[index]) || !pointer_address(argv[index]))
    raise_wrong_type(vm, index, argv[index], "a pointer to a C function");
  return argv[index];
}

Value pass_on_failure(Vm *vm, Outcome outcome) {
  if (outcome.kind == OUTCOME_RAISED && has_exception_handler(vm))
    return tail_call(vm, system_value(vm, "%raise"), 1, &outcome.value);
  bool has_frames = outcome.continuation != VALUE_FALSE;
  return has_frames ? run_leave(vm, outcome) : vm_propagate(vm, outcome);
}

// A callback may collect, so what C reads and writes is on the C stack. The VM keeps the procedure
// and its arguments alive meanwhile.
BUILTIN_BODY(call_function) {
  Function *function =
      (Function *)as_bytevector(as_closure(vm->procedure)->free[FREE_FUNCTION])->bytes;
  ffi_cif *cif = &function->signature.cif;
  if (UNLIKELY(argc != cif->nargs))
    raise_error(vm, ERROR_ARGUMENT_COUNT, VALUE_NULL, "expected %u argument%s, got %zu", cif->nargs,
                cif->nargs == 1 ? "" : "s", argc);
  if (UNLIKELY(function->foreign->expired.count > 0))
    run_finalizers(vm);

  uint64_t words[function->signature.words];
  void *arguments[argc + 1];
  uint64_t *next = words;
  for (size_t i = 0; i < argc; i++) {
    const ffi_type *type = cif->arg_types[i];
    if (UNLIKELY(!value_to_c(vm, type, argv[i], next)))
      raise_unconvertible(vm, type, argv[i], scratch_printf(vm, "argument %zu", i + 1));
    arguments[i] = next;
    next += type_words(type);
  }

  ports_flush_urgent(vm); // Any C function may block, write or end the process.
  ForeignCall call = {0};
  function->foreign->call = &call;
  sample_hold(vm, true);
  doorbell_leave(vm, vm->callee);
  errno = 0;
  ffi_call(cif, function->address, next, arguments);
  int error = errno;
  doorbell_return(vm);
  sample_hold(vm, false);
  function->foreign->call = NULL;
  if (UNLIKELY(call.failed))
    return pass_on_failure(vm, take_failure(vm, &call));
  Value result = value_from_c(vm, function->result, next);
  return function->returns_errno ? give_values(vm, 2, (Value[]){result, make_fixnum(error)})
                                 : result;
}

static const Builtin foreign_procedure = {
    "foreign procedure",   builtin_call_function, 0, MANY, "argument ...",
    "Calls a C function.", .control = true,
};

// The name of the look-up comes first: dladdr() knows none for the variant of memset that the
// loader picks for the CPU, and gives any one of a function's aliases.
static Value function_name(Vm *vm, Value pointer) {
  if (is_symbol(as_foreign_pointer(pointer)->owner))
    return as_foreign_pointer(pointer)->owner;
  void *address = pointer_address(pointer);
  Dl_info info;
  if (dladdr(address, &info) && info.dli_sname && info.dli_saddr == address)
    return intern_c(vm, info.dli_sname);
  return intern_c(vm, scratch_printf(vm, "foreign@0x%" PRIxPTR, (uintptr_t)address));
}

BUILTIN(pointer_to_procedure, "%foreign:pointer->procedure", 3, MANY,
        "result-type pointer argument-types [#:return-errno? flag]",
        "A procedure that calls the C function. With the flag, errno is its second value.") {
  static const Option options[] = {
      {"return-errno?", OPTION_BOOLEAN, .example = "#t", .summary = "also return errno"}, {0}};
  OptionValues given = options_from_arguments(vm, options, argc - 3, argv + 3);
  Value pointer = function_argument(vm, argv, 1);
  Value memory = make_bytevector(vm, offsetof(Function, signature) + signature_size(vm, argv));
  Function *function = (Function *)bytevector_pin(vm, memory);
  function->foreign = foreign_state(vm);
  function->address = (void (*)(void))pointer_address(pointer);
  function->returns_errno = option_boolean(&given, 0, false);
  function->result = widened_type(signature_build(&function->signature, argv)->cif.rtype);

  Code *code = code_create(vm, function_name(vm, pointer), ORIGIN_FOREIGN);
  code->builtin = &foreign_procedure;
  code_publish(vm, code);
  Value procedure = make_closure(vm, code, FREE_COUNT);
  as_closure(procedure)->free[FREE_FUNCTION] = memory;
  as_closure(procedure)->free[FREE_POINTER] = pointer;
  return procedure;
}
