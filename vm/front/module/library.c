// Libraries. Each is known by its key: its name as it is written, made a symbol.
#include "vm/front/module/library.h"

#include "vm/exec/builtin.h"
#include "vm/exec/thread/thread.h"
#include "vm/front/expand/features.h"
#include "vm/front/front.h"
#include "vm/front/module/loading.h"
#include "vm/front/module/search_path.h"
#include "vm/front/module/tasks.h"
#include "vm/front/system.h"
#include "vm/io/nearest.h"
#include "vm/io/output_file.h"
#include "vm/io/print.h"
#include "vm/number/number.h"
#include "vm/object/scratch_text.h"

#include <ctype.h>

typedef enum LibraryState {
  LIBRARY_READY,
  LIBRARY_LOADING, // A module whose file has not ended. It can be imported.
  LIBRARY_STALE,   // To be loaded again, into the same environment.
} LibraryState;

typedef struct Library {
  Environment *environment;
  LibraryState state;
  bool is_anonymous;     // Its name was made up, and so does not keep it alive.
  Environment *stand_in; // See library_inside(). Null until it is wanted.
} Library;

struct Libraries {
  Map defined; // From keys to libraries.
  Map begun;   // The key of each library whose loading or definition has ever begun.
  size_t made_up_names;
};

static void reserve_library(Vm *vm, Value key, Value name, Environment *environment) {
  Library *library = map_get(&vm->front->libraries->defined, key);
  if (!library) {
    library = must_allocate(sizeof *library);
    map_set(&vm->front->libraries->defined, key, library);
  }
  *library = (Library){.environment = environment, .state = LIBRARY_READY};
  environment_set_name(vm, environment, name);
  environment->written_name = pin_symbol(key);
}

static void add_library(Vm *vm, Value key, Value name, Environment *environment) {
  reserve_library(vm, key, name, environment);
  module_exports(vm, environment);
}

void libraries_create(Vm *vm) {
  vm->front->libraries = must_allocate(sizeof(struct Libraries));
  add_library(vm, intern_c(vm, "(guile-user)"), LIST(vm, intern_c(vm, "guile-user")),
              vm->front->toplevel);
}

void libraries_trace(Collection *collection, struct Libraries *libraries) {
  MAP_FOR_EACH (entry, &libraries->defined) {
    Library *library = entry->value;
    environment_trace(collection, library->is_anonymous ? NULL : library->environment);
    environment_trace(collection, library->stand_in);
  }
}

void libraries_destroy(Vm *vm) {
  struct Libraries *libraries = vm->front->libraries;
  MAP_FOR_EACH (entry, &libraries->defined)
    free(entry->value);
  map_free(&libraries->defined);
  map_free(&libraries->begun);
  free(libraries);
}

// Names.

// A version has integers. R6RS's references to versions also have lists, as in (or (6) ((>= 7))).
static bool is_version_operator(Value datum) {
  static const char *const operators[] = {"and", "or", "not"};
  for (size_t i = 0; is_symbol(datum) && i < COUNT_OF(operators); i++)
    if (strcmp(symbol_name(datum), operators[i]) == 0)
      return true;
  return false;
}

bool is_library_version(Expander *expander, Value syntax) {
  Value rest = syntax_to_datum(expander->vm, syntax);
  if (list_length(rest) < 0)
    return false;
  if (list_length(rest) > 1 && is_version_operator(car(rest)))
    rest = cdr(rest);
  while (is_pair(rest) && (is_fixnum(car(rest)) || is_pair(car(rest))))
    rest = cdr(rest);
  return rest == VALUE_NULL;
}

// R6RS has no numbers in names, and so writes (srfi 1) as (srfi :1), or as (srfi :1 lists).
static Items without_srfi_colon(Vm *vm, Items parts) {
  if (parts.count < 2 || !is_word(parts.at[0], "srfi") || !is_identifier(parts.at[1]))
    return parts;
  const char *text = symbol_name(identifier_symbol(parts.at[1]));
  Value number = text[0] == ':' ? parse_number(vm, text + 1, strlen(text + 1), 10) : VALUE_FALSE;
  if (!is_fixnum(number))
    return parts;
  Items plain = {SCRATCH(vm, Value, parts.count), 2};
  plain.at[0] = parts.at[0];
  plain.at[1] = make_syntax(vm, number, syntax_position(parts.at[1]));
  for (size_t i = 3; i < parts.count; i++)
    plain.at[plain.count++] = parts.at[i];
  return plain;
}

// The parts of a name, but for its version.
static Items open_name(Expander *expander, Value name) {
  static const char expected[] = "a library name, such as (scheme base)";
  Items parts = open_list(expander, name, expected);
  if (parts.count > 1 && is_library_version(expander, parts.at[parts.count - 1]))
    parts.count--;
  bool is_valid = parts.count > 0;
  for (size_t i = 0; i < parts.count; i++) {
    Value part = as_syntax(parts.at[i])->content;
    is_valid &= is_symbol(part) || (is_fixnum(part) && fixnum_value(part) >= 0);
  }
  if (!is_valid)
    raise_expected(expander, name, expected);
  return without_srfi_colon(expander->vm, parts);
}

// Guile's (srfi srfi-1) has the key of (srfi 1).
static Value library_key(Expander *expander, Value name) {
  static const char alias[] = "(srfi srfi-";
  Vm *vm = expander->vm;
  Items parts = open_name(expander, name);
  ListBuilder datum = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < parts.count; i++)
    list_add(vm, &datum, as_syntax(parts.at[i])->content);
  const char *text = print_to_text(vm, datum.head, PRINT_WRITE, NULL);
  if (strncmp(text, alias, strlen(alias)) == 0)
    text = scratch_printf(vm, "(srfi %s", text + strlen(alias));
  return intern_c(vm, text);
}

void library_register(Expander *expander, Value name, Environment *environment) {
  Vm *vm = expander->vm;
  add_library(vm, library_key(expander, name), syntax_to_datum(vm, name), environment);
  environment->source = position_source(syntax_position(name));
  Items parts = open_list(expander, name, "a library name");
  if (is_library_version(expander, parts.at[parts.count - 1]))
    heap_store(vm, &environment->version, syntax_to_datum(vm, parts.at[parts.count - 1]));
}

void library_reserve(Expander *expander, Value name, Environment *environment) {
  Vm *vm = expander->vm;
  reserve_library(vm, library_key(expander, name), syntax_to_datum(vm, name), environment);
}

Value ensure_module_name(Vm *vm, Environment *module) {
  if (!module->name && module->is_module) {
    Expander expander = expander_start(vm, module);
    size_t serial = ++vm->front->libraries->made_up_names;
    Value name = LIST(vm, intern_c(vm, scratch_printf(vm, " module %zu", serial)));
    library_reserve(&expander, syntax_from_datum(vm, name, NO_POSITION), module);
    ((Library *)map_get(&vm->front->libraries->defined, module->written_name))->is_anonymous = true;
    module->made_up_key = module->written_name;
  }
  return module->name ? module->name : VALUE_FALSE;
}

void library_release(Vm *vm, const Environment *environment) {
  Map *defined = &vm->front->libraries->defined;
  Library *library = environment->made_up_key ? map_get(defined, environment->made_up_key) : NULL;
  if (library && library->environment == environment) {
    map_set(defined, environment->made_up_key, NULL);
    free(library);
  }
}

Value library_names(Vm *vm) {
  Value names = VALUE_NULL;
  MAP_FOR_EACH (entry, &vm->front->libraries->defined)
    names = cons(vm, ((const Library *)entry->value)->environment->name, names);
  return names;
}

Environment *core_module(Vm *vm) {
  if (vm->front->core)
    return vm->front->core;
  Environment *core = vm->front->core = environment_create(vm, SEES_PUBLIC);
  add_library(vm, intern_c(vm, "(guile)"), LIST(vm, intern_c(vm, "guile")), core);
  environment_become_guile(vm, core);
  exports_add_public(vm, core->exports);
  core->exports->is_imported = true;
  return core;
}

static Library *find_defined(Expander *expander, Value name) {
  Value key = library_key(expander, name);
  if (strcmp(symbol_name(key), "(guile)") == 0)
    core_module(expander->vm);
  return map_get(&expander->vm->front->libraries->defined, key);
}

Environment *library_find(Expander *expander, Value name) {
  const Library *library = find_defined(expander, name);
  bool is_usable = library && library->state != LIBRARY_STALE && library->environment->exports;
  return is_usable ? library->environment : NULL;
}

bool library_is_stand_in(Vm *vm, const Environment *environment) {
  MAP_FOR_EACH (entry, &vm->front->libraries->defined)
    if (((const Library *)entry->value)->stand_in == environment)
      return true;
  return false;
}

// A built-in library shows as its private names the exports of (NAME ... %private), if it has that.
static void add_private_names(Expander *expander, Environment *stand_in, Value name) {
  Vm *vm = expander->vm;
  const char *own = symbol_name(name);
  Value key = intern_c(vm, scratch_printf(vm, "%.*s %%private)", (int)strlen(own) - 1, own));
  const Library *private = map_get(&vm->front->libraries->defined, key);
  if (!private)
    return;
  MAP_FOR_EACH (entry, &private->environment->exports->bindings) {
    Binding *binding = environment_binding(vm, stand_in, entry->key);
    binding_import(vm, binding, entry->value);
    binding->is_exported = true;
  }
}

Environment *library_inside(Expander *expander, Value name) {
  Library *library = find_defined(expander, name);
  if (!library)
    return NULL;
  const Environment *own = library->environment;
  if (!environment_is_builtin(own))
    return library->environment;
  if (!library->stand_in) {
    library->stand_in = environment_create(expander->vm, SEES_PUBLIC);
    library->stand_in->exports = own->exports;
    environment_set_name(expander->vm, library->stand_in, own->name);
    environment_import(expander->vm, library->stand_in, own->exports);
    add_private_names(expander, library->stand_in, own->written_name);
  }
  return library->stand_in;
}

void libraries_forget_unfinished(Vm *vm) {
  MAP_FOR_EACH (entry, &vm->front->libraries->defined) {
    Library *library = entry->value;
    if (library->state == LIBRARY_LOADING)
      library->state = LIBRARY_STALE;
  }
}

// Files.

// "a/b" for (a b).
static const char *relative_path(Expander *expander, Value name) {
  Vm *vm = expander->vm;
  Items parts = open_name(expander, name);
  Value text = open_memory_output(vm, PORT_TEXTUAL);
  Port *port = as_port(text);
  for (size_t i = 0; i < parts.count; i++) {
    port_write_c(vm, port, i > 0 ? "/" : "");
    print_to_port(vm, port, as_syntax(parts.at[i])->content, PRINT_DISPLAY);
  }
  return scratch_printf(vm, "%.*s", (int)port->end, (const char *)port->buffer);
}

// Guile keeps (srfi 19) in srfi/srfi-19.scm.
static Search find_file(Expander *expander, Value name) {
  static const char srfi[] = "srfi/";
  Vm *vm = expander->vm;
  const char *path = relative_path(expander, name);
  ARRAY(const char *) relatives = {0};
  Value extensions = system_value(vm, "%load-extensions");
  bool is_list = list_length(extensions) >= 0;
  for (; extensions != VALUE_NULL; extensions = cdr(extensions)) {
    if (!is_list || !is_string(car(extensions)))
      raise_syntax_error(expander, name, "%%load-extensions must be a list of strings");
    const char *extension = string_to_utf8(vm, car(extensions), NULL);
    if (strcmp(extension, ".scm") == 0)
      SCRATCH_PUSH(vm, relatives, scratch_printf(vm, "%s.sld", path));
    if (*extension)
      SCRATCH_PUSH(vm, relatives, scratch_printf(vm, "%s%s", path, extension));
  }
  SCRATCH_PUSH(vm, relatives, scratch_printf(vm, "%s.guile.sls", path));
  SCRATCH_PUSH(vm, relatives, scratch_printf(vm, "%s.sls", path));
  if (strncmp(path, srfi, strlen(srfi)) == 0 && isdigit((unsigned char)path[strlen(srfi)]))
    SCRATCH_PUSH(vm, relatives, scratch_printf(vm, "srfi/srfi-%s.scm", path + strlen(srfi)));
  return search_for(expander, name, relatives.count, relatives.items);
}

// The `define-library` form of the built-in library to use for a name, or #f. One that has only
// part of Guile's module of that name starts with (gives-way), and is for when there is no file.
// A SRFI does so only under Guile's name for it, as (srfi srfi-64).
static Value builtin_library(Expander *expander, Value name) {
  Value form = system_library(expander->vm, symbol_name(library_key(expander, name)));
  if (form == VALUE_FALSE)
    return form;
  Value first = open_list(expander, form, "a library").at[2];
  bool gives_way = is_word(open_list(expander, first, "a declaration").at[0], "gives-way");
  Items parts = open_name(expander, name);
  bool is_portable = parts.count > 1 && is_fixnum(as_syntax(parts.at[1])->content);
  return gives_way && !is_portable && find_file(expander, name).path ? VALUE_FALSE : form;
}

bool library_exists(Expander *expander, Value name) {
  if (library_find(expander, name) ||
      system_library(expander->vm, symbol_name(library_key(expander, name))) != VALUE_FALSE)
    return true;
  Search search = find_file(expander, name);
  return search.path && !search.is_unknown_to_guile;
}

// Programs name Guile's REPL server or its compiler in branches that seldom run.
static bool may_need_compiler(Expander *expander, Value name) {
  const char *key = symbol_name(library_key(expander, name));
  return strstr(key, "(system repl ") == key || strstr(key, "(language ") == key;
}

bool library_is_deferred(Expander *expander, Value name) {
  if (library_find(expander, name) || builtin_library(expander, name) != VALUE_FALSE)
    return false;
  return position_is_system(expander->vm, syntax_position(name)) ||
         may_need_compiler(expander, name) || !find_file(expander, name).path;
}

// Loading.

static void consider_library(const char *name, void *nearest) {
  if (!strchr(name, '%')) // Such a library is a part of another.
    nearest_consider(nearest, name);
}

static bool is_named_like_guiles(Expander *expander, Value name) {
  static const char *const first_words[] = {"ice-9", "language", "oop",    "rnrs",    "scripts",
                                            "srfi",  "sxml",     "system", "texinfo", "web"};
  for (size_t i = 0; i < COUNT_OF(first_words); i++)
    if (is_word(open_name(expander, name).at[0], first_words[i]))
      return true;
  return false;
}

// The modules that the rest of Guile's compiler is built on, and those that read what it writes.
static bool is_in_guiles_compiler(Expander *expander, Value name) {
  static const char *const keys[] = {"(language tree-il)", "(language bytecode)", "(language cps)",
                                     "(system vm debug)", "(system vm loader)"};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (strcmp(symbol_name(library_key(expander, name)), keys[i]) == 0)
      return true;
  return false;
}

// The error is at the user's import, among those that the tasks are still loading.
static _Noreturn void raise_needs_compiler(Expander *expander, Value name, Value tasks) {
  Value wanted = name;
  for (; is_pair(tasks) && position_is_system(expander->vm, syntax_position(wanted));
       tasks = cdr(tasks))
    wanted = task_kind(car(tasks)) == TASK_REQUIRE ? as_task(car(tasks))->operand : wanted;
  const char *own = syntax_text(expander, name);
  if (wanted == name)
    raise_syntax_error(expander, name, "%s is part of Guile's compiler, which Sonde does not have",
                       own);
  raise_syntax_error(expander, wanted,
                     "%s needs %s, a part of Guile's compiler, which Sonde does not have",
                     syntax_text(expander, wanted), own);
}

static _Noreturn void raise_unknown_library(Expander *expander, Value name, const char *tried) {
  Vm *vm = expander->vm;
  const char *relative = scratch_printf(vm, "%s.go", relative_path(expander, name));
  const char *compiled = search_for(expander, name, 1, &relative).path;
  if (compiled)
    raise_syntax_error(expander, name,
                       "no source for the library %s: Sonde cannot run %s, which is the work of "
                       "Guile's compiler",
                       syntax_text(expander, name), compiled);
  Nearest nearest = {.wanted = symbol_name(library_key(expander, name))};
  system_for_each_library(vm, consider_library, &nearest);
  if (is_named_like_guiles(expander, name) && !guile_directory(vm))
    raise_syntax_error(expander, name,
                       "no library %s: Guile's modules were not found. Install the package "
                       "guile-3.0-libs, or name their folder in GUILE_SYSTEM_PATH%s",
                       syntax_text(expander, name), nearest_hint(vm, &nearest));
  raise_syntax_error(expander, name, "no library %s: looked for %s%s", syntax_text(expander, name),
                     tried, nearest_hint(vm, &nearest));
}

static void note_begun(Expander *expander, Value name) {
  Value key = library_key(expander, name);
  map_set(&expander->vm->front->libraries->begun, key, as_symbol(key));
}

// A library is being loaded for as long as a task that ends it is still to come. Those tasks are as
// many as imports are deep, so they are not searched for a library that is new.
static bool is_being_loaded(Expander *expander, Value name, Value tasks) {
  Value key = library_key(expander, name);
  if (!map_get(&expander->vm->front->libraries->begun, key))
    return false;
  for (; is_pair(tasks); tasks = cdr(tasks)) {
    TaskKind kind = task_kind(car(tasks));
    if ((kind == TASK_EXPORT || kind == TASK_REQUIRE) &&
        library_key(expander, as_task(car(tasks))->operand) == key)
      return true;
  }
  return false;
}

Value library_load(Expander *expander, Value name, Value rest) {
  Vm *vm = expander->vm;
  Value builtin = builtin_library(expander, name);
  if (builtin != VALUE_FALSE)
    return cons(vm, make_task(vm, TASK_LIBRARY, vm->front->system, builtin, VALUE_FALSE), rest);
  if (is_being_loaded(expander, name, rest))
    raise_syntax_error(expander, name, "the library %s is imported while it is being defined",
                       symbol_name(library_key(expander, name)));
  if (is_in_guiles_compiler(expander, name))
    raise_needs_compiler(expander, name, rest);
  Search search = find_file(expander, name);
  if (!search.path)
    raise_unknown_library(expander, name, search.tried);
  SourceId source = source_from_file(vm, search.path, syntax_position(name));
  Environment *environment = environment_create(vm, SEES_PUBLIC);
  environment->library_root = root_source(expander, name);
  // What comes before a module's `define-module`, or makes that form, has its importer's dialect.
  if (environment_is_guile(expander->environment) &&
      strcmp(strrchr(search.path, '.') ?: "", ".scm") == 0)
    environment_become_guile(vm, environment);
  note_begun(expander, name);
  Value path = string_from_c(vm, search.path);
  rest = cons(vm, make_resume_task(vm), rest);
  reset_loading(vm);
  thread_begin_loading(vm);
  rest = cons(vm, make_task(vm, TASK_REQUIRE, environment, name, path), rest);
  return cons(vm, make_read_task(vm, environment, source_start(source)), rest);
}

void library_require(Expander *expander, Value name, Value path) {
  thread_end_loading(expander->vm);
  if (!library_find(expander, name))
    raise_syntax_error(expander, name, "%s does not define the library %s",
                       string_to_utf8(expander->vm, path, NULL), syntax_text(expander, name));
  find_defined(expander, name)->state = LIBRARY_READY;
}

void library_forget(Expander *expander, Value name) {
  Library *library = find_defined(expander, name);
  if (library && (environment_is_builtin(library->environment) || !find_file(expander, name).path))
    raise_syntax_error(expander, name, "%s has no file to load again", syntax_text(expander, name));
  if (library)
    library->state = LIBRARY_STALE;
}

bool libraries_forget_file(Vm *vm, const char *path) {
  bool has_any = false;
  MAP_FOR_EACH (entry, &vm->front->libraries->defined) {
    Library *library = entry->value;
    if (is_source_of(vm, path, library->environment->source)) {
      library->state = LIBRARY_STALE;
      has_any = true;
    }
  }
  return has_any;
}

void library_enter(Expander *expander, Value name) {
  Environment *library = library_find(expander, name);
  if (environment_is_builtin(library))
    raise_syntax_error(expander, name, "%s is built in, and can only be imported",
                       syntax_text(expander, name));
  expander->vm->front->toplevel = library;
}

Environment *library_begin_module(Expander *expander, Value name, Value rest) {
  const Library *known = find_defined(expander, name);
  bool is_own = known && !environment_is_builtin(known->environment);
  Environment *module = is_own ? known->environment : environment_create(expander->vm, SEES_PUBLIC);
  module->library_root = expander->environment->library_root;
  module->is_module = true;
  environment_set_visibility(expander->vm, module, SEES_PUBLIC);
  library_register(expander, name, module);
  if (is_being_loaded(expander, name, rest))
    find_defined(expander, name)->state = LIBRARY_LOADING;
  return module;
}

Environment *library_environment(Expander *expander, Value name) {
  const Library *known = find_defined(expander, name);
  note_begun(expander, name);
  if (known && known->state == LIBRARY_STALE)
    return known->environment;
  bool is_builtin = environment_is_builtin(expander->environment);
  Environment *environment =
      environment_create(expander->vm, is_builtin ? SEES_EVERYTHING : SEES_NOTHING);
  environment->written_name = pin_symbol(library_key(expander, name));
  return environment;
}
