// Indexing the system's names, and loading their definitions on demand.
//
// An error or Ctrl-C may end a load at any point. So nothing counts as loaded until all that it
// needs is, and the next load takes up whatever is left.
#include "vm/front/system.h"

#include "vm/exec/builtin.h"
#include "vm/exec/run.h"
#include "vm/front/dialect.h"
#include "vm/front/embedded.h"
#include "vm/front/expand/body.h"
#include "vm/front/front.h"
#include "vm/front/read/reader.h"
#include "vm/object/fixed.h"

enum {
  EXPECTED_NAMES = 4096,
  RECENT_NAMES = 61,
};

typedef struct SystemDefinition {
  Cursor cursor;  // Its source is 0 for a built-in in C,
  size_t builtin; // which has this index. The constants come after the procedures.
  uint64_t load;  // The serial of the last load that took it up.
  bool loaded;
} SystemDefinition;

typedef struct BuiltinLibrary {
  Value name; // As it is written, made a symbol.
  Cursor cursor;
} BuiltinLibrary;

struct System {
  ARRAY(BuiltinLibrary) libraries;
  uint64_t loads;
  Binding *recent[RECENT_NAMES]; // By the address of the name that C code last asked for them by.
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

// The index.

static Binding *add_binding(Vm *vm, Value name, BindingKind kind) {
  Binding *binding = environment_binding(vm, vm->front->system, name);
  if (binding->kind != BINDING_UNDECLARED)
    fatal("%s is built in twice", symbol_name(name));
  binding->kind = kind;
  if (strncmp(symbol_name(name), GUILE_PREFIX, strlen(GUILE_PREFIX)) == 0)
    map_set(&vm->front->guile_meanings, pin_symbol(public_name(vm, name)), binding);
  return binding;
}

static void add_definition(Vm *vm, Value name, BindingKind kind, SystemDefinition definition) {
  SystemDefinition *kept = fixed_allocate(vm, sizeof definition);
  *kept = definition;
  add_binding(vm, name, kind)->system_only = kept;
}

// What follows `prefix` in `text`, or null if that does not start so.
static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static Value name_at(Vm *vm, const char *text) {
  text += *text == '(';
  return pin_symbol(intern(vm, text, strcspn(text, " )\n")));
}

static void index_form(Vm *vm, const char *text, Cursor cursor) {
  const char *variable = after(text, "(define ");
  const char *macro = after(text, "(define-syntax ");
  const char *library = after(text, "(define-library ");
  if (variable || macro)
    add_definition(vm, name_at(vm, variable ? variable : macro),
                   variable ? BINDING_VARIABLE : BINDING_MACRO,
                   (SystemDefinition){.cursor = cursor});
  else if (library)
    ARRAY_PUSH(
        vm->front->loader->libraries,
        (BuiltinLibrary){pin_symbol(intern(vm, library, strcspn(library, ")") + 1)), cursor});
  else
    fatal("%s: expected define, define-syntax or define-library",
          position_text(vm, cursor_position(&cursor)));
}

static void index_file(Vm *vm, const char *path, const char *text, size_t length) {
  Cursor cursor = source_start(source_from_builtin(vm, path, text, length));
  for (; cursor.offset < length; cursor.line++) {
    const char *line = text + cursor.offset;
    if (*line == '(')
      index_form(vm, line, cursor);
    cursor.offset = (size_t)(strchrnul(line, '\n') + 1 - text);
  }
}

void system_create(Vm *vm) {
  vm->front->loader = must_allocate(sizeof(struct System));
  vm->front->system = environment_create(vm, SEES_EVERYTHING);
  map_reserve(&vm->front->system->bindings, EXPECTED_NAMES);
  for (size_t i = 0; i < FORM_COUNT; i++)
    add_binding(vm, intern_c(vm, special_forms[i].name), BINDING_FORM)->form = &special_forms[i];
  for (size_t i = 0; i < builtin_count(); i++)
    add_definition(vm, intern_c(vm, builtin_at(i)->name), BINDING_VARIABLE,
                   (SystemDefinition){.builtin = i});
  for (size_t i = 0; i < constant_count(); i++)
    add_definition(vm, intern_c(vm, constant_at(i)->name), BINDING_VARIABLE,
                   (SystemDefinition){.builtin = builtin_count() + i});
  for (const char *path = __start_sonde_scheme; (uintptr_t)path < (uintptr_t)__stop_sonde_scheme;) {
    const char *text = path + strlen(path) + 1;
    size_t length = strlen(text);
    index_file(vm, path, text, length);
    path = text + length + 1;
  }
}

void system_destroy(Vm *vm) {
  free(vm->front->loader->libraries.items);
  free(vm->front->loader);
}

// Loading.

static Value read_at(Vm *vm, Cursor cursor) {
  return read_syntax(vm, &cursor);
}

static void load_scheme_variable(Vm *vm, Binding *binding, SystemLoad *load) {
  SystemDefinition *definition = binding->system_only;
  definition->load = load->serial;
  SCRATCH_PUSH(vm, load->definitions, definition);
  Expander expander = expander_start(vm, vm->front->system);
  expander.load = load;
  Ast *value = expand_defined_value(&expander, read_at(vm, definition->cursor));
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

static Value value_in_c(Vm *vm, size_t index) {
  return index < builtin_count() ? builtin_procedure(vm, index)
                                 : make_fixnum(constant_at(index - builtin_count())->value);
}

Global *system_cell(Vm *vm, Binding *binding, SystemLoad *load) {
  SystemDefinition *definition = binding->system_only;
  if (!binding->cell)
    binding->cell = global_create(vm, binding->name, binding->owner);
  if (definition->loaded || (load && definition->load == load->serial))
    return binding->cell;
  if (!definition->cursor.source) {
    global_define(vm, binding->cell, value_in_c(vm, definition->builtin));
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

Value load_system_value(Vm *vm, const char *name) {
  Binding **recent = &vm->front->loader->recent[(uintptr_t)name % RECENT_NAMES];
  if (!*recent || strcmp(symbol_name((*recent)->name), name) != 0)
    *recent = map_get(&vm->front->system->bindings, intern_c(vm, name));
  if (!*recent || (*recent)->kind != BINDING_VARIABLE)
    fatal("%s is not a built-in variable", name);
  return system_cell(vm, *recent, NULL)->value;
}

bool system_has_loaded(Vm *vm, const char *name) {
  const Binding *binding = map_get(&vm->front->system->bindings, intern_c(vm, name));
  return binding->system_only->loaded;
}

Value binding_macro(Vm *vm, Binding *binding) {
  if (!binding->macro) {
    Expander expander = expander_start(vm, vm->front->system);
    define_syntax(&expander, read_at(vm, binding->system_only->cursor));
  }
  return binding->macro;
}

Value system_library(Vm *vm, const char *name) {
  const struct System *system = vm->front->loader;
  for (size_t i = 0; i < system->libraries.count; i++)
    if (strcmp(symbol_name(system->libraries.items[i].name), name) == 0)
      return read_at(vm, system->libraries.items[i].cursor);
  return VALUE_FALSE;
}

void system_for_each_library(Vm *vm, void (*visit)(const char *name, void *context),
                             void *context) {
  const struct System *system = vm->front->loader;
  for (size_t i = 0; i < system->libraries.count; i++)
    visit(symbol_name(system->libraries.items[i].name), context);
}
