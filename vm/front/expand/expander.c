// The expander's main loop: macro uses, special forms, variables and calls; and its limits.
#include "vm/front/expand/expander.h"

#include "vm/base/c_stack.h"
#include "vm/exec/error.h"
#include "vm/front/expand/forms.h"
#include "vm/front/expand/rules.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/transformer.h"
#include "vm/front/expand/tree.h"
#include "vm/front/module/module.h"
#include "vm/front/read/spelling.h"
#include "vm/front/system.h"
#include "vm/io/nearest.h"
#include "vm/io/print.h"
#include "vm/object/scratch_text.h"

#include <stdarg.h>

enum {
  MAX_NESTING = 4000,
  SHALLOW_NESTING = 64,     // Any C stack is taken to have room for this many levels.
  C_STACK_PER_LEVEL = 1120, // Bytes, in the expander or the compiler; clang needs 1,056.
  MAX_WORK_MEGABYTES = 256,
  SHOWN_COLUMNS = 60,
};

_Static_assert(2 * MAX_NESTING < MAX_AST_DEPTH, "the compiler takes every tree");

const SpecialForm special_forms[FORM_COUNT] = {
#define EXPRESSION(id, name, function, ...) {FORM_##id, name, function, NULL, __VA_ARGS__},
#define SPLICE(id, name, function, ...) {FORM_##id, name, NULL, function, __VA_ARGS__},
#define KEYWORD(id, name, place) {FORM_##id, name, NULL, NULL, 0, ANY, place},
    SPECIAL_FORMS(EXPRESSION, SPLICE, KEYWORD)};

// Errors and limits.

// A pasted character among a form's items may be what makes the form wrong.
static const char *pasting_hint(Vm *vm, Value syntax) {
  for (Value items = as_syntax(syntax)->content; is_pair(items); items = cdr(items)) {
    const char *hint = is_identifier(car(items))
                           ? lookalike_hint(vm, symbol_name(identifier_symbol(car(items))))
                           : NULL;
    if (hint)
      return hint;
  }
  return "";
}

void raise_syntax_error(Expander *expander, Value syntax, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = scratch_vprintf(expander->vm, format, arguments);
  va_end(arguments);
  raise_error_at(expander->vm, syntax_position(syntax), ERROR_SYNTAX, VALUE_NULL, "%s%s", message,
                 pasting_hint(expander->vm, syntax));
}

// Raises the error for what is no expression, but might be part of a special form. If it is in a
// call of an undefined name, then that name is the likelier fault.
static _Noreturn void raise_not_expression(Expander *expander, Value syntax, const char *message) {
  Vm *vm = expander->vm;
  Value operator= expander->doubtful_operator;
  if (!operator)
    raise_syntax_error(expander, syntax, "%s", message);
  Nearest nearest = {.wanted = symbol_name(identifier_symbol(operator))};
  const char *hint = typography_hint(vm, expander->environment, nearest.wanted);
  for (size_t i = 0; i < FORM_COUNT; i++)
    if (special_forms[i].name[0] != '%')
      nearest_consider(&nearest, special_forms[i].name);
  if (hint || nearest.name)
    raise_syntax_error(expander, operator, "unknown keyword %s%s", syntax_text(expander, operator),
                       hint ? hint : nearest_hint(vm, &nearest));
  raise_syntax_error(expander, syntax, "%s; it is in a call of %s, which is not defined as a macro",
                     message, syntax_text(expander, operator));
}

const char *syntax_text(Expander *expander, Value syntax) {
  return bounded_text(expander->vm, syntax_to_datum(expander->vm, syntax), SHOWN_COLUMNS);
}

void raise_expected(Expander *expander, Value syntax, const char *expected) {
  raise_syntax_error(expander, syntax, "expected %s, got %s", expected,
                     syntax_text(expander, syntax));
}

void raise_malformed(Expander *expander, const Use *use) {
  raise_syntax_error(expander, use->syntax, "malformed %s: expected (%s %s)", use->form->name,
                     use->form->name, use->form->usage);
}

Value check_identifier(Expander *expander, Value syntax) {
  if (!is_identifier(syntax))
    raise_expected(expander, syntax, "a name");
  return syntax;
}

void check_work(Expander *expander, Value syntax) {
  if (expander->work > (size_t)MAX_WORK_MEGABYTES << 20)
    raise_syntax_error(expander, syntax,
                       "expansion passed its limit of %d MB for one top-level form; "
                       "does a macro expand without end?",
                       MAX_WORK_MEGABYTES);
  // The VM loads system procedures while it handles an interrupt.
  if (!environment_is_builtin(expander->environment))
    check_interrupt(expander->vm);
}

void nest(Expander *expander, Value syntax, uint32_t levels) {
  expander->nesting += levels;
  if (expander->nesting > MAX_NESTING)
    raise_syntax_error(expander, syntax,
                       "code nests more than %d levels deep once its macros are expanded",
                       MAX_NESTING);
  if (expander->nesting > SHALLOW_NESTING &&
      expander->nesting > c_stack_room(expander) / C_STACK_PER_LEVEL)
    raise_syntax_error(expander, syntax,
                       "code nests more than %zu levels deep, which is all that the C stack has "
                       "room for; raise ulimit -s, or the thread's stack size",
                       c_stack_room(expander) / C_STACK_PER_LEVEL);
  check_work(expander, syntax);
}

// Taking lists apart.

Items open_dotted_list(Expander *expander, Value syntax, Value *tail) {
  Value list = syntax_content(expander->vm, syntax);
  size_t count = count_pairs(list);
  Items items = {SCRATCH(expander->vm, Value, count), count};
  count_work(expander, count * sizeof(Value));
  for (size_t i = 0; i < count; i++, list = cdr(list))
    items.at[i] = car(list);
  *tail = count > 0 || list == VALUE_NULL ? list : syntax;
  return items;
}

Items open_list(Expander *expander, Value syntax, const char *expected) {
  Value tail;
  Items items = open_dotted_list(expander, syntax, &tail);
  if (tail != VALUE_NULL)
    raise_expected(expander, syntax, expected);
  return items;
}

Use open_use(Expander *expander, const SpecialForm *form, Value syntax) {
  Value tail;
  Items items = open_dotted_list(expander, syntax, &tail);
  Use use = {form, syntax, syntax_position(syntax), items.at[0], items_from(items, 1)};
  if (tail != VALUE_NULL || use.operands.count < form->minimum ||
      use.operands.count > form->maximum)
    raise_malformed(expander, &use);
  return use;
}

// Keywords.

static const SpecialForm *meant_form(Meaning meaning) {
  const Binding *original = meaning.local ? NULL : binding_original(meaning.binding);
  return original && original->kind == BINDING_FORM ? original->form : NULL;
}

// Its rules or its transformer, or #f.
static Value meant_macro(Expander *expander, Meaning meaning) {
  for (const Override *override = expander->overrides; override; override = override->outer)
    if (same_meaning(override->meaning, meaning))
      return override->macro;
  if (meaning.local)
    return meaning.local->variable ? VALUE_FALSE : meaning.local->macro;
  Binding *original = binding_original(meaning.binding);
  return original->kind == BINDING_MACRO ? binding_macro(expander->vm, original) : VALUE_FALSE;
}

Value named_macro(Expander *expander, Value identifier) {
  return meant_macro(expander, resolve(expander, identifier));
}

bool is_form_keyword(Expander *expander, Value syntax, FormId id) {
  if (!is_identifier(syntax))
    return false;
  Meaning meaning = resolve(expander, syntax);
  return !meaning.local &&
         (meant_form(meaning) == &special_forms[id] ||
          strcmp(symbol_name(identifier_symbol(syntax)), special_forms[id].name) == 0);
}

bool is_marked(Expander *expander, Value list, FormId keyword) {
  return is_pair(list) && is_pair(cdr(list)) && cdr(cdr(list)) == VALUE_NULL &&
         is_form_keyword(expander, car(list), keyword);
}

bool is_use_of(Expander *expander, Value list, FormId keyword) {
  return is_pair(list) && is_form_keyword(expander, car(list), keyword) && list_length(list) > 0;
}

CodeOrigin origin_of(const Expander *expander, Value keyword) {
  if (environment_is_builtin(expander->environment))
    return ORIGIN_BUILTIN;
  return is_system_identifier(keyword) ? ORIGIN_WRAPPER : ORIGIN_USER;
}

// `syntax` itself, unless it is (@ module name) or (@@ module name): those stand for identifiers.
static Value as_name(Expander *expander, Value syntax, bool must_load) {
  Value content = syntax_content(expander->vm, syntax);
  if (!is_pair(content) || !is_identifier(car(content)))
    return syntax;
  const SpecialForm *form = meant_form(resolve(expander, car(content)));
  bool is_reference = form && form->expand == expand_module_reference &&
                      (must_load || !is_deferred_reference(expander, form, syntax));
  return is_reference ? module_reference(expander, form, syntax) : syntax;
}

const SpecialForm *expand_head(Expander *expander, Value *syntax) {
  for (Value first_use = *syntax;;) {
    Value content = syntax_content(expander->vm, *syntax);
    Value head = is_pair(content) ? as_name(expander, car(content), false) : *syntax;
    if (!is_identifier(head))
      return NULL;
    Meaning meaning = resolve(expander, head);
    Value macro = meant_macro(expander, meaning);
    if (!is_pair(content) && !is_transformer(macro)) // Only a procedure takes a name alone.
      return NULL;
    if (macro == VALUE_FALSE)
      return meant_form(meaning);
    check_work(expander, first_use);
    *syntax = is_transformer(macro) ? apply_transformer(expander, macro, *syntax)
                                    : apply_rules(expander, macro, *syntax);
  }
}

static _Noreturn void raise_misplaced(Expander *expander, Value syntax, const SpecialForm *form) {
  bool is_definition = form->splice; // Other splicing forms are expressions too.
  const char *place = (is_definition ? &special_forms[FORM_DEFINE] : form)->usage;
  raise_not_expression(expander, syntax,
                       scratch_printf(expander->vm, "%s is allowed only %s", form->name, place));
}

// Variables.

// As in Guile, a variable that a module's macro mentions, and that the module does not have, is
// that of the top level where the macro is used.
static Meaning at_place_of_use(Expander *expander, Meaning meaning) {
  if (meaning.binding->kind != BINDING_UNDECLARED || !meaning.environment->is_module ||
      meaning.binding->owner != &meaning.environment->owner)
    return meaning;
  Binding *here = environment_binding(expander->vm, expander->environment, meaning.binding->name);
  BindingKind kind = binding_original(here)->kind;
  bool is_syntax = kind == BINDING_MACRO || kind == BINDING_FORM;
  return is_syntax ? meaning : (Meaning){NULL, here, expander->environment};
}

static Meaning resolve_variable(Expander *expander, Value identifier) {
  Meaning meaning = resolve(expander, identifier);
  const SpecialForm *form = meant_form(meaning);
  if (form && !form->expand && !form->splice)
    raise_misplaced(expander, identifier, form);
  if (form || meant_macro(expander, meaning) != VALUE_FALSE)
    raise_syntax_error(expander, identifier, "%s is syntax, not a variable",
                       syntax_text(expander, identifier));
  if (!meaning.local)
    return at_place_of_use(expander, meaning);
  if (meaning.local->is_pattern)
    raise_syntax_error(expander, identifier, "%s is a pattern variable, for use only in a template",
                       syntax_text(expander, identifier));
  if (meaning.local->depth <= expander->stage_depth)
    raise_syntax_error(expander, identifier, "%s has no value yet when this macro is expanded",
                       syntax_text(expander, identifier));
  meaning.local->is_used = true;
  return meaning;
}

static Ast *global_tree(Expander *expander, AstKind kind, Meaning meaning, Position position) {
  Ast *tree = new_tree(expander, kind, position);
  tree->global.cell = meaning.binding->system_only
                          ? system_cell(expander->vm, meaning.binding, expander->load)
                          : binding_cell(expander->vm, meaning.binding);
  tree->global.internal = environment_is_builtin(meaning.environment);
  return tree;
}

static Ast *expand_variable(Expander *expander, Value identifier) {
  Meaning meaning = resolve_variable(expander, identifier);
  if (meaning.local)
    return local_tree(expander, meaning.local->variable, syntax_position(identifier));
  expander->undeclared_uses += meaning.binding->kind == BINDING_UNDECLARED;
  return global_tree(expander, AST_GLOBAL, meaning, syntax_position(identifier));
}

// Assigning to a system variable first gives the environment a copy, so Sonde's code never sees it.
// The exceptions are the settings, such as *random-state*, which are there to be assigned.
static void separate_from_system(Vm *vm, Meaning meaning) {
  Binding *binding = meaning.binding;
  if (binding->kind != BINDING_IMPORTED || !binding->original->system_only)
    return;
  const char *name = symbol_name(binding->original->name);
  if (name[0] == '*' && name[1] != '\0')
    return;
  Global *cell = binding_declare(vm, binding);
  global_define(vm, cell, cell->value);
}

// (set! (procedure argument ...) value) is ((setter procedure) argument ... value).
static Ast *expand_set_of_call(Expander *expander, const Use *use) {
  Items call = open_list(expander, use->operands.at[0], "a name or a call");
  Ast *setter = SYSTEM_CALL(expander, "setter", use->position, expand(expander, call.at[0]));
  Ast **arguments = new_trees(expander, call.count);
  for (size_t i = 1; i < call.count; i++)
    arguments[i - 1] = expand(expander, call.at[i]);
  arguments[call.count - 1] = expand(expander, use->operands.at[1]);
  return call_tree(expander, setter, use->position, call.count, arguments);
}

Ast *expand_set(Expander *expander, const Use *use) {
  Value place = as_name(expander, use->operands.at[0], true);
  if (is_pair(syntax_content(expander->vm, place)))
    return expand_set_of_call(expander, use);
  Value identifier = check_identifier(expander, place);
  Value macro = named_macro(expander, identifier);
  if (is_variable_transformer(macro))
    return expand(expander, apply_transformer(expander, macro, use->syntax));
  Meaning meaning = resolve_variable(expander, identifier);
  Ast *value = expand(expander, use->operands.at[1]);
  if (meaning.local) {
    Ast *tree = new_tree(expander, AST_SET_LOCAL, use->position);
    tree->local.variable = meaning.local->variable;
    tree->local.value = value;
    return tree;
  }
  separate_from_system(expander->vm, meaning);
  Ast *tree = global_tree(expander, AST_SET_GLOBAL, meaning, use->position);
  tree->global.value = value;
  return tree;
}

// Expressions.

Ast *expand_quote(Expander *expander, const Use *use) {
  return constant_tree(expander, syntax_to_datum(expander->vm, use->operands.at[0]), use->position);
}

// A call usually finds its global operator unbound only after its operands have run. If those too
// have undefined names, as in (defin (f x) x), the operator is checked first so that it is blamed.
static Ast *expand_call(Expander *expander, Value syntax) {
  Value tail;
  Items items = open_dotted_list(expander, syntax, &tail);
  if (tail != VALUE_NULL)
    raise_not_expression(expander, syntax,
                         scratch_printf(expander->vm, "expected a call without a dot, got %s",
                                        syntax_text(expander, syntax)));
  if (items.count == 0)
    raise_not_expression(expander, syntax, "() is not an expression; the empty list is '()");
  size_t before = expander->undeclared_uses;
  Ast *procedure = expand(expander, items.at[0]);
  size_t with_operator = expander->undeclared_uses;
  bool is_doubtful = is_identifier(items.at[0]) && with_operator > before;
  Value outer = expander->doubtful_operator;
  if (is_doubtful && !outer)
    expander->doubtful_operator = items.at[0];
  Ast **arguments = expand_each(expander, items_from(items, 1));
  expander->doubtful_operator = outer;
  Ast *call = call_tree(expander, procedure, syntax_position(syntax), items.count - 1, arguments);
  call->call.checks_first = is_doubtful && expander->undeclared_uses > with_operator;
  return call;
}

static Ast *expand_special(Expander *expander, const SpecialForm *form, Value syntax) {
  if (form->id == FORM_IMPORT && environment_is_guile(expander->environment))
    return expand_module_command(
        expander, &(Use){.form = form, .syntax = syntax, .position = syntax_position(syntax)});
  if (!form->expand && !form->splice)
    raise_misplaced(expander, syntax, form);
  Use use = open_use(expander, form, syntax);
  if (form->expand)
    return form->expand(expander, &use);
  if (form->id == FORM_DEFINE_VALUES || form->id == FORM_DEFINE_ONCE ||
      form->id == FORM_DEFINE_RECORD_TYPE)
    raise_misplaced(expander, syntax, form);
  Value forms = make_syntax(expander->vm, form->splice(expander, &use), use.position);
  return expand_sequence(expander, open_list(expander, forms, "forms"), use.position);
}

static Ast *expand_ordinary(Expander *expander, Value syntax) {
  if (is_identifier(syntax))
    return expand_variable(expander, syntax);
  Value content = syntax_content(expander->vm, syntax);
  if (is_pair(content) || content == VALUE_NULL)
    return expand_call(expander, syntax);
  return constant_tree(expander, syntax_to_datum(expander->vm, syntax), syntax_position(syntax));
}

Position written_position(Expander *expander, Value syntax) {
  Value content = syntax_content(expander->vm, syntax);
  Value head = is_pair(content) ? car(content) : syntax;
  return is_identifier(head) && is_system_identifier(head) ? NO_POSITION : syntax_position(syntax);
}

Ast *expand(Expander *expander, Value syntax) {
  nest(expander, syntax, 1);
  Position use = written_position(expander, syntax);
  const SpecialForm *form = expand_head(expander, &syntax);
  Ast *tree = form ? expand_special(expander, form, syntax) : expand_ordinary(expander, syntax);
  if (tree->written == NO_POSITION)
    tree->written = written_position(expander, syntax);
  unnest(expander, 1);
  return written_in(tree, use);
}

Ast **expand_each(Expander *expander, Items items) {
  Ast **trees = new_trees(expander, items.count);
  for (size_t i = 0; i < items.count; i++)
    trees[i] = expand(expander, items.at[i]);
  return trees;
}

Ast *expand_sequence(Expander *expander, Items items, Position position) {
  return list_tree(expander, AST_SEQUENCE, position, items.count, expand_each(expander, items));
}

static bool is_call_of_values(const Ast *tree, size_t count) {
  return tree->kind == AST_CALL && tree->call.count == count &&
         tree->call.procedure->kind == AST_GLOBAL &&
         strcmp(symbol_name(tree->call.procedure->global.cell->name), "values") == 0;
}

void label_results(Ast *tree, Items variables) {
  while (tree && tree->kind != AST_LAMBDA && !is_call_of_values(tree, variables.count)) {
    if (tree->kind == AST_IF)
      label_results(side_arm(tree), variables);
    if (tree->kind == AST_SEQUENCE)
      tree = tree->list.items[tree->list.count - 1];
    else if (tree->kind == AST_LETREC || tree->kind == AST_NAMED_LET)
      tree = tree->let.body;
    else
      tree = next_link(tree);
  }
  if (tree && tree->kind == AST_CALL)
    for (size_t i = 0; i < variables.count; i++)
      label_results(tree->call.arguments[i], (Items){&variables.at[i], 1});
  else if (tree && variables.count == 1 && is_users_identifier(variables.at[0]))
    tree->lambda.provenance->variable = identifier_symbol(variables.at[0]);
}

Ast *expand_named(Expander *expander, Value syntax, Value identifier) {
  Ast *tree = expand(expander, syntax);
  if (tree->kind == AST_LAMBDA && tree->lambda.name == VALUE_FALSE &&
      !is_system_identifier(check_identifier(expander, identifier)))
    name_lambda(tree, identifier);
  label_results(tree, (Items){&identifier, 1});
  return tree;
}
