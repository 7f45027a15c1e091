// Top-level environments: the REPL's, a program's, a library's, and the system's own.
//
// An environment makes a binding for a name when it first meets it, so an import costs nothing for
// the names that go unused. An imported variable gets a cell of its own that follows the original;
// a definition replaces it there and nowhere else.
//
// Environments, exports and the bindings that are in no environment are Owners. A major collection
// frees each once no value, code, macro or importer refers to it.
#pragma once

#include "vm/base/map.h"
#include "vm/base/memory.h"
#include "vm/exec/code.h"
#include "vm/exec/global.h"
#include "vm/exec/source/source.h"

typedef enum BindingKind {
  BINDING_UNDECLARED, // Mentioned, but not yet defined or imported.
  BINDING_IMPORTED,
  BINDING_VARIABLE,
  BINDING_MACRO,
  BINDING_FORM,
} BindingKind;

typedef struct Binding {
  BindingKind kind;
  bool is_exported; // By a module, which means to define it: no import replaces it.
  bool replaces;    // It was exported by #:replace, so a later import of its name does not hide it.
  bool is_settled;  // Binders and handlers have had their say about this import; see callbacks.h.
  Value name;
  Position defined_at; // Of the name in its latest definition; or NO_POSITION.
  Owner *owner;
  Global *cell; // Made when first needed.
  union {
    struct Binding *original; // BINDING_IMPORTED. It is never itself imported.
    const struct SpecialForm *form;
  };
  struct Binding *twin;                 // Or null; see binding_for_guile().
  Value macro;                          // Or zero; see rules.h.
  Value variable;                       // Or zero; see variable.h.
  struct SystemDefinition *system_only; // Where a system binding comes from; see system.h.
} Binding;

// The names that a library exports, or that an import set makes of them: symbols to originals.
typedef struct Exports {
  Owner owner;
  Map bindings;
  Value name;                    // Of the library or the module. Otherwise zero.
  struct Environment *interface; // What sees only these, once it is wanted.
  bool is_imported;              // By an environment other than their own module's interface.
} Exports;

// Which system bindings an environment sees without importing them.
typedef enum Visibility {
  SEES_NOTHING,    // A library.
  SEES_IMPORT,     // A program: `import` and `define-library`.
  SEES_PUBLIC,     // The REPL: all but the names that start with %.
  SEES_EVERYTHING, // Sonde's own code.
} Visibility;

typedef struct Environment {
  Owner owner; // Its resource is what stands for it in Scheme.
  Map bindings;
  ARRAY(Exports *) imports;           // Later ones hide earlier ones.
  Map later_imports;                  // The names of all but the first few imports, merged.
  ARRAY(struct Environment *) wholes; // Modules of which it sees all, after its imports.
  bool is_being_searched;             // As a whole, by another. Two may use each other.
  Visibility visibility;
  SourceId source;       // Where it was named, or zero.
  SourceId library_root; // In a library's file: the program that led to it. Otherwise zero.
  bool is_module;        // It was made by `define-module`.
  bool is_made_guile;    // It is no module, but has their meanings; see environment_is_guile().
  bool imports_r6rs;     // It has imported the base library of R6RS.
  bool exports_all;      // Whatever is defined at its top level is exported.
  bool is_lazy;          // It has a binder, or handlers of duplicate imports; see callbacks.h.
  bool is_observed;      // It has had an observer.
  Value name;            // Of a library or a module: a list. Otherwise zero.
  Value written_name;    // The same as one pinned symbol, which is set before its body is expanded.
  Value made_up_key;     // That symbol, if the name was made up; see ensure_module_name(). Or zero.
  Value version;         // What it was defined with, or zero.
  Exports *exports;      // Null until there are any.
  struct Environment *next;  // In the list of all,
  struct Environment **link; // where this points to it.
} Environment;

struct Front {
  Environment *system;
  Environment *toplevel;
  Environment *core;       // The module (guile), or null until it is wanted.
  Value module_parameter;  // A root; see current.h.
  Value loading_parameter; // Two more; see loading.h.
  Value reader_parameter;
  Value source_properties; // A root: a weak table, or #f until it is wanted.
  Value suspensions;       // A root: the current module of each; see front_suspend().
  SourceId program;        // The file that is run as the program, or 0.
  ARRAY(SourceId) sequels;
  struct Transformation
      *transformation; // The call of a macro's procedure that is running, or null.
  Value renamings;     // A root: the list of those that it has made, or that were made outside any.
  Value origins;       // A root: as Transformation.origins, for the lists made outside any.
  Map provided_features; // By `cond-expand-provide`.
  Map guile_meanings;    // From names to the system bindings that Guile's dialect has for them.
  bool has_read_nil;
  bool has_lazy_modules;
  struct System *loader;
  struct Libraries *libraries;
  struct SearchPath *search_path;
  SourceId eval_source; // The place of code that is given to `eval` from no user's code.

  Environment *all_environments;
  Value resource; // A root, which traces the environments that are always in reach.
};

Environment *environment_create(Vm *vm, Visibility visibility);
Exports *exports_create(Vm *vm);
Binding *binding_create(Vm *vm, Value name); // Undeclared, and in no environment.

// A new, undeclared binding of the environment's own.
Binding *environment_add(Vm *vm, Environment *environment, Value symbol);

// Makes it the environment of a top-level form's code.
void code_set_environment(Code *code, Environment *environment);

// These two keep what they are given alive, unless it is null.
void environment_trace(Collection *collection, Environment *environment);
void exports_trace(Collection *collection, Exports *exports);

static inline bool environment_is_builtin(const Environment *environment) {
  return environment->visibility == SEES_EVERYTHING;
}

static inline bool environment_is_interface(const Environment *environment) {
  return environment->exports && environment->exports->interface == environment;
}

// Whether the names that it has without importing them have Guile's meanings; see dialect.h.
static inline bool environment_is_guile(const Environment *environment) {
  return environment->is_module || environment->is_made_guile;
}

// Makes that so, also for the code that it has already.
void environment_become_guile(Vm *vm, Environment *environment);

// What Guile's code means by a binding of a plain environment. If the binding is the core's and
// Guile means something else by its name, that is a twin, until the environment defines or imports
// it.
Binding *binding_for_guile(Vm *vm, const Environment *environment, Binding *binding);

// The environment's binding for a symbol, made if it is new.
Binding *environment_binding(Vm *vm, Environment *environment, Value symbol);

// What the symbol means there, or null; this makes no binding.
Binding *environment_find(Vm *vm, const Environment *environment, Value symbol);

// Looks in the imports again for a name that the environment has met. A definition stays.
void environment_look_again(Vm *vm, const Environment *environment, Binding *binding);

// The environment's own definitions stay.
void environment_import(Vm *vm, Environment *environment, Exports *exports);

// The same for all that `used` sees, exported or not, and whenever it was defined.
void environment_use_whole(Vm *vm, Environment *environment, Environment *used);

void environment_set_visibility(Vm *vm, Environment *environment, Visibility visibility);

// Takes away the environment's own definition, which may uncover an import.
void environment_remove(Vm *vm, Environment *environment, Value symbol);

// Its exports, which are made if it has none.
Exports *module_exports(Vm *vm, Environment *module);

// Adds a name to the module's exports, also for those that have imported them all already.
void exports_add(Vm *vm, Environment *module, Value symbol, Binding *original);

// Exports every system binding that a module sees.
void exports_add_public(Vm *vm, Exports *exports);

void environment_set_name(Vm *vm, Environment *environment, Value name);

void environment_for_each_name(Vm *vm, const Environment *environment,
                               void (*visit)(Vm *vm, Value symbol, void *context), void *context);

static inline Binding *binding_original(Binding *binding) {
  return binding->kind == BINDING_IMPORTED ? binding->original : binding;
}

// Whether its environment defined it, or was given it by `module-add!`.
static inline bool binding_is_local(const Binding *binding) {
  return binding->kind == BINDING_IMPORTED ? binding->is_exported
                                           : binding->kind != BINDING_UNDECLARED;
}

// Makes it stand for `original`, also in code that is compiled already.
void binding_import(Vm *vm, Binding *binding, Binding *original);

// The cell through which code uses a variable, with its value loaded if it is the system's.
Global *binding_cell(Vm *vm, Binding *binding);

// Makes it a variable of its own environment. An imported value stays until the cell is defined.
Global *binding_declare(Vm *vm, Binding *binding);

void binding_set_macro(Vm *vm, Binding *binding, Value macro);

// Environments as Scheme values. Each has one object, so `eq?` compares them.
static inline Value environment_to_value(const Environment *environment) {
  return environment->owner.resource;
}

bool is_environment(Value value);
Environment *environment_argument(Vm *vm, const Value *argv, size_t index);
