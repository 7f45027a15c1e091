// `if` and the forms that come down to it, `guard` among them.
#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"
#include "vm/number/number.h"

static Ast *unspecified(Expander *expander, Position position) {
  return constant_tree(expander, VALUE_UNSPECIFIED, position);
}

static Ast *choice_tree(Expander *expander, const Use *use, Ast *test, Ast *consequent,
                        Ast *alternative) {
  return choice_of(if_tree(expander, test, consequent, alternative, use->position), use->keyword);
}

Ast *expand_if(Expander *expander, const Use *use) {
  Ast **parts = expand_each(expander, use->operands);
  Ast *alternative = use->operands.count == 3 ? parts[2] : unspecified(expander, use->position);
  return choice_tree(expander, use, parts[0], parts[1], alternative);
}

Ast *expand_when(Expander *expander, const Use *use) {
  Ast *test = expand(expander, use->operands.at[0]);
  Ast *body = expand_sequence(expander, items_from(use->operands, 1), use->position);
  return choice_tree(expander, use, test, body, unspecified(expander, use->position));
}

Ast *expand_unless(Expander *expander, const Use *use) {
  Ast *test = expand(expander, use->operands.at[0]);
  Ast *body = expand_sequence(expander, items_from(use->operands, 1), use->position);
  return choice_tree(expander, use, test, unspecified(expander, use->position), body);
}

Ast *expand_or(Expander *expander, const Use *use) {
  Ast *tree = list_tree(expander, AST_OR, use->position, use->operands.count,
                        expand_each(expander, use->operands));
  return use->operands.count > 1 ? choice_of(tree, use->keyword) : tree;
}

Ast *expand_and(Expander *expander, const Use *use) {
  Items tests = use->operands;
  if (tests.count == 0)
    return constant_tree(expander, VALUE_TRUE, use->position);
  Ast *tree;
  Ast **hole = &tree;
  for (size_t i = 0; i + 1 < tests.count; i++) {
    Ast *otherwise = constant_tree(expander, VALUE_FALSE, use->position);
    *hole = choice_tree(expander, use, expand(expander, tests.at[i]), NULL, otherwise);
    hole = &(*hole)->branch.consequent;
  }
  *hole = expand(expander, tests.at[tests.count - 1]);
  return tree;
}

// Clauses.

typedef struct Clause {
  Position position;
  Value keyword; // Of the form that it is in.
  Value head;
  bool is_else;
  bool has_arrow; // Then the body is the one expression after it.
  Items body;
} Clause;

static Clause open_clause(Expander *expander, const Use *use, Items clauses, size_t index,
                          const char *expected) {
  Value syntax = clauses.at[index];
  Items parts = open_list(expander, syntax, expected);
  if (parts.count == 0)
    raise_expected(expander, syntax, expected);
  Clause clause = {syntax_position(syntax), use->keyword, parts.at[0],
                   .body = items_from(parts, 1)};
  clause.is_else = is_form_keyword(expander, clause.head, FORM_ELSE);
  if (clause.is_else && index + 1 < clauses.count)
    raise_syntax_error(expander, syntax, "the else clause must come last");
  if (clause.is_else && parts.count == 1)
    raise_expected(expander, syntax, "(else expression ...)");
  clause.has_arrow = parts.count > 1 && is_form_keyword(expander, parts.at[1], FORM_ARROW);
  if (clause.has_arrow && parts.count != 3)
    raise_syntax_error(expander, syntax, "expected exactly one expression after =>");
  clause.body = items_from(clause.body, clause.has_arrow);
  return clause;
}

// `subject` holds what an arrow passes on.
static Ast *expand_clause_body(Expander *expander, const Clause *clause, Variable *subject) {
  if (!clause->has_arrow)
    return expand_sequence(expander, clause->body, clause->position);
  Ast *receiver = expand(expander, clause->body.at[0]);
  Ast *argument = local_tree(expander, subject, clause->position);
  return call_tree(expander, receiver, clause->position, TREES(expander, argument));
}

// Puts a clause of `cond` in the hole, and returns the hole for what follows if its test fails.
static Ast **expand_cond_clause(Expander *expander, const Clause *clause, Ast **hole) {
  Position position = clause->position;
  Ast *test = expand(expander, clause->head);
  if (clause->body.count == 0) {
    *hole = choice_of(list_tree(expander, AST_OR, position, TREES(expander, test, NULL)),
                      clause->keyword);
    return &(*hole)->list.items[1];
  }
  Variable *subject = NULL;
  if (clause->has_arrow) {
    subject = new_temporary(expander);
    *hole = let_one_tree(expander, subject, test, NULL, position);
    hole = &(*hole)->let.body;
    test = local_tree(expander, subject, position);
  }
  Ast *body = expand_clause_body(expander, clause, subject);
  *hole = choice_of(if_tree(expander, test, body, NULL, position), clause->keyword);
  return &(*hole)->branch.alternative;
}

// The same for (test guard => receiver), where both procedures take the values of the test.
static Ast **expand_guarded_clause(Expander *expander, const Clause *clause, Ast **hole) {
  Position position = clause->position;
  Variable *results = new_temporary(expander);
  *hole = let_one_tree(expander, results, keeping_values(expand(expander, clause->head)), NULL,
                       position);
  Ast *calls[2];
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    calls[i] =
        SYSTEM_CALL(expander, "%apply-values", position, expand(expander, clause->body.at[2 * i]),
                    local_tree(expander, results, position));
  (*hole)->let.body =
      choice_of(if_tree(expander, calls[0], calls[1], NULL, position), clause->keyword);
  return &(*hole)->let.body->branch.alternative;
}

static Ast *expand_cond_clauses(Expander *expander, const Use *use, Items clauses, Ast *otherwise) {
  Ast *tree;
  Ast **hole = &tree;
  for (size_t i = 0; i < clauses.count; i++) {
    Clause clause = open_clause(expander, use, clauses, i, "a clause (test expression ...)");
    if (clause.is_else && clause.has_arrow)
      raise_expected(expander, clauses.at[i], "(else expression ...)");
    if (clause.is_else)
      otherwise = expand_clause_body(expander, &clause, NULL);
    else if (clause.body.count == 3 && is_form_keyword(expander, clause.body.at[1], FORM_ARROW))
      hole = expand_guarded_clause(expander, &clause, hole);
    else
      hole = expand_cond_clause(expander, &clause, hole);
  }
  *hole = otherwise;
  return tree;
}

Ast *expand_cond(Expander *expander, const Use *use) {
  return expand_cond_clauses(expander, use, use->operands, unspecified(expander, use->position));
}

static Ast *expand_case_test(Expander *expander, const Clause *clause, Variable *key) {
  Items data = open_list(expander, clause->head, "a list of data, or else");
  Ast **tests = new_trees(expander, data.count);
  for (size_t i = 0; i < data.count; i++) {
    Value datum = syntax_to_datum(expander->vm, data.at[i]);
    const char *predicate = is_number(datum) && !is_fixnum(datum) ? "eqv?" : "eq?";
    Ast *left = local_tree(expander, key, clause->position);
    Ast *right = constant_tree(expander, datum, clause->position);
    tests[i] =
        system_call_tree(expander, predicate, clause->position, TREES(expander, left, right));
  }
  return list_tree(expander, AST_OR, clause->position, data.count, tests);
}

Ast *expand_case(Expander *expander, const Use *use) {
  static const char expected[] = "a clause ((datum ...) expression ...)";
  Variable *key = new_temporary(expander);
  Ast *tree =
      let_one_tree(expander, key, expand(expander, use->operands.at[0]), NULL, use->position);
  Items clauses = items_from(use->operands, 1);
  Ast *otherwise = unspecified(expander, use->position);
  Ast **hole = &tree->let.body;
  for (size_t i = 0; i < clauses.count; i++) {
    Clause clause = open_clause(expander, use, clauses, i, expected);
    if (clause.body.count == 0)
      raise_expected(expander, clauses.at[i], expected);
    if (clause.is_else) {
      otherwise = expand_clause_body(expander, &clause, key);
    } else {
      Ast *test = expand_case_test(expander, &clause, key);
      Ast *body = expand_clause_body(expander, &clause, key);
      *hole = choice_of(if_tree(expander, test, body, NULL, clause.position), use->keyword);
      hole = &(*hole)->branch.alternative;
    }
  }
  *hole = otherwise;
  return tree;
}

// (let ((condition (cadr abort)) (reraise (caddr abort))) (cond clause ... (else (reraise))))
static Ast *expand_guard_clauses(Expander *expander, const Use *use, Variable *abort) {
  static const char expected[] = "(name clause ...)";
  Position position = use->position;
  Items parts = open_list(expander, use->operands.at[0], expected);
  if (parts.count == 0)
    raise_expected(expander, use->operands.at[0], expected);
  Ast *tree = let_tree(expander, AST_LET, 2, position);
  open_scope(expander);
  tree->let.variables[0] = bind_variable(expander, parts.at[0]);
  tree->let.variables[1] = new_temporary(expander);
  for (size_t i = 0; i < tree->let.count; i++)
    tree->let.values[i] = SYSTEM_CALL(expander, i == 0 ? "cadr" : "caddr", position,
                                      local_tree(expander, abort, position));
  Ast *reraise = local_tree(expander, tree->let.variables[1], position);
  tree->let.body = expand_cond_clauses(expander, use, items_from(parts, 1),
                                       call_tree(expander, reraise, position, 0, NULL));
  close_scope(expander);
  return tree;
}

// The frame that has the `guard` waits for the body and runs the clauses, so a backtrace from
// either has all its variables.
Ast *expand_guard(Expander *expander, const Use *use) {
  Position position = use->position;
  Variable *result = new_temporary(expander);
  nest(expander, use->syntax, 1);
  Ast *clauses = expand_guard_clauses(expander, use, result);
  Ast *body = expand_body(expander, items_from(use->operands, 1), use->syntax);
  unnest(expander, 1);
  Ast *thunk = wrapper_tree(expander, (AstClause){.body = body}, position);
  Ast *aborted =
      SYSTEM_CALL(expander, "%aborted?", position, local_tree(expander, result, position));
  Ast *after =
      if_tree(expander, aborted, clauses, give_values_tree(expander, result, position), position);
  Ast *call = keeping_values(SYSTEM_CALL(expander, "%guard", position, thunk));
  return let_one_tree(expander, result, call, after, position);
}
