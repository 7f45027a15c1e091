// Constructors for the nodes of ast.h.
#include "vm/front/expand/tree.h"

#include "vm/front/expand/forms.h"
#include "vm/front/expand/scope.h"
#include "vm/front/system.h"

Ast *new_tree(Expander *expander, AstKind kind, Position position) {
  Ast *tree = SCRATCH(expander->vm, Ast, 1);
  tree->kind = kind;
  tree->position = position;
  count_work(expander, sizeof *tree);
  return tree;
}

Ast **new_trees(Expander *expander, size_t count) {
  count_work(expander, count * sizeof(Ast *));
  return SCRATCH(expander->vm, Ast *, count);
}

Ast **copy_trees(Expander *expander, size_t count, Ast *const *trees) {
  return memcpy(new_trees(expander, count), trees, count * sizeof *trees);
}

Ast *written_in(Ast *tree, Position position) {
  if (position != NO_POSITION)
    tree->outermost = position;
  return tree;
}

Ast *choice_of(Ast *tree, Value keyword) {
  tree->is_choice |= !is_system_identifier(keyword);
  return tree;
}

Variable *new_temporary(Expander *expander) {
  Variable *variable = SCRATCH(expander->vm, Variable, 1);
  variable->name = VALUE_FALSE;
  return variable;
}

Ast *constant_tree(Expander *expander, Value constant, Position position) {
  Ast *tree = new_tree(expander, AST_CONSTANT, position);
  tree->constant = constant;
  return tree;
}

Ast *local_tree(Expander *expander, Variable *variable, Position position) {
  Ast *tree = new_tree(expander, AST_LOCAL, position);
  tree->local.variable = variable;
  return tree;
}

Ast *if_tree(Expander *expander, Ast *test, Ast *consequent, Ast *alternative, Position position) {
  Ast *tree = new_tree(expander, AST_IF, position);
  tree->branch.test = test;
  tree->branch.consequent = consequent;
  tree->branch.alternative = alternative;
  return tree;
}

Ast *list_tree(Expander *expander, AstKind kind, Position position, size_t count, Ast **items) {
  if (count == 0)
    return constant_tree(expander, kind == AST_OR ? VALUE_FALSE : VALUE_UNSPECIFIED, position);
  if (count == 1)
    return items[0];
  Ast *tree = new_tree(expander, kind, position);
  tree->list.items = items;
  tree->list.count = count;
  return tree;
}

Ast *call_tree(Expander *expander, Ast *procedure, Position position, size_t count,
               Ast **arguments) {
  Ast *tree = new_tree(expander, AST_CALL, position);
  tree->call.procedure = procedure;
  tree->call.arguments = arguments;
  tree->call.count = count;
  return tree;
}

Ast *system_call_tree(Expander *expander, const char *name, Position position, size_t count,
                      Ast **arguments) {
  Vm *vm = expander->vm;
  Binding *binding = environment_binding(vm, vm->front->system, intern_c(vm, name));
  if (!binding->system_only)
    fatal("%s is not a built-in variable", name);
  Ast *procedure = new_tree(expander, AST_GLOBAL, position);
  procedure->global.cell = system_cell(vm, binding, expander->load);
  procedure->global.internal = true;
  return call_tree(expander, procedure, position, count, arguments);
}

Ast *failure_tree(Expander *expander, Ast *call) {
  Ast *after = constant_tree(expander, VALUE_UNSPECIFIED, call->position);
  return list_tree(expander, AST_SEQUENCE, call->position, TREES(expander, call, after));
}

Ast *keeping_values(Ast *tree) {
  tree->keeps_values = true;
  return tree;
}

Ast *give_values_tree(Expander *expander, Variable *result, Position position) {
  return SYSTEM_CALL(expander, "%give-values", position, local_tree(expander, result, position));
}

Ast *result_for_c(Expander *expander, Ast *tree) {
  Variable *result = new_temporary(expander);
  Ast *body = local_tree(expander, result, tree->position);
  return let_one_tree(expander, result, keeping_values(tree), body, tree->position);
}

Ast *outside_tail_position(Expander *expander, Ast *tree) {
  Variable *result = new_temporary(expander);
  Ast *body = give_values_tree(expander, result, tree->position);
  return let_one_tree(expander, result, keeping_values(tree), body, tree->position);
}

Ast *let_tree(Expander *expander, AstKind kind, size_t count, Position position) {
  Ast *tree = new_tree(expander, kind, position);
  tree->let.variables = SCRATCH(expander->vm, Variable *, count);
  tree->let.values = new_trees(expander, count);
  tree->let.count = count;
  return tree;
}

Ast *let_one_tree(Expander *expander, Variable *variable, Ast *value, Ast *body,
                  Position position) {
  Ast *tree = let_tree(expander, AST_LET, 1, position);
  tree->let.variables[0] = variable;
  tree->let.values[0] = value;
  tree->let.body = body;
  return tree;
}

Provenance *new_provenance(Expander *expander) {
  Provenance *provenance = SCRATCH(expander->vm, Provenance, 1);
  count_work(expander, sizeof *provenance);
  provenance->definition = expander->definition;
  provenance->module = expander->environment->written_name;
  return provenance;
}

Ast *lambda_tree(Expander *expander, CodeOrigin origin, size_t clause_count, Position position) {
  Ast *tree = new_tree(expander, AST_LAMBDA, position);
  tree->lambda.name = VALUE_FALSE;
  tree->lambda.origin = origin;
  tree->lambda.clauses = SCRATCH(expander->vm, AstClause, clause_count);
  tree->lambda.clause_count = clause_count;
  tree->lambda.provenance = new_provenance(expander);
  return tree;
}

Ast *keyword_lambda_tree(Expander *expander, Value keyword, size_t clause_count,
                         Position position) {
  Ast *tree = lambda_tree(expander, origin_of(expander, keyword), clause_count, position);
  tree->lambda.provenance->macro_use = macro_use_position(keyword);
  return tree;
}

void name_lambda(Ast *lambda, Value identifier) {
  lambda->lambda.name = identifier_symbol(identifier);
  lambda->lambda.provenance->has_macro_name = macro_use_position(identifier) != NO_POSITION;
}

Ast *wrapper_tree(Expander *expander, AstClause clause, Position position) {
  bool builtin = environment_is_builtin(expander->environment);
  Ast *tree = lambda_tree(expander, builtin ? ORIGIN_BUILTIN : ORIGIN_WRAPPER, 1, position);
  tree->lambda.clauses[0] = clause;
  return tree;
}
