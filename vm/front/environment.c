// What names mean in top-level environments: finding, importing and defining them.
#include "vm/front/environment.h"

#include "vm/exec/builtin.h"
#include "vm/front/expand/forms.h"
#include "vm/front/system.h"

enum {
  // So many imports are searched in turn. The names of further ones are copied into one table, so
  // that a look-up does not take longer with each.
  FEW_IMPORTS = 16
};

// Guile's core has these names, though they look like those that Sonde keeps for itself.
static const char *const public_percent_names[] = {
    "%compile-fallback-path",
    "%cond-expand-features",
    "%default-port-conversion-strategy",
    "%default-port-encoding",
    "%fresh-auto-compile",
    "%global-site-dir",
    "%guile-build-info",
    "%host-type",
    "%library-dir",
    "%load-compiled-path",
    "%load-extensions",
    "%load-path",
    "%load-should-auto-compile",
    "%make-void-port",
    "%package-data-dir",
    "%port-property",
    "%read-hash-procedures",
    "%search-load-path",
    "%set-port-property!",
    "%site-dir",
    "%stacks",
    "%start-stack",
};

static bool is_public(Value symbol) {
  if (symbol_name(symbol)[0] != '%')
    return true;
  for (size_t i = 0; i < COUNT_OF(public_percent_names); i++)
    if (strcmp(symbol_name(symbol), public_percent_names[i]) == 0)
      return true;
  return false;
}

static bool is_visible(const Binding *binding, Visibility visibility) {
  switch (visibility) {
  case SEES_IMPORT:
    return binding->kind == BINDING_FORM &&
           (binding->form->id == FORM_IMPORT || binding->form->id == FORM_DEFINE_LIBRARY);
  case SEES_PUBLIC:
    return is_public(binding->name);
  default:
    return visibility == SEES_EVERYTHING;
  }
}

// Of two imports of one name, either of which may be null, the one that counts.
static Binding *prevailing(Binding *earlier, Binding *later) {
  return !later || (earlier && earlier->replaces && !later->replaces) ? earlier : later;
}

// What the symbol means in the first `count` imports; or null.
static Binding *search_imports(const Environment *environment, size_t count, Value symbol) {
  Binding *original = NULL;
  for (size_t i = 0; i < count; i++)
    original = prevailing(original, map_get(&environment->imports.items[i]->bindings, symbol));
  return original;
}

static Binding *search_wholes(Vm *vm, const Environment *environment, Value symbol) {
  Binding *original = NULL;
  for (size_t i = environment->wholes.count; i > 0 && !original; i--) {
    Environment *whole = environment->wholes.items[i - 1];
    if (whole->is_being_searched)
      continue;
    whole->is_being_searched = true;
    original = environment_find(vm, whole, symbol);
    whole->is_being_searched = false;
  }
  return original;
}

// What a program has defined in the core module, every module sees that sees the core.
static Binding *search_core(Vm *vm, const Environment *environment, Value symbol) {
  const Environment *core = environment->visibility == SEES_PUBLIC ? vm->front->core : NULL;
  Binding *binding = core ? map_get(&core->bindings, symbol) : NULL;
  return binding && binding->is_exported ? binding_original(binding) : NULL;
}

// What the symbol means by the environment's imports, and not by its visibility; or null.
static Binding *find_given(Vm *vm, const Environment *environment, Value symbol) {
  size_t count = environment->imports.count;
  Binding *original =
      prevailing(search_imports(environment, count < FEW_IMPORTS ? count : FEW_IMPORTS, symbol),
                 map_get(&environment->later_imports, symbol));
  original = original ? original : search_wholes(vm, environment, symbol);
  return original ? original : search_core(vm, environment, symbol);
}

static Binding *find_import(Vm *vm, const Environment *environment, Value symbol) {
  Binding *original = find_given(vm, environment, symbol);
  if (original)
    return original;
  Binding *system = system_binding(vm, symbol);
  bool seen =
      system && system->kind != BINDING_UNDECLARED && is_visible(system, environment->visibility);
  if (!seen)
    return NULL;
  Binding *guile =
      environment_is_guile(environment) ? map_get(&vm->front->guile_meanings, symbol) : NULL;
  return guile ? guile : system;
}

Binding *environment_binding(Vm *vm, Environment *environment, Value symbol) {
  const bool is_system = environment == vm->front->system;
  Binding *binding =
      is_system ? system_binding(vm, symbol) : map_get(&environment->bindings, symbol);
  if (binding)
    return binding;
  binding = environment_add(vm, environment, symbol);
  if (!is_system)
    binding->original = find_import(vm, environment, symbol);
  binding->kind = binding->original ? BINDING_IMPORTED : BINDING_UNDECLARED;
  return binding;
}

Binding *environment_find(Vm *vm, const Environment *environment, Value symbol) {
  Binding *binding = map_get(&environment->bindings, symbol);
  if (!binding)
    return find_import(vm, environment, symbol);
  return binding->kind == BINDING_UNDECLARED ? NULL : binding_original(binding);
}

static bool is_defined_here(const Binding *binding) {
  return binding->kind == BINDING_MACRO || binding->is_exported ||
         (binding->kind == BINDING_VARIABLE && binding->cell->value != VALUE_UNBOUND);
}

Binding *binding_for_guile(Vm *vm, const Environment *environment, Binding *binding) {
  Binding *meaning = map_get(&vm->front->guile_meanings, binding->name);
  if (!meaning || binding->kind != BINDING_IMPORTED || binding_is_local(binding) ||
      find_given(vm, environment, binding->name))
    return binding;
  if (!binding->twin) {
    binding->twin = binding_create(vm, binding->name);
    binding_import(vm, binding->twin, meaning);
  }
  return binding->twin;
}

void binding_import(Vm *vm, Binding *binding, Binding *original) {
  binding->kind = BINDING_IMPORTED;
  binding->original = original;
  if (binding->cell && original->kind == BINDING_VARIABLE)
    global_follow(vm, binding->cell, binding_cell(vm, original));
  if (binding->twin)
    binding_import(vm, binding->twin, original);
}

void environment_look_again(Vm *vm, const Environment *environment, Binding *binding) {
  Binding *original = find_import(vm, environment, binding->name);
  binding->is_settled = false;
  if (original && original != binding_original(binding) && !is_defined_here(binding))
    binding_import(vm, binding, original);
}

void environment_become_guile(Vm *vm, Environment *environment) {
  if (environment->is_made_guile)
    return;
  environment->is_made_guile = true;
  MAP_FOR_EACH (entry, &vm->front->guile_meanings) {
    Binding *binding = map_get(&environment->bindings, entry->key);
    if (binding)
      environment_look_again(vm, environment, binding);
  }
}

void environment_import(Vm *vm, Environment *environment, Exports *exports) {
  ARRAY_PUSH(environment->imports, exports);
  if (environment->imports.count > FEW_IMPORTS) {
    Map *later = &environment->later_imports;
    MAP_FOR_EACH (entry, &exports->bindings)
      map_set(later, entry->key, prevailing(map_get(later, entry->key), entry->value));
  }
  exports->is_imported |= exports->interface != environment;
  // Only the names that both have are affected, so the smaller table is the one to go through.
  const Map *own = &environment->bindings;
  MAP_FOR_EACH (entry, own->count < exports->bindings.count ? own : &exports->bindings) {
    Binding *binding = map_get(own, entry->key);
    if (binding && map_get(&exports->bindings, entry->key))
      environment_look_again(vm, environment, binding);
  }
}

// Looks up again each name that the environment has met but not defined.
static void rebind_all(Vm *vm, Environment *environment) {
  MAP_FOR_EACH (entry, &environment->bindings)
    environment_look_again(vm, environment, entry->value);
}

void environment_use_whole(Vm *vm, Environment *environment, Environment *used) {
  ARRAY_PUSH(environment->wholes, used);
  rebind_all(vm, environment);
}

void environment_set_visibility(Vm *vm, Environment *environment, Visibility visibility) {
  environment->visibility = visibility;
  rebind_all(vm, environment);
}

void environment_remove(Vm *vm, Environment *environment, Value symbol) {
  if (environment_is_interface(environment))
    map_set(&environment->exports->bindings, symbol, NULL);
  Binding *binding = map_get(&environment->bindings, symbol);
  if (!binding)
    return;
  bool has_importers = binding->is_exported && binding->kind != BINDING_IMPORTED;
  if (binding->cell)
    global_define(vm, binding->cell, VALUE_UNBOUND);
  binding->kind = BINDING_UNDECLARED;
  binding->is_exported = has_importers;
  environment_look_again(vm, environment, binding);
}

Exports *module_exports(Vm *vm, Environment *module) {
  if (!module->exports) {
    module->exports = exports_create(vm);
    heap_store(vm, &module->exports->name, module->name);
  }
  return module->exports;
}

static void rebind_if_imported(Vm *vm, Environment *importer, Value symbol, Binding *original) {
  if (importer->imports.count > FEW_IMPORTS)
    map_set(&importer->later_imports, symbol,
            search_imports(importer, importer->imports.count, symbol));
  Binding *binding = map_get(&importer->bindings, symbol);
  if (binding && find_import(vm, importer, symbol) == original)
    environment_look_again(vm, importer, binding);
}

// A module usually exports before anything imports it, and then no importer has to be looked for.
void exports_add(Vm *vm, Environment *module, Value symbol, Binding *original) {
  map_set(&module_exports(vm, module)->bindings, symbol, original);
  if (module->exports->interface)
    rebind_if_imported(vm, module->exports->interface, symbol, original);
  if (!module->exports->is_imported)
    return;
  for (Environment *importer = vm->front->all_environments; importer; importer = importer->next)
    rebind_if_imported(vm, importer, symbol, original);
}

void exports_add_public(Vm *vm, Exports *exports) {
  system_bind_all(vm);
  MAP_FOR_EACH (entry, &vm->front->system->bindings) {
    Binding *binding = entry->value;
    if (binding->kind != BINDING_UNDECLARED && is_visible(binding, SEES_PUBLIC))
      map_set(&exports->bindings, entry->key, binding);
  }
  map_copy(&exports->bindings, &vm->front->guile_meanings);
}

void environment_set_name(Vm *vm, Environment *environment, Value name) {
  heap_store(vm, &environment->name, name);
}

void environment_for_each_name(Vm *vm, const Environment *environment,
                               void (*visit)(Vm *vm, Value symbol, void *context), void *context) {
  system_bind_all(vm);
  Map names = {0};
  map_copy(&names, &environment->bindings);
  map_copy(&names, &vm->front->system->bindings);
  for (size_t i = 0; i < environment->imports.count; i++)
    map_copy(&names, &environment->imports.items[i]->bindings);
  MAP_FOR_EACH (entry, &names) {
    const Binding *binding = environment_find(vm, environment, entry->key);
    if (binding && (binding->kind != BINDING_VARIABLE || binding->system_only ||
                    binding->cell->value != VALUE_UNBOUND))
      visit(vm, entry->key, context);
  }
  map_free(&names);
}

Global *binding_cell(Vm *vm, Binding *binding) {
  if (binding->system_only)
    return system_cell(vm, binding, NULL);
  if (binding->cell)
    return binding->cell;
  bool follows = binding->kind == BINDING_IMPORTED && binding->original->kind == BINDING_VARIABLE;
  Global *leader = follows ? binding_cell(vm, binding->original) : NULL;
  binding->cell = global_create(vm, binding->name, binding->owner);
  if (leader)
    global_follow(vm, binding->cell, leader);
  return binding->cell;
}

Global *binding_declare(Vm *vm, Binding *binding) {
  Global *cell = binding_cell(vm, binding);
  binding->kind = BINDING_VARIABLE;
  if (binding->twin) {
    global_define(vm, cell, cell->value); // A cell that follows another cannot be followed.
    binding_import(vm, binding->twin, binding);
  }
  return cell;
}

void binding_set_macro(Vm *vm, Binding *binding, Value macro) {
  heap_store(vm, &binding->macro, macro);
  binding->kind = BINDING_MACRO;
}
