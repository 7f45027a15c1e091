// Applying procedures, multiple values, and the dynamic state that control.scm builds on.
#include "vm/builtins/foreign/call.h"
#include "vm/exec/builtin.h"
#include "vm/exec/values.h"

BUILTIN(is_procedure, "procedure?", 1, 1, "object", "Whether it can be called.",
        INTRINSIC_IS_PROCEDURE) {
  return make_boolean(is_procedure(argv[0]));
}

CONTROL_BUILTIN(apply, "apply", 2, MANY, "procedure argument ... list",
                "Calls the procedure with the arguments and the elements of the list.",
                INTRINSIC_APPLY) {
  Value procedure = procedure_argument(vm, argv, 0);
  Value list = argv[argc - 1];
  if (argc - 2 + list_argument(vm, argv, argc - 1) > MAX_ARGUMENTS)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL, "a call takes at most %d arguments",
                MAX_ARGUMENTS);
  tail_call(vm, procedure, argc - 2, argv + 1);
  for (; is_pair(list); list = cdr(list))
    vm->arguments[vm->argument_count++] = car(list);
  return VALUE_TAIL_CALL;
}

BUILTIN(values, "values", 0, MANY, "object ...", "Returns all its arguments.", INTRINSIC_VALUES) {
  return give_values(vm, argc, argv);
}

BUILTIN(give_values, "%give-values", 1, 1, "result",
        "Returns the values that a result of %keep-values stands for.", INTRINSIC_GIVE_VALUES) {
  return give_result(vm, argv[0]);
}

CONTROL_BUILTIN(apply_values, "%apply-values", 2, 2, "procedure result",
                "Calls the procedure with the values that the result stands for.",
                INTRINSIC_APPLY_VALUES) {
  Value result = argv[1];
  if (is_values(result))
    return tail_call(vm, argv[0], object_length(result), as_values(result)->items);
  return tail_call(vm, argv[0], 1, &result);
}

BUILTIN(winders, "%winders", 0, 0, "", "The active dynamic-winds, innermost first.",
        INTRINSIC_WINDERS) {
  return vm->dynamic.winders;
}

BUILTIN(set_winders, "%set-winders!", 1, 1, "list", "Replaces the active dynamic-winds.",
        INTRINSIC_SET_WINDERS) {
  vm->dynamic.winders = argv[0];
  return VALUE_UNSPECIFIED;
}

BUILTIN(handlers, "%handlers", 0, 0, "", "The exception handlers, innermost first.",
        INTRINSIC_HANDLERS) {
  return vm->dynamic.handlers;
}

BUILTIN(set_handlers, "%set-handlers!", 1, 1, "list", "Replaces the exception handlers.",
        INTRINSIC_SET_HANDLERS) {
  vm->dynamic.handlers = argv[0];
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(gc, "gc", 0, 0, "", "Collects all garbage now, and runs its finalizers.") {
  vm->result = VALUE_FALSE; // Or it would keep the value of some earlier call alive.
  heap_collect(vm, true);
  run_finalizers(vm);
  return VALUE_UNSPECIFIED;
}
