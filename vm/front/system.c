// Binding the system's names, and loading their definitions on demand.
//
// An error or Ctrl-C may end a load at any point. So nothing counts as loaded until all that it
// needs is, and the next load takes up whatever is left.
#include "vm/front/system.h"

#include "vm/exec/builtin.h"
#include "vm/exec/run.h"
#include "vm/front/dialect.h"
#include "vm/front/expand/body.h"
#include "vm/front/front.h"
#include "vm/front/read/reader.h"
#include "vm/front/system_index.h"
#include "vm/object/fixed.h"

enum {
  EXPECTED_NAMES = 256,
  RECENT_NAMES = 61,
};

typedef struct SystemDefinition {
  const IndexEntry *entry;
  uint64_t load; // The serial of the last load that took it up.
  bool loaded;
} SystemDefinition;

// A variable that C code has asked for.
typedef struct RecentValue {
  const char *name;
  const Global *cell;
} RecentValue;

struct System {
  SystemIndex index;
  uint64_t loads;
  RecentValue recent[RECENT_NAMES]; // By the address of the name.
};

// A variable that is not a procedure, and the thunk that computes it.
typedef struct Initializer {
  Global *cell;
  Value thunk;
} Initializer;

struct SystemLoad {
  uint64_t serial;
  ARRAY(SystemDefinition *) definitions;
  ARRAY(Initializer) initializers; // Each after those that it uses.
};

// Binding.

static Value symbol_of(Vm *vm, const IndexEntry *entry) {
  return pin_symbol(intern(vm, entry->name, entry->length));
}

Binding *system_binding(Vm *vm, Value symbol) {
  Binding *binding = map_get(&vm->front->system->bindings, symbol);
  if (binding || !is_symbol(symbol) || as_symbol(symbol)->is_uninterned)
    return binding;
  const IndexEntry *entry =
      index_find(&vm->front->loader->index, symbol_name(symbol), object_length(symbol));
  if (!entry || entry->kind == INDEXED_LIBRARY)
    return NULL;
  SystemDefinition *definition = fixed_allocate(vm, sizeof *definition);
  *definition = (SystemDefinition){.entry = entry};
  binding = environment_add(vm, vm->front->system, pin_symbol(symbol));
  binding->kind = entry->kind == INDEXED_MACRO ? BINDING_MACRO : BINDING_VARIABLE;
  binding->system_only = definition;
  return binding;
}

void system_bind_all(Vm *vm) {
  const SystemIndex *index = &vm->front->loader->index;
  for (size_t i = 0; i < index->entries.count; i++)
    system_binding(vm, symbol_of(vm, &index->entries.items[i]));
}

static bool is_guile_meaning(const IndexEntry *entry) {
  const size_t length = strlen(GUILE_PREFIX);
  return entry->length > length && memcmp(entry->name, GUILE_PREFIX, length) == 0;
}

void system_create(Vm *vm) {
  vm->front->loader = must_allocate(sizeof(struct System));
  SystemIndex *index = &vm->front->loader->index;
  index_fill(vm, index);
  vm->front->system = environment_create(vm, SEES_EVERYTHING);
  map_reserve(&vm->front->system->bindings, EXPECTED_NAMES);
  for (size_t i = 0; i < FORM_COUNT; i++) {
    Binding *binding =
        environment_binding(vm, vm->front->system, intern_c(vm, special_forms[i].name));
    ASSERT(binding->kind == BINDING_UNDECLARED);
    binding->kind = BINDING_FORM;
    binding->form = &special_forms[i];
  }
  for (size_t i = 0; i < index->entries.count; i++) {
    if (!is_guile_meaning(&index->entries.items[i]))
      continue;
    Value name = symbol_of(vm, &index->entries.items[i]);
    map_set(&vm->front->guile_meanings, public_name(vm, name), system_binding(vm, name));
  }
}

void system_destroy(Vm *vm) {
  index_free(&vm->front->loader->index);
  free(vm->front->loader);
}

// Loading.

static Value read_definition(Vm *vm, const IndexEntry *entry) {
  Cursor cursor = index_cursor(&vm->front->loader->index, entry);
  return read_syntax(vm, &cursor);
}

static void load_scheme_variable(Vm *vm, Binding *binding, SystemLoad *load) {
  SystemDefinition *definition = binding->system_only;
  definition->load = load->serial;
  SCRATCH_PUSH(vm, load->definitions, definition);
  Expander expander = expander_start(vm, vm->front->system);
  expander.load = load;
  Ast *value = expand_defined_value(&expander, read_definition(vm, definition->entry));
  if (binding->cell->value != VALUE_UNBOUND)
    return;
  if (value->kind == AST_LAMBDA && value->lambda.name == binding->name)
    value->lambda.name = public_name(vm, binding->name);
  if (value->kind == AST_LAMBDA)
    global_define(vm, binding->cell, compile_procedure(vm, value));
  else if (value->kind == AST_CONSTANT)
    global_define(vm, binding->cell, value->constant);
  else if (value->kind == AST_GLOBAL && value->global.cell->value != VALUE_UNBOUND)
    global_define(vm, binding->cell, value->global.cell->value);
  else
    SCRATCH_PUSH(vm, load->initializers, (Initializer){binding->cell, compile_toplevel(vm, value)});
}

static void finish_load(Vm *vm, const SystemLoad *load) {
  for (size_t i = 0; i < load->initializers.count; i++) {
    const Initializer *initializer = &load->initializers.items[i];
    heap_pause(vm);
    Outcome outcome = vm_call(vm, initializer->thunk, 0, NULL);
    heap_resume(vm);
    global_define(vm, initializer->cell, vm_propagate(vm, outcome));
  }
  for (size_t i = 0; i < load->definitions.count; i++)
    load->definitions.items[i]->loaded = true;
}

static Value value_in_c(Vm *vm, const IndexEntry *entry) {
  return entry->kind == INDEXED_PROCEDURE ? builtin_procedure(vm, entry->place)
                                          : make_fixnum(constant_at(entry->place)->value);
}

Global *system_cell(Vm *vm, Binding *binding, SystemLoad *load) {
  SystemDefinition *definition = binding->system_only;
  if (!binding->cell)
    binding->cell = global_create(vm, binding->name, binding->owner);
  if (definition->loaded || (load && definition->load == load->serial))
    return binding->cell;
  if (definition->entry->kind < INDEXED_VARIABLE) {
    global_define(vm, binding->cell, value_in_c(vm, definition->entry));
    definition->loaded = true;
  } else if (load) {
    load_scheme_variable(vm, binding, load);
  } else {
    SystemLoad new_load = {.serial = ++vm->front->loader->loads};
    load_scheme_variable(vm, binding, &new_load);
    finish_load(vm, &new_load);
  }
  return binding->cell;
}

CONTROL_BUILTIN(compile_builtin, "%compile-built-in", 2, 2, "name form",
                "The procedure for a `lambda` that Sonde has written while the program runs.") {
  Value name = symbol_argument(vm, argv, 0);
  Expander expander = expander_start(vm, vm->front->system);
  Position in_no_source = make_position(0, 1, 1);
  Ast *tree = expand(&expander, syntax_from_datum(vm, argv[1], in_no_source));
  if (tree->kind != AST_LAMBDA)
    raise_wrong_type(vm, 1, argv[1], "a lambda expression");
  tree->lambda.name = name;
  return compile_procedure(vm, tree);
}

Value load_system_value(Vm *vm, const char *name) {
  RecentValue *recent = &vm->front->loader->recent[(uintptr_t)name % RECENT_NAMES];
  if (recent->name != name) {
    Binding *binding = system_binding(vm, intern_c(vm, name));
    if (!binding || binding->kind != BINDING_VARIABLE)
      fatal("%s is not a built-in variable", name);
    *recent = (RecentValue){name, system_cell(vm, binding, NULL)};
  }
  ASSERT(strcmp(symbol_name(recent->cell->name), name) == 0);
  return recent->cell->value;
}

bool system_has_loaded(Vm *vm, const char *name) {
  const Binding *binding = system_binding(vm, intern_c(vm, name));
  return binding->system_only->loaded;
}

Value binding_macro(Vm *vm, Binding *binding) {
  if (!binding->macro) {
    Expander expander = expander_start(vm, vm->front->system);
    define_syntax(&expander, read_definition(vm, binding->system_only->entry));
  }
  return binding->macro;
}

Value system_library(Vm *vm, const char *name) {
  const IndexEntry *entry = index_find(&vm->front->loader->index, name, strlen(name));
  return entry && entry->kind == INDEXED_LIBRARY ? read_definition(vm, entry) : VALUE_FALSE;
}

void system_for_each_library(Vm *vm, void (*visit)(const char *name, void *context),
                             void *context) {
  const SystemIndex *index = &vm->front->loader->index;
  for (size_t i = 0; i < index->entries.count; i++)
    if (index->entries.items[i].kind == INDEXED_LIBRARY)
      visit(symbol_name(symbol_of(vm, &index->entries.items[i])), context);
}
