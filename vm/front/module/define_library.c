// From the declarations of `define-library` to tasks, and from its export specs to names.
#include "vm/front/module/define_library.h"

#include "vm/exec/builtin.h"
#include "vm/front/expand/features.h"
#include "vm/front/module/library.h"
#include "vm/front/module/tasks.h"

enum {
  R6RS_BODY_START = 4 // In (library name (export ...) (import ...) form ...).
};

typedef struct Definition {
  Environment *environment;
  ListBuilder imports; // Tasks, all of which come before those of the body.
  ListBuilder body;
  ListBuilder export_specs;
} Definition;

static void add_task(Vm *vm, Definition *definition, TaskKind kind, Value operand) {
  list_add(vm, kind == TASK_IMPORT ? &definition->imports : &definition->body,
           make_task(vm, kind, definition->environment, operand, VALUE_FALSE));
}

// R6RS's (rename (inner outer) ...) counts as one (rename inner outer) for each pair.
static void add_export_spec(Expander *expander, Definition *definition, Value spec) {
  Vm *vm = expander->vm;
  Items parts = is_identifier(spec) ? (Items){0} : open_list(expander, spec, "a name to export");
  if (parts.count == 0 || !is_word(parts.at[0], "rename") ||
      (parts.count > 1 && is_identifier(parts.at[1]))) {
    list_add(vm, &definition->export_specs, spec);
    return;
  }
  for (size_t i = 1; i < parts.count; i++) {
    Items names = open_list(expander, parts.at[i], "(inner-name outer-name)");
    Value renaming = cons(vm, parts.at[0], make_list(vm, names.count, names.at));
    list_add(vm, &definition->export_specs,
             make_syntax(vm, renaming, syntax_position(parts.at[i])));
  }
}

static void declare_all(Expander *expander, Definition *definition, Value declarations);

static void declare(Expander *expander, Definition *definition, Value syntax) {
  static const char expected[] = "export, import, begin, include, include-ci, "
                                 "include-library-declarations or cond-expand in a library";
  Vm *vm = expander->vm;
  Items parts = open_list(expander, syntax, expected);
  if (parts.count == 0)
    raise_expected(expander, syntax, expected);
  Value word = parts.at[0];
  Items operands = items_from(parts, 1);
  if (is_word(word, "export")) {
    for (size_t i = 0; i < operands.count; i++)
      add_export_spec(expander, definition, operands.at[i]);
  } else if (is_word(word, "import")) {
    for (size_t i = 0; i < operands.count; i++)
      add_task(vm, definition, TASK_IMPORT, operands.at[i]);
  } else if (is_word(word, "begin")) {
    add_task(vm, definition, TASK_FORMS, make_list(vm, operands.count, operands.at));
  } else if (is_word(word, "include") || is_word(word, "include-ci")) {
    add_task(vm, definition, TASK_FORMS,
             read_included(expander, operands, is_word(word, "include-ci")));
  } else if (is_word(word, "include-library-declarations")) {
    declare_all(expander, definition, read_included(expander, operands, false));
  } else if (is_word(word, "cond-expand")) {
    declare_all(expander, definition, choose_clause(expander, operands));
  } else if (!is_word(word, "gives-way") || !environment_is_builtin(definition->environment)) {
    raise_expected(expander, syntax, expected);
  }
}

static void declare_all(Expander *expander, Definition *definition, Value declarations) {
  for (; is_pair(declarations); declarations = cdr(declarations)) {
    nest(expander, car(declarations), 1);
    declare(expander, definition, car(declarations));
    unnest(expander, 1);
  }
}

static bool starts_with_word(Expander *expander, Value syntax, const char *word) {
  Value content = syntax_content(expander->vm, syntax);
  return is_pair(content) && is_word(car(content), word);
}

bool is_r6rs_library(Expander *expander, Value syntax) {
  if (!starts_with_word(expander, syntax, "library"))
    return false;
  Value tail;
  Items parts = open_dotted_list(expander, syntax, &tail);
  return parts.count >= R6RS_BODY_START && starts_with_word(expander, parts.at[2], "export") &&
         starts_with_word(expander, parts.at[3], "import");
}

Value library_define(Expander *expander, Value syntax, Value rest) {
  static const char expected[] = "(define-library name declaration ...)";
  Vm *vm = expander->vm;
  Items parts = open_list(expander, syntax, expected);
  if (parts.count < 2)
    raise_expected(expander, syntax, expected);
  Value name = parts.at[1];
  Definition definition = {library_environment(expander, name), EMPTY_LIST_BUILDER,
                           EMPTY_LIST_BUILDER, EMPTY_LIST_BUILDER};
  definition.environment->library_root = expander->environment->library_root;
  size_t body_start = is_r6rs_library(expander, syntax) ? R6RS_BODY_START : parts.count;
  declare_all(expander, &definition, make_list(vm, body_start - 2, parts.at + 2));
  if (body_start < parts.count)
    add_task(vm, &definition, TASK_FORMS,
             make_list(vm, parts.count - body_start, parts.at + body_start));
  Value end =
      make_task(vm, TASK_EXPORT, definition.environment, name, definition.export_specs.head);
  if (!environment_is_builtin(definition.environment)) {
    // As in Guile, the library is the current module while its body runs.
    Value resume = make_resume_task(vm);
    Value library = environment_to_value(definition.environment);
    list_add(vm, &definition.imports,
             make_task(vm, TASK_RESUME, definition.environment, library, as_task(resume)->detail));
    list_add(vm, &definition.body, resume);
  }
  return list_finish(&definition.imports, list_finish(&definition.body, cons(vm, end, rest)));
}

// The inner and the outer name of an export spec.
static Items open_export(Expander *expander, Value spec) {
  static const char expected[] = "a name, or (rename inner-name outer-name)";
  if (is_identifier(spec)) {
    Items names = {SCRATCH(expander->vm, Value, 2), 2};
    names.at[0] = names.at[1] = spec;
    return names;
  }
  Items parts = open_list(expander, spec, expected);
  if (parts.count != 3 || !is_word(parts.at[0], "rename") || !is_identifier(parts.at[1]) ||
      !is_identifier(parts.at[2]))
    raise_expected(expander, spec, expected);
  return items_from(parts, 1);
}

void library_export(Expander *expander, Value name, Value specs) {
  Vm *vm = expander->vm;
  Map exported = scratch_map(vm);
  const Environment *library = expander->environment;
  if (environment_is_builtin(library) && specs == VALUE_NULL) // It only gathers other libraries.
    for (size_t i = 0; i < library->imports.count; i++)
      map_copy(&exported, &library->imports.items[i]->bindings);
  for (; is_pair(specs); specs = cdr(specs)) {
    Items names = open_export(expander, car(specs));
    Binding *binding = environment_find(vm, expander->environment, identifier_symbol(names.at[0]));
    if (!binding && position_is_system(vm, syntax_position(names.at[0])))
      continue; // Guile's own libraries export a few names that nothing defines, such as &who.
    if (!binding)
      raise_syntax_error(expander, names.at[0], "%s exports %s, but neither defines nor imports it",
                         syntax_text(expander, name), syntax_text(expander, names.at[0]));
    Value outer = identifier_symbol(names.at[1]);
    if (environment_is_builtin(expander->environment))
      outer = public_name(vm, outer);
    const Binding *earlier = map_get(&exported, outer);
    if (earlier && earlier != binding)
      raise_syntax_error(expander, names.at[1], "%s exports two things as %s",
                         syntax_text(expander, name), syntax_text(expander, names.at[1]));
    map_set(&exported, outer, binding);
  }
  library_register(expander, name, expander->environment);
  MAP_FOR_EACH (entry, &exported)
    exports_add(vm, expander->environment, entry->key, entry->value);
}
