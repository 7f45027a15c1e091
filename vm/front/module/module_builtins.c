// Modules as values: each is its environment, which `eval` also takes.
#include "vm/exec/builtin.h"
#include "vm/exec/frame.h"
#include "vm/front/module/library.h"
#include "vm/front/module/module.h"
#include "vm/io/port.h"

BUILTIN(current_module, "current-module", 0, 0, "",
        "The environment of the module that is being loaded, or else the top level.") {
  return environment_to_value(current_module(vm));
}

CONTROL_BUILTIN(resolve_module, "resolve-module", 1, 1, "name",
                "The environment of a module or library, which is loaded if need be.") {
  Expander expander = expander_start(vm, current_module(vm));
  Value name = syntax_from_datum(vm, argv[0], user_position(vm));
  return environment_to_value(module_require(&expander, name));
}

BUILTIN(module_name, "module-name", 1, 1, "module", "The name of a module, or #f.") {
  Value name = environment_argument(vm, argv, 0)->name;
  return name ? name : VALUE_FALSE;
}

static Environment *interface_of(Vm *vm, Environment *module) {
  if (module->interface)
    return module->interface;
  if (!module->exports)
    module->exports = exports_create(vm);
  Environment *interface = environment_create(vm, SEES_NOTHING);
  interface->exports = module->exports;
  module->interface = interface->interface = interface;
  environment_import(vm, interface, module->exports);
  if (module->name)
    environment_set_name(vm, interface, module->name);
  return interface;
}

BUILTIN(module_public_interface, "module-public-interface", 1, 1, "module",
        "An environment that has only what the module exports.") {
  return environment_to_value(interface_of(vm, environment_argument(vm, argv, 0)));
}

CONTROL_BUILTIN(module_use, "module-use!", 2, 2, "module interface",
                "Imports an interface into a module; or, into a public interface, re-exports it.") {
  Environment *module = environment_argument(vm, argv, 0);
  Exports *names = interface_of(vm, environment_argument(vm, argv, 1))->exports;
  if (module->interface != module) {
    environment_import(vm, module, names);
    return VALUE_UNSPECIFIED;
  }
  MAP_FOR_EACH (entry, &names->bindings)
    if (!map_get(&module->exports->bindings, entry->key))
      exports_add(vm, module, entry->key, entry->value);
  return VALUE_UNSPECIFIED;
}

// VALUE_UNBOUND if it has none, or is a macro.
static Value variable_value(Vm *vm, Binding *binding) {
  return binding && binding->kind == BINDING_VARIABLE ? binding_cell(vm, binding)->value
                                                      : VALUE_UNBOUND;
}

CONTROL_BUILTIN(is_defined, "defined?", 1, 2, "symbol [module]",
                "Whether it names a variable with a value, or a macro.") {
  Environment *module = argc > 1 ? environment_argument(vm, argv, 1) : current_module(vm);
  Binding *binding = environment_find(vm, module, symbol_argument(vm, argv, 0));
  return make_boolean(binding && (binding->kind != BINDING_VARIABLE ||
                                  variable_value(vm, binding) != VALUE_UNBOUND));
}

CONTROL_BUILTIN(module_ref, "module-ref", 2, 3, "module symbol [default]",
                "The value of a variable in a module.") {
  Environment *module = environment_argument(vm, argv, 0);
  Value symbol = symbol_argument(vm, argv, 1);
  Value fallback = argc > 2 ? argv[2] : VALUE_UNBOUND;
  Value value = variable_value(vm, environment_find(vm, module, symbol));
  if (value == VALUE_UNBOUND && fallback == VALUE_UNBOUND)
    raise_error(vm, ERROR_UNBOUND, LIST(vm, symbol), "unbound variable:");
  return value == VALUE_UNBOUND ? fallback : value;
}

// Some of Guile's modules take part of their definitions from libguile, by the name of a C function
// there. The built-in library (libguile FUNCTION) has those definitions.
CONTROL_BUILTIN(load_extension, "load-extension", 2, 2, "library function",
                "Gives the current module the definitions that Guile has in C for it.") {
  Environment *module = current_module(vm);
  const char *library = path_argument(vm, argv, 0);
  const char *function = path_argument(vm, argv, 1);
  if (strcmp(library, "libguile-3.0") != 0)
    raise_error(vm, ERROR_GENERAL, LIST(vm, argv[0]),
                "load-extension: Sonde cannot load a C extension, which is linked to libguile:");
  Expander expander = expander_start(vm, module);
  Value name = syntax_from_datum(vm, LIST(vm, intern_c(vm, "libguile"), intern_c(vm, function)),
                                 user_position(vm));
  if (!library_exists(&expander, name))
    raise_error(vm, ERROR_GENERAL, LIST(vm, module->name ? module->name : argv[1]),
                "Sonde lacks the part of libguile that this module needs:");
  MAP_FOR_EACH (entry, &module_require(&expander, name)->exports->bindings) {
    Global *cell = binding_declare(vm, environment_binding(vm, module, entry->key));
    global_define(vm, cell, variable_value(vm, entry->value));
  }
  return VALUE_UNSPECIFIED;
}
