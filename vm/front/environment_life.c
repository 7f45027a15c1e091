// Making, tracing and freeing environments, exports and bindings.
#include "vm/exec/builtin.h"
#include "vm/front/environment.h"
#include "vm/front/module/library.h"

// Bindings.

// `module` is as Code.module.
static void trace_binding(Collection *collection, Binding *binding, Value module) {
  trace_slot(collection, &binding->name);
  if (binding->kind == BINDING_IMPORTED)
    trace_owner(collection, binding->original->owner);
  if (binding->twin)
    trace_owner(collection, binding->twin->owner);
  Global *cell = binding->cell;
  bool is_named =
      collection_is_survey(collection) && is_symbol(binding->name) && !(cell && cell->leader);
  if (is_named)
    name_holder(collection, (Holder){HOLDER_VARIABLE, symbol_name(binding->name), module,
                                     .position = cell ? cell->position : NO_POSITION});
  trace_slot(collection, &binding->macro);
  trace_slot(collection, &binding->variable);
  if (cell)
    global_trace(collection, cell);
  if (is_named)
    name_holder(collection, (Holder){.kind = HOLDER_NONE});
}

typedef struct LoneBinding {
  Owner owner;
  Binding binding;
} LoneBinding;

static void trace_lone_binding(Collection *collection, void *data) {
  LoneBinding *lone = data;
  trace_owner(collection, &lone->owner);
  trace_binding(collection, &lone->binding, 0);
}

static void free_lone_binding(Vm *vm, void *data) {
  LoneBinding *lone = data;
  if (lone->binding.cell)
    global_free(vm, lone->binding.cell);
  fixed_free(vm, lone, sizeof *lone);
}

Binding *binding_create(Vm *vm, Value name) {
  static const ResourceClass class = {"binding", free_lone_binding, .trace = trace_lone_binding};
  LoneBinding *lone = owner_create(vm, &class, sizeof *lone);
  lone->binding = (Binding){.name = name, .owner = &lone->owner};
  return &lone->binding;
}

Binding *environment_add(Vm *vm, Environment *environment, Value symbol) {
  ASSERT(!map_get(&environment->bindings, symbol));
  Binding *binding = fixed_allocate(vm, sizeof *binding);
  *binding = (Binding){.name = symbol, .owner = &environment->owner};
  map_set(&environment->bindings, symbol, binding);
  return binding;
}

// Exports.

// For a table from symbols to the bindings of other owners.
static void trace_originals(Collection *collection, const Map *originals) {
  MAP_FOR_EACH (entry, originals) {
    trace_slot(collection, &entry->key);
    trace_owner(collection, ((Binding *)entry->value)->owner);
  }
}

void exports_trace(Collection *collection, Exports *exports) {
  trace_owner(collection, exports ? &exports->owner : NULL);
}

static void trace_inside_exports(Collection *collection, void *data) {
  Exports *exports = data;
  exports_trace(collection, exports);
  trace_slot(collection, &exports->name);
  environment_trace(collection, exports->interface);
  trace_originals(collection, &exports->bindings);
}

static void free_exports(Vm *vm, void *data) {
  Exports *exports = data;
  map_free(&exports->bindings);
  fixed_free(vm, exports, sizeof *exports);
}

Exports *exports_create(Vm *vm) {
  static const ResourceClass class = {"exports", free_exports, .trace = trace_inside_exports};
  const size_t usual_table_bytes = 4096;
  heap_note_external(vm, usual_table_bytes);
  return owner_create(vm, &class, sizeof(Exports));
}

// Environments.

void environment_trace(Collection *collection, Environment *environment) {
  trace_owner(collection, environment ? &environment->owner : NULL);
}

static void trace_inside_environment(Collection *collection, void *data) {
  Environment *environment = data;
  environment_trace(collection, environment);
  trace_slot(collection, &environment->name);
  trace_slot(collection, &environment->version);
  exports_trace(collection, environment->exports);
  for (size_t i = 0; i < environment->imports.count; i++)
    exports_trace(collection, environment->imports.items[i]);
  for (size_t i = 0; i < environment->wholes.count; i++)
    environment_trace(collection, environment->wholes.items[i]);
  MAP_FOR_EACH (entry, &environment->bindings)
    trace_binding(collection, entry->value, environment->written_name);
  trace_originals(collection, &environment->later_imports);
}

static void free_environment(Vm *vm, void *data) {
  Environment *environment = data;
  MAP_FOR_EACH (entry, &environment->bindings) {
    Binding *binding = entry->value;
    if (binding->cell)
      global_free(vm, binding->cell);
    fixed_free(vm, binding, sizeof *binding);
  }
  library_release(vm, environment);
  *environment->link = environment->next;
  if (environment->next)
    environment->next->link = environment->link;
  map_free(&environment->bindings);
  free(environment->imports.items);
  free(environment->wholes.items);
  map_free(&environment->later_imports);
  fixed_free(vm, environment, sizeof *environment);
}

static Value name_of(const void *environment) {
  return ((const Environment *)environment)->name;
}

static const ResourceClass environment_class = {"environment", free_environment,
                                                trace_inside_environment, name_of};

Environment *environment_create(Vm *vm, Visibility visibility) {
  Environment *environment = owner_create(vm, &environment_class, sizeof *environment);
  environment->visibility = visibility;
  environment->link = &vm->front->all_environments;
  environment->next = *environment->link;
  if (environment->next)
    environment->next->link = &environment->next;
  return *environment->link = environment;
}

void code_set_environment(Code *code, Environment *environment) {
  code->environment = environment;
  code_keep(code, &environment->owner);
}

bool is_environment(Value value) {
  return is_resource_of(value, &environment_class);
}

Environment *environment_argument(Vm *vm, const Value *argv, size_t index) {
  return as_resource(checked_argument(vm, argv, index, is_environment, "an environment"))->data;
}
