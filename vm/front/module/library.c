// Libraries. Each is known by its key: its name as it is written, made a symbol.
#include "vm/front/module/library.h"

#include "vm/exec/builtin.h"
#include "vm/front/front.h"
#include "vm/front/module/tasks.h"
#include "vm/front/system.h"
#include "vm/io/nearest.h"
#include "vm/io/output_file.h"
#include "vm/io/print.h"
#include "vm/number/number.h"
#include "vm/object/scratch_text.h"

#include <limits.h>
#include <unistd.h>

typedef enum LibraryState {
  LIBRARY_READY,
  LIBRARY_LOADING, // A module whose file has not ended. It can be imported.
  LIBRARY_STALE,   // To be loaded again, into the same environment.
} LibraryState;

typedef struct Library {
  Environment *environment;
  LibraryState state;
  Environment *stand_in; // See library_inside(). Null until it is wanted.
} Library;

struct Libraries {
  Map defined;       // From keys to libraries.
  Map begun;         // The key of each library whose loading or definition has ever begun.
  Global *load_path; // The variable %load-path.
  Value given;       // A root: the strings there that came from the command line or the host.
};

static void add_library(Vm *vm, Value key, Value name, Environment *environment) {
  Library *library = map_get(&vm->front->libraries->defined, key);
  if (!library) {
    library = must_allocate(sizeof *library);
    map_set(&vm->front->libraries->defined, key, library);
  }
  *library = (Library){environment, LIBRARY_READY, NULL};
  environment_set_name(vm, environment, name);
  if (!environment->exports)
    environment->exports = exports_create(vm);
}

void libraries_create(Vm *vm) {
  struct Libraries *libraries = vm->front->libraries = must_allocate(sizeof *libraries);
  libraries->load_path =
      binding_declare(vm, environment_binding(vm, vm->front->system, intern_c(vm, "%load-path")));
  global_define(vm, libraries->load_path, VALUE_NULL);
  libraries->given = VALUE_NULL;
  heap_add_root(vm, &libraries->given);
  add_library(vm, intern_c(vm, "(guile-user)"), LIST(vm, intern_c(vm, "guile-user")),
              vm->front->toplevel);
}

void libraries_trace(Collection *collection, struct Libraries *libraries) {
  MAP_FOR_EACH (entry, &libraries->defined) {
    Library *library = entry->value;
    environment_trace(collection, library->environment);
    environment_trace(collection, library->stand_in);
  }
}

void libraries_destroy(Vm *vm) {
  struct Libraries *libraries = vm->front->libraries;
  MAP_FOR_EACH (entry, &libraries->defined)
    free(entry->value);
  map_free(&libraries->defined);
  map_free(&libraries->begun);
  heap_remove_root(vm, &libraries->given);
  free(libraries);
}

void front_add_library_directory(Vm *vm, const char *directory) {
  Global *load_path = vm->front->libraries->load_path;
  ListBuilder directories = EMPTY_LIST_BUILDER;
  for (Value rest = load_path->value; is_pair(rest); rest = cdr(rest))
    list_add(vm, &directories, car(rest));
  Value string = string_from_c(vm, directory);
  list_add(vm, &directories, string);
  global_define(vm, load_path, directories.head);
  vm->front->libraries->given = cons(vm, string, vm->front->libraries->given);
}

void front_anchor_library_directories(Vm *vm) {
  struct Libraries *libraries = vm->front->libraries;
  if (list_length(libraries->load_path->value) < 0)
    return;
  for (Value rest = libraries->load_path->value; is_pair(rest); rest = cdr(rest)) {
    for (Value given = libraries->given; is_pair(given); given = cdr(given)) {
      if (car(given) == car(rest))
        heap_store(vm, &as_pair(rest)->car,
                   string_from_c(vm, absolute_path(vm, string_to_utf8(vm, car(rest), NULL))));
    }
  }
}

// Names.

bool is_library_version(Expander *expander, Value syntax) {
  Value rest = syntax_to_datum(expander->vm, syntax);
  if (list_length(rest) < 0)
    return false;
  while (is_pair(rest) && is_fixnum(car(rest)))
    rest = cdr(rest);
  return rest == VALUE_NULL;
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
  return parts;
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
}

// (guile) has every name that the REPL starts with. It is made when it is first wanted.
static Library *find_defined(Expander *expander, Value name) {
  Vm *vm = expander->vm;
  Value key = library_key(expander, name);
  const Map *defined = &vm->front->libraries->defined;
  if (!map_get(defined, key) && strcmp(symbol_name(key), "(guile)") == 0) {
    Environment *guile = environment_create(vm, SEES_PUBLIC);
    library_register(expander, name, guile);
    exports_add_public(vm, guile->exports);
  }
  return map_get(defined, key);
}

Environment *library_find(Expander *expander, Value name) {
  const Library *library = find_defined(expander, name);
  return library && library->state != LIBRARY_STALE ? library->environment : NULL;
}

Environment *library_inside(Expander *expander, Value name) {
  Library *library = find_defined(expander, name);
  const Environment *own = library->environment;
  if (!environment_is_builtin(own))
    return library->environment;
  if (!library->stand_in) {
    library->stand_in = environment_create(expander->vm, SEES_PUBLIC);
    library->stand_in->exports = own->exports;
    environment_set_name(expander->vm, library->stand_in, own->name);
    environment_import(expander->vm, library->stand_in, own->exports);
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

// The source whose import began the loading.
static SourceId root_source(Expander *expander, Value name) {
  SourceId root = expander->environment->library_root;
  return root ? root : position_source(syntax_position(name));
}

// The search path is %load-path, and then the root source's directory. Returns null past its end.
static const char *search_directory(Expander *expander, Value name, size_t index) {
  Vm *vm = expander->vm;
  Value rest = vm->front->libraries->load_path->value;
  for (; index > 0 && is_pair(rest); index--)
    rest = cdr(rest);
  if (rest == VALUE_NULL)
    return index == 0 ? source_directory(vm, root_source(expander, name)) : NULL;
  if (list_length(rest) < 0 || !is_string(car(rest)))
    raise_syntax_error(expander, name, "%%load-path must be a list of strings");
  size_t length;
  const char *directory = string_to_utf8(vm, car(rest), &length);
  bool needs_slash = length > 0 && directory[length - 1] != '/';
  return scratch_printf(vm, "%s%s", directory, needs_slash ? "/" : "");
}

typedef struct Search {
  const char *path;  // Null if there is no such file.
  const char *tried; // A list for users.
} Search;

// `name` is the syntax that asks for it. Of the two extensions, the second is ".scm".
static Search search_for(Expander *expander, Value name, const char *relative,
                         const char *extension) {
  const char *const extensions[] = {extension, ".scm"};
  Vm *vm = expander->vm;
  const char *tried = "";
  const char *directory;
  for (size_t i = 0; (directory = search_directory(expander, name, i)); i++) {
    for (size_t j = 0; j < COUNT_OF(extensions); j++) {
      const char *path = scratch_printf(vm, "%s%s%s", directory, relative, extensions[j]);
      if (access(path, F_OK) == 0)
        return (Search){path, tried};
      tried = scratch_printf(vm, "%s%s%s", tried, *tried ? ", " : "", path);
    }
  }
  return (Search){.tried = tried};
}

static Search find_file(Expander *expander, Value name) {
  return search_for(expander, name, relative_path(expander, name), ".sld");
}

const char *find_on_search_path(Expander *expander, Value file) {
  Vm *vm = expander->vm;
  Search search =
      search_for(expander, file, string_to_utf8(vm, as_syntax(file)->content, NULL), "");
  char *absolute = SCRATCH(vm, char, PATH_MAX);
  if (!search.path || !realpath(search.path, absolute))
    raise_syntax_error(expander, file, "no file %s: looked for %s", syntax_text(expander, file),
                       search.tried);
  return absolute;
}

bool library_exists(Expander *expander, Value name) {
  return find_defined(expander, name) ||
         system_library(expander->vm, symbol_name(library_key(expander, name))) != VALUE_FALSE ||
         find_file(expander, name).path;
}

// Loading.

static void consider_library(const char *name, void *nearest) {
  nearest_consider(nearest, name);
}

static _Noreturn void raise_unknown_library(Expander *expander, Value name, const char *tried) {
  Vm *vm = expander->vm;
  Nearest nearest = {.wanted = symbol_name(library_key(expander, name))};
  system_for_each_library(vm, consider_library, &nearest);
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
  Value builtin = system_library(vm, symbol_name(library_key(expander, name)));
  if (builtin != VALUE_FALSE)
    return cons(vm, make_task(vm, TASK_LIBRARY, vm->front->system, builtin, VALUE_FALSE), rest);
  if (is_being_loaded(expander, name, rest))
    raise_syntax_error(expander, name, "the library %s is imported while it is being defined",
                       symbol_name(library_key(expander, name)));
  Search search = find_file(expander, name);
  if (!search.path)
    raise_unknown_library(expander, name, search.tried);
  SourceId source = source_from_file(vm, search.path, syntax_position(name));
  Environment *environment = environment_create(vm, SEES_PUBLIC);
  environment->library_root = root_source(expander, name);
  note_begun(expander, name);
  Value path = string_from_c(vm, search.path);
  rest = cons(vm, make_resume_task(vm), rest);
  rest = cons(vm, make_task(vm, TASK_REQUIRE, environment, name, path), rest);
  return cons(vm, make_read_task(vm, environment, source_start(source)), rest);
}

void library_require(Expander *expander, Value name, Value path) {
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
  return environment_create(expander->vm, is_builtin ? SEES_EVERYTHING : SEES_NOTHING);
}
