// Calling a module's binder, handlers and observers.
#include "vm/front/module/callbacks.h"

#include "vm/exec/builtin.h"
#include "vm/front/expand/stage.h"
#include "vm/front/module/variable.h"

static Value call_system(Vm *vm, const char *name, size_t count, const Value *arguments) {
  Value place = make_syntax(vm, VALUE_FALSE, NO_POSITION);
  return take_outcome(vm, try_now(vm, system_value(vm, name), count, arguments), place);
}

// Looking names up.

// Whether the environment, or one that it uses, has a binder or handlers of its own.
static bool is_lazy(Environment *environment) {
  bool is_found = environment->is_lazy;
  if (environment->is_being_searched)
    return is_found;
  environment->is_being_searched = true;
  for (size_t i = 0; i < environment->imports.count && !is_found; i++) {
    Environment *interface = environment->imports.items[i]->interface;
    is_found = interface && is_lazy(interface);
  }
  for (size_t i = 0; i < environment->wholes.count && !is_found; i++)
    is_found = is_lazy(environment->wholes.items[i]);
  environment->is_being_searched = false;
  return is_found;
}

void settle_name_slowly(Vm *vm, Environment *module, Value symbol) {
  if (!is_lazy(module))
    return;
  Binding *binding = environment_binding(vm, module, symbol);
  if (binding_is_local(binding) || binding->is_settled)
    return;
  Value arguments[] = {environment_to_value(module), symbol,
                       make_boolean(binding->kind == BINDING_IMPORTED)};
  Value chosen = call_system(vm, "%settle-name", COUNT_OF(arguments), arguments);
  if (binding_is_local(binding))
    return;
  if (chosen == VALUE_FALSE)
    environment_look_again(vm, module, binding);
  else
    binding_import(vm, binding, binding_original(variable_argument(vm, &chosen, 0)));
  binding->is_settled = binding->kind == BINDING_IMPORTED;
}

BUILTIN(make_lazy, "%make-lazy!", 1, 1, "module", "Has %settle-name decide a module's names.") {
  environment_argument(vm, argv, 0)->is_lazy = true;
  vm->front->has_lazy_modules = true;
  return VALUE_UNSPECIFIED;
}

BUILTIN(variable_replaces, "%variable-replaces?", 1, 1, "variable",
        "Whether it was exported by #:replace.") {
  return make_boolean(binding_original(variable_argument(vm, argv, 0))->replaces);
}

// Observers.

void notify_observers(Vm *vm, Environment *module) {
  if (UNLIKELY(module->is_observed))
    call_system(vm, "module-modified", 1, &(Value){environment_to_value(module)});
}

BUILTIN(make_observed, "%make-observed!", 1, 1, "module",
        "Has each change to the module's names call module-modified.") {
  environment_argument(vm, argv, 0)->is_observed = true;
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(notify_observers, "%notify-observers", 1, 1, "module",
                "Calls module-modified, if the module has ever had an observer.") {
  if (!environment_argument(vm, argv, 0)->is_observed)
    return VALUE_UNSPECIFIED;
  return tail_call(vm, system_value(vm, "module-modified"), 1, argv);
}
