// `cond-expand`, `features`, `include` and `current-filename`.
#include "vm/front/expand/features.h"

#include "vm/exec/builtin.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/forms.h"
#include "vm/front/expand/tree.h"
#include "vm/front/module/library.h"
#include "vm/front/module/search_path.h"
#include "vm/front/read/lexer.h"
#include "vm/front/read/reader.h"
#include "vm/front/system.h"
#include "vm/object/scratch_text.h"

#include <limits.h>

static const char *const features[] = {
    "r7rs",
    "sonde",
    "exact-closed",
    "exact-complex",
    "ieee-float",
    "full-unicode",
    "ratios",
    "posix",
    "unix",
    "gnu-linux",
    "lp64",
#if defined(__x86_64__)
    "x86-64",
#elif defined(__aarch64__)
    "aarch64",
#endif
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little-endian" : "big-endian",
};

typedef struct FeatureList {
  Vm *vm;
  ListBuilder names;
} FeatureList;

// Each built-in library (srfi N) brings the feature srfi-N.
static void add_library_feature(const char *library, void *context) {
  static const char prefix[] = "(srfi ";
  FeatureList *list = context;
  if (strncmp(library, prefix, strlen(prefix)) != 0)
    return;
  const char *number = library + strlen(prefix);
  int length = (int)strspn(number, "0123456789");
  if (number[length] == ')')
    list_add(list->vm, &list->names,
             intern_c(list->vm, scratch_printf(list->vm, "srfi-%.*s", length, number)));
}

static Value all_features(Vm *vm) {
  FeatureList list = {vm, EMPTY_LIST_BUILDER};
  for (size_t i = 0; i < COUNT_OF(features); i++)
    list_add(vm, &list.names, intern_c(vm, features[i]));
  system_for_each_library(vm, add_library_feature, &list);
  return list.names.head;
}

BUILTIN(features, "features", 0, 0, "", "The feature names that cond-expand takes to be true.") {
  return all_features(vm);
}

bool is_word(Value syntax, const char *word) {
  return is_identifier(syntax) && strcmp(symbol_name(identifier_symbol(syntax)), word) == 0;
}

BUILTIN(provide_features, "cond-expand-provide", 2, 2, "module features",
        "Has cond-expand take these symbols to be true from now on.") {
  environment_argument(vm, argv, 0);
  list_argument(vm, argv, 1);
  for (Value rest = argv[1]; is_pair(rest); rest = cdr(rest)) {
    if (!is_symbol(car(rest)))
      raise_wrong_type(vm, 1, argv[1], "a list of symbols");
    map_set(&vm->front->provided_features, pin_symbol(car(rest)), as_symbol(car(rest)));
  }
  return VALUE_UNSPECIFIED;
}

// In Guile, the feature of a SRFI that is not in the core comes with its module.
static bool has_loaded_srfi(Expander *expander, Value identifier) {
  Vm *vm = expander->vm;
  Value name = LIST(vm, intern_c(vm, "srfi"), identifier_symbol(identifier));
  return library_find(expander, syntax_from_datum(vm, name, syntax_position(identifier)));
}

static bool has_feature(Expander *expander, Value identifier) {
  Vm *vm = expander->vm;
  bool is_guile = expander->environment->is_module ||
                  source_dialect(vm, position_source(syntax_position(identifier))) == DIALECT_GUILE;
  Value rest = is_guile ? system_value(vm, "%cond-expand-features") : all_features(vm);
  for (; is_pair(rest); rest = cdr(rest))
    if (car(rest) == identifier_symbol(identifier))
      return true;
  return is_guile && has_loaded_srfi(expander, identifier);
}

static bool holds(Expander *expander, Value requirement);

static size_t count_holding(Expander *expander, Value parent, Items requirements) {
  size_t count = 0;
  nest(expander, parent, 1);
  for (size_t i = 0; i < requirements.count; i++)
    count += holds(expander, requirements.at[i]);
  unnest(expander, 1);
  return count;
}

static bool holds(Expander *expander, Value requirement) {
  static const char expected[] = "a feature, (library name), (and ...), (or ...) or (not ...)";
  if (is_identifier(requirement))
    return has_feature(expander, requirement) ||
           map_get(&expander->vm->front->provided_features, identifier_symbol(requirement));
  Items parts = open_list(expander, requirement, expected);
  if (parts.count == 0)
    raise_expected(expander, requirement, expected);
  Items operands = items_from(parts, 1);
  if (is_word(parts.at[0], "and"))
    return count_holding(expander, requirement, operands) == operands.count;
  if (is_word(parts.at[0], "or"))
    return count_holding(expander, requirement, operands) > 0;
  if (is_word(parts.at[0], "not") && operands.count == 1)
    return count_holding(expander, requirement, operands) == 0;
  if (is_word(parts.at[0], "library") && operands.count == 1)
    return library_exists(expander, operands.at[0]);
  raise_expected(expander, requirement, expected);
}

Value choose_clause(Expander *expander, Items clauses) {
  static const char expected[] = "a clause (requirement form ...)";
  for (size_t i = 0; i < clauses.count; i++) {
    Items parts = open_list(expander, clauses.at[i], expected);
    if (parts.count == 0)
      raise_expected(expander, clauses.at[i], expected);
    if (is_word(parts.at[0], "else") || holds(expander, parts.at[0]))
      return cdr(syntax_content(expander->vm, clauses.at[i]));
  }
  return VALUE_NULL;
}

Value splice_cond_expand(Expander *expander, const Use *use) {
  return choose_clause(expander, use->operands);
}

Value read_included(Expander *expander, Items paths, bool fold_case) {
  Vm *vm = expander->vm;
  ListBuilder forms = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < paths.count; i++) {
    Value string = syntax_content(vm, paths.at[i]);
    size_t length = 0;
    const char *path = is_string(string) ? string_to_utf8(vm, string, &length) : NULL;
    if (!path || strlen(path) != length)
      raise_expected(expander, paths.at[i], "a file name, as a string");
    Cursor cursor = source_start(source_include(vm, path, syntax_position(paths.at[i])));
    cursor.directives.enabled = fold_case ? READ_CASE_INSENSITIVE : 0;
    source_set_dialect(vm, cursor.source,
                       source_dialect(vm, position_source(syntax_position(paths.at[i]))));
    for (Value form; (form = read_syntax(vm, &cursor)) != VALUE_EOF;)
      list_add(vm, &forms, form);
    count_work(expander, cursor.offset);
  }
  return forms.head;
}

Value splice_include(Expander *expander, const Use *use) {
  Value forms = read_included(expander, use->operands, use->form->id == FORM_INCLUDE_CI);
  return within_let_syntax(expander, identifier_name(use->keyword), forms);
}

Value splice_include_from_path(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  Value file = use->operands.at[0];
  if (!is_string(as_syntax(file)->content))
    raise_expected(expander, file, "a file name, as a string");
  Value path = string_from_c(vm, find_on_search_path(expander, file));
  Value found = make_syntax(vm, path, syntax_position(file));
  Value forms = read_included(expander, (Items){&found, 1}, false);
  return within_let_syntax(expander, identifier_name(use->keyword), forms);
}

Ast *expand_current_filename(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  char *path = SCRATCH(vm, char, PATH_MAX);
  bool is_file = realpath(source_path(vm, position_source(use->position)), path);
  return constant_tree(expander, is_file ? string_from_c(vm, path) : VALUE_FALSE, use->position);
}
