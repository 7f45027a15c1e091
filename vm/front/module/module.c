// Defining modules, using them, and reaching into them.
#include "vm/front/module/module.h"

#include "vm/front/expand/features.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/stage.h"
#include "vm/front/expand/tree.h"
#include "vm/front/module/callbacks.h"
#include "vm/front/module/current.h"
#include "vm/front/module/import.h"
#include "vm/front/module/library.h"
#include "vm/front/module/tasks.h"
#include "vm/object/scratch_text.h"

// An option is written #:name, or in older code :name.
static bool is_option(Value syntax, const char *name) {
  Value content = as_syntax(syntax)->content;
  if (is_symbol(content) && symbol_name(content)[0] == ':')
    return strcmp(symbol_name(content) + 1, name) == 0;
  return is_keyword(content) && strcmp(symbol_name(content), name) == 0;
}

// Moves `*index` on from an option to its value.
static Value option_value(Expander *expander, Items options, size_t *index) {
  if (*index + 1 == options.count)
    raise_syntax_error(expander, options.at[*index], "expected a value after %s",
                       syntax_text(expander, options.at[*index]));
  return options.at[++*index];
}

typedef struct NamePair {
  Value inner;
  Value outer;
} NamePair;

static NamePair open_name_pair(Expander *expander, Value syntax) {
  if (is_identifier(syntax))
    return (NamePair){syntax, syntax};
  Value pair = syntax_content(expander->vm, syntax);
  if (!is_pair(pair) || !is_identifier(car(pair)) || !is_syntax(cdr(pair)) ||
      !is_identifier(cdr(pair)))
    raise_expected(expander, syntax, "a name, or (old-name . new-name)");
  return (NamePair){car(pair), cdr(pair)};
}

// Exports.

// The binding is the module's own from now on, though its definition may be still to come.
static Binding *own_binding(Vm *vm, Environment *module, Value symbol) {
  Binding *binding = environment_binding(vm, module, symbol);
  if (!binding_is_local(binding))
    binding_declare(vm, binding);
  binding->is_exported = true;
  return binding_original(binding);
}

bool module_export_name(Vm *vm, Environment *module, Value inner, Value outer, ExportStyle style) {
  if (style.is_imported)
    settle_name(vm, module, inner);
  Binding *binding =
      style.is_imported ? environment_find(vm, module, inner) : own_binding(vm, module, inner);
  if (!binding)
    return false;
  binding->replaces |= style.replaces && binding->owner != &vm->front->system->owner;
  exports_add(vm, module, outer, binding);
  return true;
}

static void export_names(Expander *expander, Items names, ExportStyle style) {
  for (size_t i = 0; i < names.count; i++) {
    NamePair name = open_name_pair(expander, names.at[i]);
    Value outer = identifier_symbol(name.outer);
    if (!module_export_name(expander->vm, expander->environment, identifier_symbol(name.inner),
                            outer, style))
      raise_syntax_error(expander, name.inner, "%s cannot be re-exported: it is not imported",
                         syntax_text(expander, name.inner));
  }
}

void module_export(Expander *expander, const SpecialForm *form, Value syntax) {
  ExportStyle style = {form->id == FORM_RE_EXPORT || form->id == FORM_RE_REPLACE,
                       form->id == FORM_REPLACE || form->id == FORM_RE_REPLACE};
  export_names(expander, open_use(expander, form, syntax).operands, style);
}

// Using.

// What `use-modules` takes: a name, or (name option ...). Options that are absent are #f.
typedef struct Interface {
  Value name;
  Value select;
  Value hide;
  Value prefix;
  Value renamer;
} Interface;

static Interface open_interface(Expander *expander, Value syntax) {
  Interface interface = {syntax, VALUE_FALSE, VALUE_FALSE, VALUE_FALSE, VALUE_FALSE};
  Items parts = open_list(expander, syntax, "a module name, such as (ice-9 match)");
  if (parts.count == 0 || !is_pair(syntax_content(expander->vm, parts.at[0])))
    return interface;
  interface.name = parts.at[0];
  for (size_t i = 1; i < parts.count; i++) {
    if (is_option(parts.at[i], "select"))
      interface.select = option_value(expander, parts, &i);
    else if (is_option(parts.at[i], "hide"))
      interface.hide = option_value(expander, parts, &i);
    else if (is_option(parts.at[i], "prefix"))
      interface.prefix = check_identifier(expander, option_value(expander, parts, &i));
    else if (is_option(parts.at[i], "renamer"))
      interface.renamer = option_value(expander, parts, &i);
    else if (is_option(parts.at[i], "version"))
      option_value(expander, parts, &i);
    else
      raise_expected(expander, parts.at[i], "#:select, #:hide, #:prefix or #:renamer");
  }
  return interface;
}

static Map select_names(Expander *expander, const Interface *interface, const Map *all) {
  Map names = scratch_map(expander->vm);
  if (interface->select == VALUE_FALSE) {
    map_copy(&names, all);
  } else {
    Items selected = open_list(expander, interface->select, "a list of names");
    for (size_t i = 0; i < selected.count; i++) {
      NamePair name = open_name_pair(expander, selected.at[i]);
      map_set(&names, identifier_symbol(name.outer), find_imported(expander, all, name.inner));
    }
  }
  if (interface->hide != VALUE_FALSE) {
    Items hidden = open_list(expander, interface->hide, "a list of names");
    for (size_t i = 0; i < hidden.count; i++) {
      find_imported(expander, all, hidden.at[i]);
      map_set(&names, identifier_symbol(hidden.at[i]), NULL);
    }
  }
  return names;
}

static Value rename_symbol(Expander *expander, const Interface *interface, Value renamer,
                           Value symbol) {
  Vm *vm = expander->vm;
  if (renamer != VALUE_FALSE) {
    symbol = call_now(expander, interface->renamer, renamer, 1, &symbol);
    if (!is_symbol(symbol))
      raise_syntax_error(expander, interface->renamer, "a renamer must return a symbol");
  } else if (interface->prefix != VALUE_FALSE) {
    const char *prefix = symbol_name(identifier_symbol(interface->prefix));
    symbol = intern_c(vm, scratch_printf(vm, "%s%s", prefix, symbol_name(symbol)));
  }
  return symbol;
}

static Exports *adapt_exports(Expander *expander, const Interface *interface, const Exports *all) {
  Map names = select_names(expander, interface, &all->bindings);
  Value renamer =
      interface->renamer == VALUE_FALSE ? VALUE_FALSE : evaluate_now(expander, interface->renamer);
  Exports *adapted = exports_create(expander->vm);
  heap_store(expander->vm, &adapted->name, all->name);
  MAP_FOR_EACH (entry, &names)
    map_set(&adapted->bindings, rename_symbol(expander, interface, renamer, entry->key),
            entry->value);
  return adapted;
}

Value module_use(Expander *expander, Value task, Value rest) {
  Value syntax = as_task(task)->operand;
  Interface interface = open_interface(expander, syntax);
  const Environment *module = library_find(expander, interface.name);
  if (!module)
    return library_load(expander, interface.name, cons(expander->vm, task, rest));
  environment_import(expander->vm, expander->environment,
                     interface.name == syntax
                         ? module->exports
                         : adapt_exports(expander, &interface, module->exports));
  notify_observers(expander->vm, expander->environment);
  return rest;
}

// Defining.

// Gives the module the tasks that are left of the file, or of the form typed at the REPL.
static Value enter_module(Expander *expander, Environment *module, Value tasks) {
  Vm *vm = expander->vm;
  ListBuilder moved = EMPTY_LIST_BUILDER;
  for (bool is_last = false; is_pair(tasks) && !is_last; tasks = cdr(tasks)) {
    const Task *task = as_task(car(tasks));
    TaskKind kind = task_kind(car(tasks));
    is_last = kind == TASK_READ;
    if (kind == TASK_RETURN || (is_last && task_source(car(tasks)) == vm->front->program))
      vm->front->toplevel = module;
    list_add(vm, &moved, make_task(vm, kind, module, task->operand, task->detail));
  }
  choose_current_module(vm, module);
  return list_finish(&moved, tasks);
}

typedef struct ModuleHeader {
  Expander *expander; // In the module.
  ListBuilder uses;   // Tasks.
  Value handlers;     // A list of the form for #:duplicates, if there is one.
  ListBuilder forms;  // What needs those modules.
} ModuleHeader;

static void add_use(ModuleHeader *header, Value interface) {
  Vm *vm = header->expander->vm;
  list_add(vm, &header->uses,
           make_task(vm, TASK_USE, header->expander->environment, interface, VALUE_FALSE));
}

static void add_form(ModuleHeader *header, const char *keyword, Value operands, Value place) {
  Vm *vm = header->expander->vm;
  Position position = syntax_position(place);
  Value form = cons(vm, system_identifier(vm, keyword, position), operands);
  list_add(vm, &header->forms, make_syntax(vm, form, position));
}

// Until the module is loaded, each name is a macro for (@ module name).
static void add_autoload(ModuleHeader *header, Value name, Value names) {
  Expander *expander = header->expander;
  Vm *vm = expander->vm;
  Position position = syntax_position(name);
  Value select = make_syntax(vm, intern_c(vm, ":select"), position);
  if (library_find(expander, name))
    add_use(header, make_syntax(vm, LIST(vm, name, select, names), position));
  else
    add_form(header, "%autoload", LIST(vm, name, names), name);
}

static void add_re_exports(ModuleHeader *header, const char *keyword, Value names) {
  Items items = open_list(header->expander, names, "a list of names");
  add_form(header, keyword, make_list(header->expander->vm, items.count, items.at), names);
}

// The handlers are set before any name is re-exported, since they choose what that means.
static void add_duplicates(ModuleHeader *header, Value names) {
  Vm *vm = header->expander->vm;
  Position position = syntax_position(names);
  Value module = environment_to_value(header->expander->environment);
  Value quoted = LIST(vm, system_identifier(vm, "quote", position), names);
  Value call = LIST(vm, system_identifier(vm, "%handle-duplicates!", position),
                    make_syntax(vm, module, position), make_syntax(vm, quoted, position));
  header->handlers = LIST(vm, make_syntax(vm, call, position));
}

static void take_option(ModuleHeader *header, Items options, size_t *index) {
  Expander *expander = header->expander;
  Value option = options.at[*index];
  bool replaces = is_option(option, "replace") || is_option(option, "replace-syntax");
  if (is_option(option, "use-module")) {
    add_use(header, option_value(expander, options, index));
  } else if (is_option(option, "autoload")) {
    Value name = option_value(expander, options, index);
    add_autoload(header, name, option_value(expander, options, index));
  } else if (is_option(option, "export") || is_option(option, "export-syntax") || replaces) {
    Value names = option_value(expander, options, index);
    export_names(expander, open_list(expander, names, "a list of names"),
                 (ExportStyle){.replaces = replaces});
  } else if (is_option(option, "re-export") || is_option(option, "re-export-syntax")) {
    add_re_exports(header, "re-export", option_value(expander, options, index));
  } else if (is_option(option, "re-export-and-replace")) {
    add_re_exports(header, "%re-export!", option_value(expander, options, index));
  } else if (is_option(option, "pure")) {
    expander->environment->visibility = SEES_NOTHING;
  } else if (is_option(option, "duplicates")) {
    add_duplicates(header, option_value(expander, options, index));
  } else if (is_option(option, "version")) {
    Value version = syntax_to_datum(expander->vm, option_value(expander, options, index));
    heap_store(expander->vm, &expander->environment->version, version);
  } else if (is_option(option, "declarative?") || is_option(option, "filename")) {
    option_value(expander, options, index);
  } else if (!is_option(option, "no-backtrace")) {
    raise_expected(expander, option, "an option of define-module, such as #:export");
  }
}

Value module_define(Expander *expander, Value syntax, Value rest) {
  Vm *vm = expander->vm;
  Items operands = open_use(expander, &special_forms[FORM_DEFINE_MODULE], syntax).operands;
  if (operands.count == 0)
    raise_expected(expander, syntax, "(define-module name option ...)");
  Environment *module = library_begin_module(expander, operands.at[0], rest);
  Expander inside = expander_start(vm, module);
  ModuleHeader header = {&inside, EMPTY_LIST_BUILDER, VALUE_NULL, EMPTY_LIST_BUILDER};
  for (size_t i = 1; i < operands.count; i++)
    take_option(&header, operands, &i);
  list_add(vm, &header.uses, make_task(vm, TASK_FORMS, module, header.handlers, VALUE_FALSE));
  Value last = make_task(vm, TASK_FORMS, module, header.forms.head, VALUE_FALSE);
  return list_finish(&header.uses, cons(vm, last, enter_module(expander, module, rest)));
}

// Reaching in.

Environment *module_require(Expander *expander, Value name) {
  Vm *vm = expander->vm;
  if (!library_find(expander, name)) {
    Value load = compile_tasks(vm, library_load(expander, name, VALUE_NULL));
    call_now(expander, name, load, 0, NULL);
  }
  return library_inside(expander, name);
}

Value module_reference(Expander *expander, const SpecialForm *form, Value syntax) {
  Vm *vm = expander->vm;
  Use use = open_use(expander, form, syntax);
  Value identifier = check_identifier(expander, use.operands.at[1]);
  Value symbol = identifier_symbol(identifier);
  Environment *module = module_require(expander, use.operands.at[0]);
  Environment *searched = form->id == FORM_PRIVATE_NAME ? module : module->exports->interface;
  if (searched)
    settle_name(vm, searched, symbol);
  Binding *binding = form->id == FORM_PRIVATE_NAME ? environment_binding(vm, module, symbol)
                                                   : map_get(&module->exports->bindings, symbol);
  if (!binding)
    raise_syntax_error(expander, identifier, "%s does not export %s",
                       syntax_text(expander, use.operands.at[0]), symbol_name(symbol));
  if (binding->system_only) { // As an import, so that no `set!` reaches the system's own.
    Binding *original = binding;
    binding = binding_create(vm, symbol);
    binding->kind = BINDING_IMPORTED;
    binding->original = original;
  }
  return identifier_for_binding(expander, identifier, binding);
}

bool is_deferred_reference(Expander *expander, const SpecialForm *form, Value syntax) {
  return library_is_deferred(expander, open_use(expander, form, syntax).operands.at[0]);
}

// A deferred reference has a vector of the module's name, the symbol, whether that is private, and
// the variable once it is found.
Ast *expand_module_reference(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  if (!is_deferred_reference(expander, use->form, use->syntax))
    return expand(expander, module_reference(expander, use->form, use->syntax));
  Value symbol = identifier_symbol(check_identifier(expander, use->operands.at[1]));
  Value reference = LIST(vm, syntax_to_datum(vm, use->operands.at[0]), symbol,
                         make_boolean(use->form->id == FORM_PRIVATE_NAME), VALUE_FALSE);
  Ast *call = SYSTEM_CALL(expander, "%deferred-value", use->position,
                          constant_tree(expander, vector_of_items(vm, reference), use->position));
  return outside_tail_position(expander, call);
}

Ast *expand_module_command(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  Value keyword = system_identifier(vm, use->form->name, use->position);
  Value form = cons(vm, keyword, cdr(syntax_content(vm, use->syntax)));
  Ast *constant = constant_tree(expander, make_syntax(vm, form, use->position), use->position);
  return SYSTEM_CALL(expander, "primitive-eval", use->position, constant);
}

// Without `eval` and `load` among the situations, the forms run only if they would while expanding.
Value splice_eval_when(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  Items situations = open_list(expander, use->operands.at[0], "a list of situations");
  bool expands = false;
  bool runs = false;
  for (size_t i = 0; i < situations.count; i++) {
    expands |= is_word(situations.at[i], "expand") && expander->nesting == 0;
    runs |= is_word(situations.at[i], "eval") || is_word(situations.at[i], "load");
  }
  ListBuilder forms = EMPTY_LIST_BUILDER;
  for (size_t i = 1; i < use->operands.count && (expands || runs); i++)
    list_add(vm, &forms, use->operands.at[i]);
  if (expands) { // An import, even of nothing, has what precedes it run before more is expanded.
    Value import = LIST(vm, system_identifier(vm, "import", use->position));
    list_add(vm, &forms, make_syntax(vm, import, use->position));
  }
  return forms.head;
}
