// Filling %load-path, and searching it.
#include "vm/front/module/search_path.h"

#include "vm/exec/builtin.h"
#include "vm/front/dialect.h"
#include "vm/front/front.h"
#include "vm/object/scratch_text.h"

#include <limits.h>
#include <unistd.h>

struct SearchPath {
  Global *load_path; // The variable %load-path.
  Value given;       // A root: the strings there that came from the command line or the host.
};

// The system directories.

static bool has_guile_modules(Vm *vm, const char *directory) {
  return access(scratch_printf(vm, "%s/ice-9/boot-9.scm", directory), F_OK) == 0;
}

// The parts of a text between its colons, in a list that a null ends. Empty parts are left out.
static char **split_path(Vm *vm, const char *text) {
  char *rest = scratch_printf(vm, "%s", text ? text : "");
  char **parts = SCRATCH(vm, char *, strlen(rest) / 2 + 2);
  size_t count = 0;
  while ((parts[count] = strtok_r(count == 0 ? rest : NULL, ":", &rest)))
    count++;
  return parts;
}

// The folder share/guile beside the first directory of PATH that has Guile 3.0's modules there.
// Debian's is the answer if none has.
static const char *guile_data_directory(Vm *vm) {
  char *found = SCRATCH(vm, char, PATH_MAX);
  for (char **bin = split_path(vm, getenv("PATH")); *bin; bin++) {
    const char *data = scratch_printf(vm, "%s/../share/guile", *bin);
    if (**bin == '/' && has_guile_modules(vm, scratch_printf(vm, "%s/3.0", data)) &&
        realpath(data, found))
      return found;
  }
  return "/usr/share/guile";
}

static Value system_directories(Vm *vm) {
  static const char *const folders[] = {"/3.0", "/site/3.0", "/site", ""};
  const char *chosen = getenv("GUILE_SYSTEM_PATH");
  ListBuilder directories = EMPTY_LIST_BUILDER;
  if (chosen) {
    for (char **part = split_path(vm, chosen); *part; part++)
      list_add(vm, &directories, string_from_c(vm, *part));
  } else {
    const char *data = guile_data_directory(vm);
    for (size_t i = 0; i < COUNT_OF(folders); i++)
      list_add(vm, &directories, string_from_c(vm, scratch_printf(vm, "%s%s", data, folders[i])));
  }
  for (Value rest = directories.head; is_pair(rest); rest = cdr(rest))
    sources_add_system_directory(vm, string_to_utf8(vm, car(rest), NULL));
  return directories.head;
}

const char *guile_directory(Vm *vm) {
  const char *directory;
  for (size_t i = 0; (directory = system_directory(vm, i)); i++)
    if (has_guile_modules(vm, directory))
      return directory;
  return NULL;
}

BUILTIN(library_directory, "%library-dir", 0, 0, "", "The directory of Guile's own modules.") {
  const char *directory = guile_directory(vm);
  return string_from_c(vm, directory ? directory
                                     : scratch_printf(vm, "%s/3.0", guile_data_directory(vm)));
}

// The variable.

// In GUILE_LOAD_PATH, "..." stands for the system directories, which otherwise come last.
static Value initial_load_path(Vm *vm) {
  Value system = system_directories(vm);
  ListBuilder directories = EMPTY_LIST_BUILDER;
  for (char **part = split_path(vm, getenv("GUILE_LOAD_PATH")); *part; part++) {
    if (strcmp(*part, "...") != 0)
      list_add(vm, &directories, string_from_c(vm, *part));
    for (; strcmp(*part, "...") == 0 && is_pair(system); system = cdr(system))
      list_add(vm, &directories, car(system));
  }
  return list_finish(&directories, system);
}

void search_path_create(Vm *vm) {
  struct SearchPath *search = vm->front->search_path = must_allocate(sizeof *search);
  search->load_path =
      binding_declare(vm, environment_binding(vm, vm->front->system, intern_c(vm, "%load-path")));
  global_define(vm, search->load_path, initial_load_path(vm));
  search->given = VALUE_NULL;
  heap_add_root(vm, &search->given);
}

void search_path_destroy(Vm *vm) {
  heap_remove_root(vm, &vm->front->search_path->given);
  free(vm->front->search_path);
}

static bool was_given(const struct SearchPath *search, Value string) {
  for (Value given = search->given; is_pair(given); given = cdr(given))
    if (car(given) == string)
      return true;
  return false;
}

void front_add_library_directory(Vm *vm, const char *directory) {
  struct SearchPath *search = vm->front->search_path;
  ListBuilder directories = EMPTY_LIST_BUILDER;
  Value rest = search->load_path->value;
  for (; is_pair(rest) && was_given(search, car(rest)); rest = cdr(rest))
    list_add(vm, &directories, car(rest));
  Value string = string_from_c(vm, directory);
  global_define(vm, search->load_path, list_finish(&directories, cons(vm, string, rest)));
  search->given = cons(vm, string, search->given);
}

void front_anchor_library_directories(Vm *vm) {
  const struct SearchPath *search = vm->front->search_path;
  if (list_length(search->load_path->value) < 0)
    return;
  for (Value rest = search->load_path->value; is_pair(rest); rest = cdr(rest)) {
    if (was_given(search, car(rest)))
      heap_store(vm, &as_pair(rest)->car,
                 string_from_c(vm, absolute_path(vm, string_to_utf8(vm, car(rest), NULL))));
  }
}

// Searching.

SourceId root_source(Expander *expander, Value syntax) {
  SourceId root = expander->environment->library_root;
  return root ? root : position_source(syntax_position(syntax));
}

static bool is_system_directory(Vm *vm, const char *path) {
  const char *directory;
  for (size_t i = 0; (directory = system_directory(vm, i)); i++)
    if (strcmp(directory, path) == 0)
      return true;
  return false;
}

enum {
  USUAL_NAMES = 2 // Of the names that a file may have, a message lists only the first ones.
};

typedef ARRAY(const char *) Directories;

// Adds the system's directories of %load-path, or else the others. Each ends with its slash.
static void add_directories(Expander *expander, Value syntax, bool are_system, Directories *all) {
  Vm *vm = expander->vm;
  Value rest = vm->front->search_path->load_path->value;
  bool is_list = list_length(rest) >= 0;
  for (; rest != VALUE_NULL; rest = cdr(rest)) {
    if (!is_list || !is_string(car(rest)))
      raise_syntax_error(expander, syntax, "%%load-path must be a list of strings");
    size_t length;
    const char *directory = string_to_utf8(vm, car(rest), &length);
    bool needs_slash = length > 0 && directory[length - 1] != '/';
    if (is_system_directory(vm, directory) == are_system)
      SCRATCH_PUSH(vm, *all, scratch_printf(vm, "%s%s", directory, needs_slash ? "/" : ""));
  }
}

Search search_for(Expander *expander, Value syntax, size_t count, const char *const *relatives) {
  Vm *vm = expander->vm;
  Directories directories = {0};
  add_directories(expander, syntax, false, &directories);
  const char *own = source_directory(vm, root_source(expander, syntax));
  // Guile never looks beside a program, so a test called texinfo.scm must not hide (texinfo).
  bool own_is_last = front_dialect(vm) == DIALECT_GUILE;
  if (!own_is_last)
    SCRATCH_PUSH(vm, directories, own);
  size_t user_count = directories.count;
  add_directories(expander, syntax, true, &directories);
  if (own_is_last)
    SCRATCH_PUSH(vm, directories, own);
  const char *tried = "";
  for (size_t i = 0; i < directories.count; i++) {
    for (size_t j = 0; j < count; j++) {
      const char *path = scratch_printf(vm, "%s%s", directories.items[i], relatives[j]);
      if (access(path, F_OK) == 0)
        return (Search){path, tried, own_is_last && directories.items[i] == own};
      if ((i < user_count || directories.items[i] == own) && j < USUAL_NAMES)
        tried = scratch_printf(vm, "%s%s, ", tried, path);
    }
  }
  return (Search){.tried = scratch_printf(vm, "%sand in Guile's folders", tried)};
}

const char *find_on_search_path(Expander *expander, Value file) {
  Vm *vm = expander->vm;
  const char *name = string_to_utf8(vm, as_syntax(file)->content, NULL);
  const char *const relatives[] = {name, scratch_printf(vm, "%s.scm", name)};
  Search search = search_for(expander, file, COUNT_OF(relatives), relatives);
  char *absolute = SCRATCH(vm, char, PATH_MAX);
  if (!search.path || !realpath(search.path, absolute))
    raise_syntax_error(expander, file, "no file %s: looked for %s", syntax_text(expander, file),
                       search.tried);
  return absolute;
}
