// The parameter's value is #f, an environment, or a box of one that was chosen.
#include "vm/front/module/current.h"

#include "vm/exec/builtin.h"
#include "vm/exec/thread/thread.h"
#include "vm/front/module/tasks.h"

Value save_current_module(Vm *vm) {
  return parameter_value(vm, vm->front->module_parameter);
}

void restore_current_module(Vm *vm, Value saved) {
  set_parameter(vm, vm->front->module_parameter, saved);
}

Environment *chosen_module(Vm *vm) {
  Value state = save_current_module(vm);
  return is_box(state) ? as_resource(as_box(state)->value)->data : NULL;
}

Environment *current_module(Vm *vm) {
  Value state = save_current_module(vm);
  if (state == VALUE_FALSE)
    return vm->front->toplevel;
  return is_box(state) ? chosen_module(vm) : as_resource(state)->data;
}

Environment *interaction_environment(Vm *vm) {
  Environment *current = current_module(vm);
  return current->is_module ? current : vm->front->toplevel;
}

void note_current_module(Vm *vm, Environment *module) {
  restore_current_module(vm, environment_to_value(module));
}

void choose_current_module(Vm *vm, Environment *module) {
  restore_current_module(vm, make_box(vm, environment_to_value(module)));
}

static bool binds_module(const Vm *vm, Value bindings) {
  return is_pair(bindings) && car(car(bindings)) == vm->front->module_parameter;
}

// A binding that is the newest already will serve, so `eval` in a loop makes a tail call.
Value take_tasks_in(Vm *vm, Environment *module, Value tasks) {
  if (binds_module(vm, vm->dynamic.parameters) && module == current_module(vm))
    return tail_call(vm, compile_tasks(vm, tasks), 0, NULL);
  Value arguments[] = {environment_to_value(module), tasks};
  return tail_call(vm, system_value(vm, "%take-tasks-in"), COUNT_OF(arguments), arguments);
}

BUILTIN(module_parameter, "%module-parameter", 0, 0, "", "The current module's parameter.") {
  return vm->front->module_parameter;
}

BUILTIN(current_module, "current-module", 0, 0, "",
        "The module that is being loaded or evaluated in, or else the top level.") {
  return environment_to_value(current_module(vm));
}

BUILTIN(set_current_module, "set-current-module", 1, 1, "module",
        "Has the forms that follow go into the module, and returns the one that was current.") {
  Environment *module = environment_argument(vm, argv, 0);
  Environment *old = current_module(vm);
  Value bindings = vm->dynamic.parameters;
  while (is_pair(bindings) && !binds_module(vm, bindings))
    bindings = cdr(bindings);
  if (!is_pair(bindings) && old == vm->front->toplevel && current_thread_id(vm) == MAIN_THREAD)
    vm->front->toplevel = module;
  choose_current_module(vm, module);
  return environment_to_value(old);
}

BUILTIN(interaction_environment, "interaction-environment", 0, 0, "",
        "The environment of the REPL, or of the running program.") {
  return environment_to_value(interaction_environment(vm));
}
