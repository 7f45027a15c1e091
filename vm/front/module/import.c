// Import sets: from `only`, `except`, `prefix` and `rename` to tables of names.
#include "vm/front/module/import.h"

#include "vm/front/dialect.h"
#include "vm/front/expand/features.h"
#include "vm/front/module/library.h"
#include "vm/front/module/tasks.h"
#include "vm/io/nearest.h"
#include "vm/object/scratch_text.h"

// Each makes the names of a set from `inner`, the names of the set inside it.
typedef void Modifier(Expander *expander, const Map *inner, Items operands, Map *names);

Binding *find_imported(Expander *expander, const Map *names, Value identifier) {
  Value symbol = identifier_symbol(check_identifier(expander, identifier));
  Binding *binding = map_get(names, symbol);
  if (binding)
    return binding;
  Nearest nearest = {.wanted = symbol_name(symbol)};
  MAP_FOR_EACH (entry, names)
    nearest_consider(&nearest, symbol_name(entry->key));
  raise_syntax_error(expander, identifier, "%s is not among the imported names%s",
                     syntax_text(expander, identifier), nearest_hint(expander->vm, &nearest));
}

static void import_only(Expander *expander, const Map *inner, Items operands, Map *names) {
  for (size_t i = 0; i < operands.count; i++) {
    Binding *binding = find_imported(expander, inner, operands.at[i]);
    map_set(names, identifier_symbol(operands.at[i]), binding);
  }
}

static void import_except(Expander *expander, const Map *inner, Items operands, Map *names) {
  map_copy(names, inner);
  for (size_t i = 0; i < operands.count; i++) {
    find_imported(expander, inner, operands.at[i]);
    map_set(names, identifier_symbol(operands.at[i]), NULL);
  }
}

static void import_prefix(Expander *expander, const Map *inner, Items operands, Map *names) {
  Vm *vm = expander->vm;
  const char *prefix = symbol_name(identifier_symbol(check_identifier(expander, operands.at[0])));
  MAP_FOR_EACH (entry, inner) {
    const char *name = scratch_printf(vm, "%s%s", prefix, symbol_name(entry->key));
    map_set(names, intern_c(vm, name), entry->value);
  }
}

static Items open_renaming(Expander *expander, Value syntax) {
  static const char expected[] = "(old-name new-name)";
  Items pair = open_list(expander, syntax, expected);
  if (pair.count != 2 || !is_identifier(pair.at[0]) || !is_identifier(pair.at[1]))
    raise_expected(expander, syntax, expected);
  return pair;
}

// All the old names go before the new ones come, so that two names can be swapped.
static void import_rename(Expander *expander, const Map *inner, Items operands, Map *names) {
  map_copy(names, inner);
  for (size_t i = 0; i < operands.count; i++)
    map_set(names, identifier_symbol(open_renaming(expander, operands.at[i]).at[0]), NULL);
  for (size_t i = 0; i < operands.count; i++) {
    Items pair = open_renaming(expander, operands.at[i]);
    map_set(names, identifier_symbol(pair.at[1]), find_imported(expander, inner, pair.at[0]));
  }
}

// R6RS's (for set level ...), whose levels are implied by the use of each name, and (library name).
static void import_all(UNUSED Expander *expander, const Map *inner, UNUSED Items operands,
                       Map *names) {
  map_copy(names, inner);
}

// Null if the set is a library's name.
static Modifier *modifier_of(Expander *expander, Value set) {
  static const struct {
    const char *word;
    Modifier *modifier;
  } modifiers[] = {{"only", import_only},     {"except", import_except}, {"prefix", import_prefix},
                   {"rename", import_rename}, {"for", import_all},       {"library", import_all}};
  Items parts = open_list(expander, set, "a library name, such as (scheme base)");
  if (parts.count < 2 || !is_pair(syntax_content(expander->vm, parts.at[1])) ||
      is_library_version(expander, parts.at[1]))
    return NULL;
  if (is_word(parts.at[0], "prefix") && parts.count != 3)
    raise_expected(expander, set, "(prefix library name)");
  for (size_t i = 0; i < COUNT_OF(modifiers); i++)
    if (is_word(parts.at[0], modifiers[i].word))
      return modifiers[i].modifier;
  raise_expected(expander, parts.at[0], "only, except, prefix or rename");
}

// The names of a set; or null, with the name of the library that must be loaded first in `missing`.
static Exports *resolve_set(Expander *expander, Value set, Value *missing) {
  Modifier *modifier = modifier_of(expander, set);
  if (!modifier) {
    *missing = set;
    const Environment *library = library_find(expander, set);
    if (library)
      notice_import(expander->vm, expander->environment, set, library);
    return library ? library->exports : NULL;
  }
  Items parts = open_list(expander, set, "an import set");
  nest(expander, set, 1);
  const Exports *inner = resolve_set(expander, parts.at[1], missing);
  unnest(expander, 1);
  if (!inner)
    return NULL;
  Exports *names = exports_create(expander->vm);
  modifier(expander, &inner->bindings, items_from(parts, 2), &names->bindings);
  return names;
}

// Whether the set is (guile), or all of it but for some names.
static bool is_whole_core(Expander *expander, Value set) {
  while (modifier_of(expander, set) == import_except)
    set = open_list(expander, set, "an import set").at[1];
  Items parts = open_list(expander, set, "an import set");
  return parts.count == 1 && is_word(parts.at[0], "guile");
}

// Sonde's core has names that Guile's lacks, such as `define-record-type`. So that they do not hide
// what a program has imported, the whole core yields to earlier imports.
static Exports *without_imported(Expander *expander, Exports *core) {
  const Environment *importer = expander->environment;
  if (importer->imports.count == 0)
    return core;
  Exports *rest = exports_create(expander->vm);
  map_copy(&rest->bindings, &core->bindings);
  for (size_t i = 0; i < importer->imports.count; i++)
    MAP_FOR_EACH (entry, &importer->imports.items[i]->bindings)
      map_set(&rest->bindings, entry->key, NULL);
  return rest;
}

Value library_import(Expander *expander, Value task, Value rest) {
  Value missing;
  Exports *names = resolve_set(expander, as_task(task)->operand, &missing);
  if (!names)
    return library_load(expander, missing, cons(expander->vm, task, rest));
  if (is_whole_core(expander, as_task(task)->operand))
    names = without_imported(expander, names);
  environment_import(expander->vm, expander->environment, names);
  return rest;
}
