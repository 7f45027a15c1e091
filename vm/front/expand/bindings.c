// The `let` family, `do`, `while` and `parameterize`, and the forms that receive several values.
#include "vm/exec/builtin.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"

// A list of bindings, by columns.
typedef struct Bindings {
  Items names;
  Items values;
} Bindings;

static Bindings open_bindings(Expander *expander, Value syntax, const char *expected) {
  Items rows = open_list(expander, syntax, "a list of bindings");
  Bindings bindings = {rows, {SCRATCH(expander->vm, Value, rows.count), rows.count}};
  for (size_t i = 0; i < rows.count; i++) {
    Items parts = open_list(expander, rows.at[i], expected);
    if (parts.count != 2)
      raise_expected(expander, rows.at[i], expected);
    bindings.names.at[i] = parts.at[0];
    bindings.values.at[i] = parts.at[1];
  }
  return bindings;
}

static Bindings open_let_bindings(Expander *expander, Value syntax) {
  return open_bindings(expander, syntax, "a binding (name value)");
}

static void expand_values(Expander *expander, Ast *let, Bindings bindings) {
  for (size_t i = 0; i < let->let.count; i++)
    let->let.values[i] = expand_named(expander, bindings.values.at[i], bindings.names.at[i]);
}

static void bind_variables(Expander *expander, Ast *let, Items names) {
  for (size_t i = 0; i < let->let.count; i++)
    let->let.variables[i] = bind_variable(expander, names.at[i]);
}

static Ast *expand_body_of(Expander *expander, const Use *use) {
  return expand_body(expander, items_from(use->operands, 1), use->syntax);
}

static Ast *expand_named_let(Expander *expander, const Use *use) {
  if (use->operands.count < 3)
    raise_malformed(expander, use);
  Bindings bindings = open_let_bindings(expander, use->operands.at[1]);
  Ast *tree = let_tree(expander, AST_NAMED_LET, bindings.names.count, use->position);
  tree->let.origin = origin_of(expander, use->operands.at[0]);
  tree->let.provenance = new_provenance(expander);
  tree->let.provenance->macro_use = macro_use_position(use->keyword);
  tree->let.provenance->has_macro_name = macro_use_position(use->operands.at[0]) != NO_POSITION;
  expand_values(expander, tree, bindings);
  open_scope(expander);
  tree->let.name = bind_variable(expander, use->operands.at[0]);
  open_scope(expander);
  bind_variables(expander, tree, bindings.names);
  tree->let.body = expand_body(expander, items_from(use->operands, 2), use->syntax);
  close_scope(expander);
  close_scope(expander);
  return tree;
}

Ast *expand_let(Expander *expander, const Use *use) {
  if (is_identifier(use->operands.at[0]))
    return expand_named_let(expander, use);
  Bindings bindings = open_let_bindings(expander, use->operands.at[0]);
  Ast *tree = let_tree(expander, AST_LET, bindings.names.count, use->position);
  expand_values(expander, tree, bindings);
  open_scope(expander);
  bind_variables(expander, tree, bindings.names);
  tree->let.body = expand_body_of(expander, use);
  close_scope(expander);
  return tree->let.count > 0 ? tree : tree->let.body;
}

Ast *expand_letrec(Expander *expander, const Use *use) {
  Bindings bindings = open_let_bindings(expander, use->operands.at[0]);
  Ast *tree = let_tree(expander, AST_LETREC, bindings.names.count, use->position);
  tree->let.is_parallel = use->form->id == FORM_LETREC;
  open_scope(expander);
  bind_variables(expander, tree, bindings.names);
  expand_values(expander, tree, bindings);
  tree->let.body = expand_body_of(expander, use);
  close_scope(expander);
  return tree->let.count > 0 ? tree : tree->let.body;
}

// Ends a form that has opened a scope for each of `count` bindings.
static void close_scopes(Expander *expander, size_t count) {
  for (size_t i = 0; i < count; i++)
    close_scope(expander);
}

Ast *expand_let_star(Expander *expander, const Use *use) {
  Bindings bindings = open_let_bindings(expander, use->operands.at[0]);
  Ast *tree;
  Ast **hole = &tree;
  for (size_t i = 0; i < bindings.names.count; i++) {
    Value name = bindings.names.at[i];
    Ast *value = expand_named(expander, bindings.values.at[i], name);
    open_scope(expander);
    *hole = let_one_tree(expander, bind_variable(expander, name), value, NULL, use->position);
    hole = &(*hole)->let.body;
  }
  *hole = expand_body_of(expander, use);
  close_scopes(expander, bindings.names.count);
  return tree;
}

// `do`.

static Items open_do_variable(Expander *expander, Value syntax) {
  static const char expected[] = "a loop variable (name first [next])";
  Items parts = open_list(expander, syntax, expected);
  if (parts.count != 2 && parts.count != 3)
    raise_expected(expander, syntax, expected);
  return parts;
}

static Ast *expand_do_iteration(Expander *expander, const Use *use, Variable *loop, Items steps) {
  static const char expected[] = "an exit clause (test result ...)";
  Items exit = open_list(expander, use->operands.at[1], expected);
  if (exit.count == 0)
    raise_expected(expander, use->operands.at[1], expected);
  Position exit_position = syntax_position(use->operands.at[1]);
  Ast *test = expand(expander, exit.at[0]);
  Ast *result = expand_sequence(expander, items_from(exit, 1), exit_position);
  Items commands = items_from(use->operands, 2);
  Ast **body = new_trees(expander, commands.count + 1);
  for (size_t i = 0; i < commands.count; i++)
    body[i] = expand(expander, commands.at[i]);
  body[commands.count] = call_tree(expander, local_tree(expander, loop, use->position),
                                   use->position, steps.count, expand_each(expander, steps));
  Ast *again = list_tree(expander, AST_SEQUENCE, use->position, commands.count + 1, body);
  return choice_of(if_tree(expander, test, result, again, exit_position), use->keyword);
}

Ast *expand_do(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  Items rows = open_list(expander, use->operands.at[0], "a list of loop variables");
  Items names = {SCRATCH(vm, Value, rows.count), rows.count};
  Items steps = {SCRATCH(vm, Value, rows.count), rows.count};
  Ast *tree = let_tree(expander, AST_NAMED_LET, rows.count, use->position);
  tree->let.origin = origin_of(expander, use->keyword);
  tree->let.name = new_temporary(expander);
  nest(expander, use->syntax, 1);
  for (size_t i = 0; i < rows.count; i++) {
    Items parts = open_do_variable(expander, rows.at[i]);
    names.at[i] = parts.at[0];
    steps.at[i] = parts.at[parts.count == 3 ? 2 : 0];
    tree->let.values[i] = expand(expander, parts.at[1]);
  }
  open_scope(expander);
  bind_variables(expander, tree, names);
  tree->let.body = expand_do_iteration(expander, use, tree->let.name, steps);
  close_scope(expander);
  unnest(expander, 1);
  return tree;
}

// `while`.

// Binds `break` or `continue`, as if it were written beside the keyword.
static Local *bind_escape(Expander *expander, const Use *use, const char *name) {
  Vm *vm = expander->vm;
  Value identifier = make_syntax(vm, intern_c(vm, name), use->position);
  as_syntax(identifier)->name =
      name_beside(vm, identifier_name(use->keyword), identifier_symbol(identifier));
  Local *local = bind_local(expander, identifier);
  local->variable = new_temporary(expander);
  return local;
}

// Only an escape that the loop mentions is made, by a call of `maker`.
static Ast *with_escape(Expander *expander, Local *escape, const char *maker, Ast *loop) {
  if (!escape->is_used)
    return loop;
  AstClause clause = {&escape->variable, 1, false, loop, NULL};
  Ast *body = wrapper_tree(expander, clause, loop->position);
  return outside_tail_position(expander, SYSTEM_CALL(expander, maker, loop->position, body));
}

Ast *expand_while(Expander *expander, const Use *use) {
  const uint32_t levels = 4;
  Position position = use->position;
  Ast *loop = let_tree(expander, AST_NAMED_LET, 0, position);
  loop->let.name = new_temporary(expander);
  nest(expander, use->syntax, levels);
  open_scope(expander);
  Local *on_break = bind_escape(expander, use, "break");
  Local *on_continue = bind_escape(expander, use, "continue");
  Ast *test = expand(expander, use->operands.at[0]);
  Ast *body = expand_sequence(expander, items_from(use->operands, 1), position);
  close_scope(expander);
  unnest(expander, levels);
  Ast *again =
      call_tree(expander, local_tree(expander, loop->let.name, position), position, 0, NULL);
  loop->let.body = if_tree(
      expander, test, list_tree(expander, AST_SEQUENCE, position, TREES(expander, body, again)),
      constant_tree(expander, VALUE_FALSE, position), position);
  choice_of(loop->let.body, use->keyword);
  return with_escape(expander, on_break, "%with-break",
                     with_escape(expander, on_continue, "%with-continue", loop));
}

Ast *expand_parameterize(Expander *expander, const Use *use) {
  Bindings bindings = open_bindings(expander, use->operands.at[0], "a binding (parameter value)");
  size_t count = bindings.names.count;
  Position position = use->position;
  nest(expander, use->syntax, 1);
  Ast *parameters =
      system_call_tree(expander, "list", position, count, expand_each(expander, bindings.names));
  Ast *values =
      system_call_tree(expander, "list", position, count, expand_each(expander, bindings.values));
  Ast *thunk = wrapper_tree(expander, (AstClause){.body = expand_body_of(expander, use)}, position);
  unnest(expander, 1);
  return outside_tail_position(
      expander, SYSTEM_CALL(expander, "%parameterize", position, parameters, values, thunk));
}

// Several values. They travel as one object, so these forms need no procedure to receive them, and
// a loop that goes through one is still a loop.

Ast *expand_keep_values(Expander *expander, const Use *use) {
  Ast *tree = expand(expander, use->operands.at[0]);
  if (use->operands.count > 1) {
    bool has_rest;
    Items names = open_parameters(expander, use->operands.at[1], &has_rest);
    label_results(tree, (Items){names.at, has_rest ? 0 : names.count});
  }
  return keeping_values(tree);
}

BUILTIN(spread_values, "%spread-values", 4, 4, "results required rest? position",
        "A vector with an item for each name of a parameter list that receives the results.",
        INTRINSIC_SPREAD_VALUES) {
  size_t count = result_count(argv[0]);
  size_t required = (size_t)fixnum_value(argv[1]);
  bool has_rest = argv[2] != VALUE_FALSE;
  if (count < required || (count > required && !has_rest))
    raise_error_at(vm, (Position)fixnum_value(argv[3]), ERROR_ARGUMENT_COUNT, VALUE_NULL,
                   "expected %s%zu value%s, got %zu", has_rest ? "at least " : "", required,
                   required == 1 ? "" : "s", count);
  Value rest = VALUE_NULL;
  for (size_t i = count; i > required; i--)
    rest = cons(vm, result_at(argv[0], i - 1), rest);
  Value spread = make_vector(vm, required + has_rest, rest);
  for (size_t i = 0; i < required; i++)
    as_vector(spread)->items[i] = result_at(argv[0], i);
  return spread;
}

// A `let` of one temporary, which holds the values of `value` spread for the list `parameters`.
static Ast *expand_spread(Expander *expander, Value parameters, Value value) {
  bool has_rest;
  size_t required = open_parameters(expander, parameters, &has_rest).count - has_rest;
  Position position = syntax_position(value);
  Ast **arguments = new_trees(expander, 4);
  nest(expander, value, 1);
  arguments[0] = keeping_values(expand(expander, value));
  unnest(expander, 1);
  arguments[1] = constant_tree(expander, make_fixnum((int64_t)required), position);
  arguments[2] = constant_tree(expander, make_boolean(has_rest), position);
  arguments[3] = constant_tree(expander, make_fixnum((int64_t)position), position);
  Ast *spread = system_call_tree(expander, "%spread-values", position, 4, arguments);
  return let_one_tree(expander, new_temporary(expander), spread, NULL, position);
}

// A `let` that binds `parameters`, in the innermost scope, to the items of a spread.
static Ast *bind_spread(Expander *expander, Value parameters, const Ast *spread) {
  bool has_rest;
  Items names = open_parameters(expander, parameters, &has_rest);
  Position position = syntax_position(parameters);
  Ast *tree = let_tree(expander, AST_LET, names.count, position);
  bind_variables(expander, tree, names);
  for (size_t i = 0; i < names.count; i++) {
    Ast *vector = local_tree(expander, spread->let.variables[0], position);
    Ast *index = constant_tree(expander, make_fixnum((int64_t)i), position);
    tree->let.values[i] =
        system_call_tree(expander, "vector-ref", position, TREES(expander, vector, index));
  }
  return tree;
}

// Puts a `let` in the hole, and returns the hole for its body.
static Ast **fill_hole(Ast **hole, Ast *let) {
  *hole = let;
  return &let->let.body;
}

Ast *expand_let_values(Expander *expander, const Use *use) {
  Bindings bindings = open_bindings(expander, use->operands.at[0], "a binding (names value)");
  size_t count = bindings.names.count;
  Ast **spreads = new_trees(expander, count);
  Ast *tree;
  Ast **hole = &tree;
  for (size_t i = 0; i < count; i++) {
    spreads[i] = expand_spread(expander, bindings.names.at[i], bindings.values.at[i]);
    hole = fill_hole(hole, spreads[i]);
  }
  open_scope(expander);
  for (size_t i = 0; i < count; i++)
    hole = fill_hole(hole, bind_spread(expander, bindings.names.at[i], spreads[i]));
  *hole = expand_body_of(expander, use);
  close_scope(expander);
  return tree;
}

Ast *expand_let_star_values(Expander *expander, const Use *use) {
  Bindings bindings = open_bindings(expander, use->operands.at[0], "a binding (names value)");
  Ast *tree;
  Ast **hole = &tree;
  for (size_t i = 0; i < bindings.names.count; i++) {
    Ast *spread = expand_spread(expander, bindings.names.at[i], bindings.values.at[i]);
    hole = fill_hole(hole, spread);
    open_scope(expander);
    hole = fill_hole(hole, bind_spread(expander, bindings.names.at[i], spread));
  }
  *hole = expand_body_of(expander, use);
  close_scopes(expander, bindings.names.count);
  return tree;
}
