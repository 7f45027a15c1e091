// Modules as values: each is its environment, which `eval` also takes. These are the primitives
// under vm/scheme/guile/reflection.scm.
#include "vm/exec/builtin.h"
#include "vm/exec/frame.h"
#include "vm/front/module/callbacks.h"
#include "vm/front/module/current.h"
#include "vm/front/module/library.h"
#include "vm/front/module/module.h"
#include "vm/front/module/variable.h"
#include "vm/io/port.h"

static Value module_or_false(const Environment *module) {
  return module ? environment_to_value(module) : VALUE_FALSE;
}

// Finding and making modules.

static Value name_argument(Vm *vm, const Value *argv, size_t index) {
  list_argument(vm, argv, index);
  return syntax_from_datum(vm, argv[index], user_position(vm));
}

CONTROL_BUILTIN(load_module, "%load-module", 2, 2, "name required?",
                "Loads a module, unless it is loaded, or is neither there nor required.") {
  Expander expander = expander_start(vm, current_module(vm));
  Value name = name_argument(vm, argv, 0);
  if (library_find(&expander, name) || (argv[1] == VALUE_FALSE && !library_exists(&expander, name)))
    return VALUE_UNSPECIFIED;
  return take_tasks_in(vm, expander.environment, library_load(&expander, name, VALUE_NULL));
}

CONTROL_BUILTIN(reload_module, "%reload-module", 1, 1, "name", "Runs a module's file again.") {
  Expander expander = expander_start(vm, current_module(vm));
  Value name = name_argument(vm, argv, 0);
  library_forget(&expander, name);
  return take_tasks_in(vm, expander.environment, library_load(&expander, name, VALUE_NULL));
}

CONTROL_BUILTIN(find_module, "%find-module", 1, 1, "name", "The module of that name, or #f.") {
  Expander expander = expander_start(vm, current_module(vm));
  return module_or_false(library_inside(&expander, name_argument(vm, argv, 0)));
}

CONTROL_BUILTIN(register_module, "%register-module!", 2, 2, "name module",
                "Makes it the module of that name. It can be imported once it has an interface.") {
  Expander expander = expander_start(vm, current_module(vm));
  library_reserve(&expander, name_argument(vm, argv, 0), environment_argument(vm, argv, 1));
  return argv[1];
}

BUILTIN(module_names, "%module-names", 0, 0, "", "The names of the modules that there are.") {
  return library_names(vm);
}

BUILTIN(make_module, "%make-module", 0, 0, "", "A module that sees no names.") {
  Environment *module = environment_create(vm, SEES_NOTHING);
  module->is_module = true;
  return environment_to_value(module);
}

BUILTIN(is_module, "module?", 1, 1, "object", "Whether it is a module or another environment.") {
  return make_boolean(is_environment(argv[0]));
}

CONTROL_BUILTIN(module_name, "module-name", 1, 1, "module",
                "The name of a module, which gets one if it has none; #f for a mere environment.") {
  return ensure_module_name(vm, environment_argument(vm, argv, 0));
}

BUILTIN(given_name, "%given-name", 1, 1, "module", "The name that a module has so far, or #f.") {
  Value name = environment_argument(vm, argv, 0)->name;
  return name ? name : VALUE_FALSE;
}

BUILTIN(set_module_name, "set-module-name!", 2, 2, "module name", "Gives a module a name.") {
  list_argument(vm, argv, 1);
  environment_set_name(vm, environment_argument(vm, argv, 0), argv[1]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(module_version, "module-version", 1, 1, "module", "The list that is its version, or #f.") {
  Value version = environment_argument(vm, argv, 0)->version;
  return version ? version : VALUE_FALSE;
}

BUILTIN(set_module_version, "set-module-version!", 2, 2, "module version", "Gives it a version.") {
  heap_store(vm, &environment_argument(vm, argv, 0)->version, argv[1]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(module_file, "%module-file", 1, 1, "module", "The path of the file that named it, or #f.") {
  SourceId source = environment_argument(vm, argv, 0)->source;
  return source_is_file(vm, source) ? string_from_c(vm, source_name(vm, source)) : VALUE_FALSE;
}

// Interfaces.

static Environment *interface_of(Vm *vm, Exports *exports) {
  if (exports->interface)
    return exports->interface;
  Environment *interface = exports->interface = environment_create(vm, SEES_NOTHING);
  interface->exports = exports;
  environment_import(vm, interface, exports);
  if (exports->name)
    environment_set_name(vm, interface, exports->name);
  return interface;
}

CONTROL_BUILTIN(module_public_interface, "module-public-interface", 1, 1, "module",
                "A module that has only what this one exports, or #f.") {
  Exports *exports = environment_argument(vm, argv, 0)->exports;
  return module_or_false(exports ? interface_of(vm, exports) : NULL);
}

BUILTIN(is_interface, "%interface?", 1, 1, "module", "Whether it exports all that it has.") {
  return make_boolean(environment_is_interface(environment_argument(vm, argv, 0)));
}

CONTROL_BUILTIN(set_module_public_interface, "set-module-public-interface!", 2, 2,
                "module interface", "Has a module export what the interface has.") {
  Environment *module = environment_argument(vm, argv, 0);
  Environment *interface = environment_argument(vm, argv, 1);
  if (!environment_is_interface(interface)) {
    module_exports(vm, interface)->interface = interface;
    MAP_FOR_EACH (entry, &interface->bindings)
      if (binding_is_local(entry->value))
        exports_add(vm, interface, entry->key, binding_original(entry->value));
    environment_import(vm, interface, interface->exports);
  }
  module->exports = interface->exports;
  return VALUE_UNSPECIFIED;
}

// Using.

static void re_export_if_new(Vm *vm, Environment *interface, Value symbol, Binding *original) {
  if (!map_get(&interface->exports->bindings, symbol))
    exports_add(vm, interface, symbol, original);
}

CONTROL_BUILTIN(module_use, "module-use!", 2, 2, "module interface",
                "Has a module see another's names; or has a public interface export them too.") {
  Environment *module = environment_argument(vm, argv, 0);
  Environment *used = environment_argument(vm, argv, 1);
  if (environment_is_interface(module)) {
    bool is_interface = environment_is_interface(used);
    MAP_FOR_EACH (entry, is_interface ? &used->exports->bindings : &used->bindings)
      if (is_interface || binding_is_local(entry->value))
        re_export_if_new(vm, module, entry->key, binding_original(entry->value));
  } else if (environment_is_interface(used)) {
    environment_import(vm, module, used->exports);
  } else {
    environment_use_whole(vm, module, used);
  }
  notify_observers(vm, module);
  return VALUE_UNSPECIFIED;
}

static void add_use(Vm *vm, ListBuilder *uses, const Environment *used) {
  Value rest = uses->head;
  while (is_pair(rest) && car(rest) != environment_to_value(used))
    rest = cdr(rest);
  if (!is_pair(rest))
    list_add(vm, uses, environment_to_value(used));
}

CONTROL_BUILTIN(module_uses, "module-uses", 1, 1, "module", "The interfaces that it imports.") {
  const Environment *module = environment_argument(vm, argv, 0);
  ListBuilder uses = EMPTY_LIST_BUILDER;
  if (module->visibility == SEES_PUBLIC && module != core_module(vm))
    add_use(vm, &uses, interface_of(vm, core_module(vm)->exports));
  for (size_t i = 0; i < module->imports.count; i++)
    if (module->imports.items[i] != module->exports)
      add_use(vm, &uses, interface_of(vm, module->imports.items[i]));
  for (size_t i = 0; i < module->wholes.count; i++)
    add_use(vm, &uses, module->wholes.items[i]);
  return uses.head;
}

CONTROL_BUILTIN(set_sees_core, "%set-sees-core!", 2, 2, "module sees?",
                "Says whether a module has the core's names without importing them.") {
  environment_set_visibility(vm, environment_argument(vm, argv, 0),
                             argv[1] != VALUE_FALSE ? SEES_PUBLIC : SEES_NOTHING);
  return VALUE_UNSPECIFIED;
}

// Variables.

// A module that is nothing but its exports counts all of them as its own.
static bool is_all_exports(Vm *vm, const Environment *module) {
  return environment_is_interface(module) || module == vm->front->core ||
         library_is_stand_in(vm, module);
}

static Binding *local_binding(Vm *vm, const Environment *module, Value symbol) {
  Binding *binding = map_get(&module->bindings, symbol);
  if (binding && binding_is_local(binding))
    return binding_original(binding);
  return is_all_exports(vm, module) ? map_get(&module->exports->bindings, symbol) : NULL;
}

static Binding *find_binding(Vm *vm, Environment *module, Value symbol) {
  settle_name(vm, module, symbol);
  return environment_find(vm, module, symbol);
}

CONTROL_BUILTIN(module_variable, "module-variable", 2, 2, "module symbol",
                "The variable that the name means in a module, or #f.") {
  Environment *module = environment_argument(vm, argv, 0);
  Binding *binding = find_binding(vm, module, symbol_argument(vm, argv, 1));
  return binding ? binding_variable(vm, binding) : VALUE_FALSE;
}

CONTROL_BUILTIN(module_local_variable, "module-local-variable", 2, 2, "module symbol",
                "The module's own variable of that name, or #f.") {
  Environment *module = environment_argument(vm, argv, 0);
  Value symbol = symbol_argument(vm, argv, 1);
  settle_name(vm, module, symbol);
  Binding *binding = local_binding(vm, module, symbol);
  return binding ? binding_variable(vm, binding) : VALUE_FALSE;
}

BUILTIN(awaits_definition, "%awaits-definition?", 2, 2, "module symbol",
        "Whether the module exports the name, which so far has only the value of an import.") {
  const Binding *binding =
      map_get(&environment_argument(vm, argv, 0)->bindings, symbol_argument(vm, argv, 1));
  return make_boolean(binding && binding->is_exported && binding->kind == BINDING_VARIABLE &&
                      binding->cell->leader);
}

BUILTIN(module_local_names, "%module-local-names", 1, 1, "module", "Those of its own variables.") {
  const Environment *module = environment_argument(vm, argv, 0);
  Value names = VALUE_NULL;
  if (is_all_exports(vm, module)) {
    MAP_FOR_EACH (entry, &module->exports->bindings)
      names = cons(vm, entry->key, names);
  }
  MAP_FOR_EACH (entry, &module->bindings) {
    bool is_listed = is_all_exports(vm, module) && map_get(&module->exports->bindings, entry->key);
    if (binding_is_local(entry->value) && !is_listed)
      names = cons(vm, entry->key, names);
  }
  return names;
}

BUILTIN(export_later_definitions, "%export-later-definitions!", 1, 1, "module",
        "Has a module export whatever it defines from now on.") {
  environment_argument(vm, argv, 0)->exports_all = true;
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(module_ensure_local_variable, "module-ensure-local-variable!", 2, 2,
                "module symbol", "The module's own variable of that name, made if need be.") {
  Environment *module = environment_argument(vm, argv, 0);
  Value symbol = symbol_argument(vm, argv, 1);
  Binding *binding = local_binding(vm, module, symbol);
  if (!binding || (binding->owner == &vm->front->system->owner && module != vm->front->core)) {
    binding = environment_binding(vm, module, symbol);
    binding_define(vm, binding, VALUE_UNBOUND);
    if (environment_is_interface(module))
      exports_add(vm, module, symbol, binding);
  }
  return binding_variable(vm, binding);
}

CONTROL_BUILTIN(module_add, "module-add!", 3, 3, "module symbol variable",
                "Makes the name mean that variable in a module.") {
  Environment *module = environment_argument(vm, argv, 0);
  Value symbol = symbol_argument(vm, argv, 1);
  Binding *original = binding_original(variable_argument(vm, argv, 2));
  Binding *binding = environment_binding(vm, module, symbol);
  if (binding == original)
    return VALUE_UNSPECIFIED;
  if (binding->kind == BINDING_UNDECLARED || binding->kind == BINDING_IMPORTED) {
    binding_import(vm, binding, original);
    binding->is_exported = true;
  } else if (original->kind == BINDING_VARIABLE) { // Importers may have this binding already.
    global_follow(vm, binding_declare(vm, binding), binding_cell(vm, original));
  } else {
    binding_define(vm, binding, binding_value(vm, original));
  }
  if (environment_is_interface(module) || module == vm->front->core)
    exports_add(vm, module, symbol, binding_original(binding));
  notify_observers(vm, module);
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(module_remove, "module-remove!", 2, 2, "module symbol",
                "Takes away the module's own variable of that name.") {
  Environment *module = environment_argument(vm, argv, 0);
  environment_remove(vm, module, symbol_argument(vm, argv, 1));
  notify_observers(vm, module);
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(module_export, "%module-export!", 5, 5, "module inner outer imported? replaces?",
                "Exports a name of the module's own, or one that it imports.") {
  Environment *module = environment_argument(vm, argv, 0);
  Value inner = symbol_argument(vm, argv, 1);
  ExportStyle style = {argv[3] != VALUE_FALSE, argv[4] != VALUE_FALSE};
  if (!module_export_name(vm, module, inner, symbol_argument(vm, argv, 2), style))
    raise_error(vm, ERROR_GENERAL, LIST(vm, inner), "cannot re-export what is not imported:");
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(is_defined, "defined?", 1, 2, "symbol [module]",
                "Whether it names a variable with a value, or a macro.") {
  Environment *module = argc > 1 ? environment_argument(vm, argv, 1) : interaction_environment(vm);
  Binding *binding = find_binding(vm, module, symbol_argument(vm, argv, 0));
  return make_boolean(binding_value(vm, binding) != VALUE_UNBOUND);
}

CONTROL_BUILTIN(module_ref, "module-ref", 2, 3, "module symbol [default]",
                "The value of a variable in a module.") {
  Environment *module = environment_argument(vm, argv, 0);
  Value symbol = symbol_argument(vm, argv, 1);
  Value fallback = argc > 2 ? argv[2] : VALUE_UNBOUND;
  Value value = binding_value(vm, find_binding(vm, module, symbol));
  if (value == VALUE_UNBOUND && fallback == VALUE_UNBOUND)
    raise_error(vm, ERROR_UNBOUND, LIST(vm, symbol), "unbound variable:");
  return value == VALUE_UNBOUND ? fallback : value;
}

// Extensions.

// Some of Guile's modules take part of their definitions from libguile, by the name of a C function
// there. The built-in library (libguile FUNCTION) has those definitions.
CONTROL_BUILTIN(load_extension, "load-extension", 2, 2, "library function",
                "Gives the current module the definitions that Guile has in C for it.") {
  Environment *module = current_module(vm);
  const char *library = path_argument(vm, argv, 0);
  const char *function = path_argument(vm, argv, 1);
  if (strcmp(library, "libguile-3.0") != 0)
    raise_error(vm, ERROR_GENERAL, LIST(vm, argv[0]),
                "Sonde cannot load a C extension, which is linked to libguile:");
  Expander expander = expander_start(vm, module);
  Value name = syntax_from_datum(vm, LIST(vm, intern_c(vm, "libguile"), intern_c(vm, function)),
                                 user_position(vm));
  if (!library_exists(&expander, name))
    raise_error(vm, ERROR_GENERAL, LIST(vm, module->name ? module->name : argv[1]),
                "Sonde lacks the part of libguile that this module needs:");
  MAP_FOR_EACH (entry, &module_require(&expander, name)->exports->bindings)
    binding_define(vm, environment_binding(vm, module, entry->key),
                   binding_value(vm, entry->value));
  return VALUE_UNSPECIFIED;
}
