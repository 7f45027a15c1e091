// Raising from Scheme, and error objects.
#include "vm/exec/builtin.h"
#include "vm/exec/driver.h"
#include "vm/exec/probe.h"
#include "vm/object/exceptions.h"

BUILTIN(raise, "raise", 1, 1, "object", "Calls the exception handler, which must not return.",
        INTRINSIC_FAILURE) {
  raise_value(vm, argv[0]);
}

BUILTIN(error, "error", 1, MANY, "message irritant ...", "Raises a new error object.",
        INTRINSIC_FAILURE) {
  Value error = make_error(vm, ERROR_GENERAL, argv[0], make_list(vm, argc - 1, argv + 1));
  as_error(error)->who = VALUE_FALSE;
  raise_value(vm, error);
}

CONTROL_BUILTIN(note_raise, "%note-raise", 1, 1, "object", "Tells the probes of a raise.") {
  if (vm->probes)
    vm->probes->raised(vm, argv[0]);
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(uncaught, "%uncaught", 1, 1, "object", "Ends the evaluation with this raise.") {
  return run_abort(vm, OUTCOME_RAISED, argv[0]);
}

static Value exception_argument(Vm *vm, const Value *argv) {
  return checked_argument(vm, argv, 0, is_exception, "an error object");
}

BUILTIN(is_error_object, "error-object?", 1, 1, "object",
        "Whether `error` or a built-in made it, or it is of one of Guile's exception types.") {
  return make_boolean(is_exception(argv[0]));
}

BUILTIN(error_message, "error-object-message", 1, 1, "error", "The error's message.") {
  return exception_message(vm, exception_argument(vm, argv));
}

BUILTIN(error_irritants, "error-object-irritants", 1, 1, "error",
        "The list of values that the error is about.") {
  return exception_irritants(vm, exception_argument(vm, argv));
}
