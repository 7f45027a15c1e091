// The form becomes the inner procedure of (lambda (name ...) (set! name name) ... (lambda ()
// form)). The outer one is never called; its assignments only make every variable live in a box.
#include "vm/front/within.h"

#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"

typedef ARRAY(Value) Values;

// It opens no plain data, which may be circular.
static Values mentioned_symbols(Vm *vm, Value form) {
  Values symbols = {0};
  Values pending = {0};
  SCRATCH_PUSH(vm, pending, form);
  while (pending.count > 0) {
    Value item = pending.items[--pending.count];
    if (is_symbol(item)) {
      SCRATCH_PUSH(vm, symbols, item);
    } else if (is_syntax(item)) {
      SCRATCH_PUSH(vm, pending, as_syntax(item)->content);
    } else if (is_pair(item)) {
      SCRATCH_PUSH(vm, pending, cdr(item));
      SCRATCH_PUSH(vm, pending, car(item));
    } else if (is_vector(item)) {
      SCRATCH_PUSH(vm, pending, items_of_vector(vm, item));
    }
  }
  return symbols;
}

static bool is_among(Value symbol, Value names) {
  while (is_pair(names) && car(names) != symbol)
    names = cdr(names);
  return is_pair(names);
}

static Environment *environment_for(Vm *vm, Values symbols, const Code *code, Value names) {
  while (code && !code->environment)
    code = code->parent;
  Environment *toplevel = vm->front->toplevel;
  for (size_t i = 0; code && i < symbols.count; i++) {
    Value symbol = symbols.items[i];
    const Binding *there = environment_find(vm, code->environment, symbol);
    const Binding *here = environment_find(vm, toplevel, symbol);
    if (there && there != here && !(here && there->system_only) && !is_among(symbol, names))
      return code->environment;
  }
  return toplevel;
}

bool differs_within(Vm *vm, Value form, const Code *code, Value names) {
  Values symbols = mentioned_symbols(vm, form);
  for (size_t i = 0; i < symbols.count; i++)
    if (is_among(symbols.items[i], names))
      return true;
  return environment_for(vm, symbols, code, names) != vm->front->toplevel;
}

// A definition goes to the top level, whatever its value sees. Null for that of a procedure.
static Ast *expand_variable_definition(Expander *expander, Value syntax) {
  Environment *environment = expander->environment;
  Ast *tree = new_tree(expander, AST_DEFINE, syntax_position(syntax));
  expander->environment = expander->vm->front->toplevel;
  Binding *binding = toplevel_binding(expander, defined_identifier(expander, syntax));
  expander->environment = environment;
  tree->global.cell = binding_declare(expander->vm, binding);
  tree->global.value = expand_defined_value(expander, syntax);
  return tree->global.value->kind == AST_LAMBDA ? NULL : tree;
}

static Ast *expand_forms(Expander *expander, Value form) {
  Trees trees = {0};
  Scan scan = {.forms = LIST(expander->vm, form), .outer = VALUE_NULL};
  while (scan_next(expander, &scan)) {
    Ast *tree = NULL;
    if (scan_found(&scan, FORM_DEFINE))
      tree = expand_variable_definition(expander, scan.syntax);
    else if (!scan.form || scan.form->expand)
      tree = expand(expander, scan.syntax);
    if (!tree)
      return NULL;
    SCRATCH_PUSH(expander->vm, trees, tree);
  }
  Position position = syntax_position(form);
  return trees.count ? list_tree(expander, AST_SEQUENCE, position, trees.count, trees.items) : NULL;
}

static Ast *toplevel_tree(Expander *expander, AstClause clause, Position position) {
  Ast *lambda = lambda_tree(expander, ORIGIN_TOPLEVEL, 1, position);
  lambda->lambda.clauses[0] = clause;
  return lambda;
}

Value compile_within(Vm *vm, Value form, const Code *code, Value names) {
  Environment *environment = environment_for(vm, mentioned_symbols(vm, form), code, names);
  Expander expander = expander_start(vm, environment);
  expander.fallback = vm->front->toplevel;
  uint32_t count = (uint32_t)list_length(names);
  Variable **variables = SCRATCH(vm, Variable *, count);
  Ast **steps = new_trees(&expander, count + 1);
  open_scope(&expander);
  for (size_t i = 0; i < count; i++, names = cdr(names)) {
    variables[i] = bind_variable(&expander, make_syntax(vm, car(names), NO_POSITION));
    steps[i] = new_tree(&expander, AST_SET_LOCAL, NO_POSITION);
    steps[i]->local.variable = variables[i];
    steps[i]->local.value = local_tree(&expander, variables[i], NO_POSITION);
  }
  Ast *tree = expand_forms(&expander, form);
  if (!tree)
    return VALUE_FALSE;

  AstClause inner = {.body = result_for_c(&expander, tree)};
  steps[count] = toplevel_tree(&expander, inner, syntax_position(form));
  Ast *body = list_tree(&expander, AST_SEQUENCE, NO_POSITION, count + 1, steps);
  AstClause outer = {variables, count, false, body, NULL};
  Value maker = compile_procedure(vm, toplevel_tree(&expander, outer, NO_POSITION));
  Code *compiled = procedure_code(maker)->children.items[0];
  code_set_environment(compiled, environment);
  Value procedure = make_closure(vm, compiled, compiled->free_names.count);
  for (size_t i = 0; i < compiled->free_names.count; i++)
    as_closure(procedure)->free[i] = VALUE_FALSE;
  return procedure;
}
