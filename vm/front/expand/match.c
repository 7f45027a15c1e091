// The clauses of `match`, and what its patterns call at run time. The rest of (ice-9 match) is
// macros over the two forms here.
#include "vm/exec/builtin.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/match_pattern.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"

// Puts the pattern's test in the hole, and returns the `if`, which lacks both its arms.
static Ast *place_test(Expander *expander, const CompiledPattern *pattern, Ast **hole,
                       Position position) {
  Ast *test = pattern->packed ? local_tree(expander, pattern->packed, position) : pattern->test;
  Ast *choice = if_tree(expander, test, NULL, NULL, position);
  *hole = pattern->packed ? let_one_tree(expander, pattern->packed, pattern->test, choice, position)
                          : choice;
  return choice;
}

static Ast *no_match_tree(Expander *expander, Variable *subject, Position position) {
  return failure_tree(expander, SYSTEM_CALL(expander, "%match-error", position,
                                            local_tree(expander, subject, position)));
}

// The name in (=> name), or #f.
static Value failure_name(Expander *expander, Value syntax) {
  Value list = syntax_content(expander->vm, syntax);
  return is_marked(expander, list, FORM_ARROW) ? car(cdr(list)) : VALUE_FALSE;
}

// Puts a clause in the hole, and returns the hole for the next, which may be a level deeper.
static Ast **expand_clause(Expander *expander, Value syntax, Variable *subject, Ast **hole) {
  static const char expected[] = "a clause (pattern body ...)";
  Position position = syntax_position(syntax);
  Items parts = open_list(expander, syntax, expected);
  if (parts.count < 2)
    raise_expected(expander, syntax, expected);
  CompiledPattern pattern = compile_match_pattern(expander, parts.at[0], subject);
  Value failure = failure_name(expander, parts.at[1]);
  Ast *choice = place_test(expander, &pattern, hole, position);
  choice->is_choice = written_position(expander, parts.at[1]) != NO_POSITION;
  Ast **next = &choice->branch.alternative;
  open_scope(expander);
  if (failure != VALUE_FALSE) { // The user asks for the later clauses as a procedure.
    nest(expander, syntax, 1);
    Variable *go_on = bind_variable(expander, failure);
    Ast *thunk = wrapper_tree(expander, (AstClause){0}, position);
    *next = call_tree(expander, local_tree(expander, go_on, position), position, 0, NULL);
    *hole = let_one_tree(expander, go_on, thunk, *hole, position);
    next = &thunk->lambda.clauses[0].body;
  }
  Ast *let = let_tree(expander, AST_LET, pattern.names.count, position);
  let->let.values = pattern.values;
  for (size_t i = 0; i < pattern.names.count; i++)
    let->let.variables[i] = bind_variable(expander, pattern.names.at[i]);
  let->let.body = expand_body(expander, items_from(parts, failure == VALUE_FALSE ? 1 : 2), syntax);
  close_scope(expander);
  choice->branch.consequent = let->let.count > 0 ? let : let->let.body;
  return next;
}

Ast *expand_match(Expander *expander, const Use *use) {
  Variable *subject = new_temporary(expander);
  Ast *tree =
      let_one_tree(expander, subject, expand(expander, use->operands.at[0]), NULL, use->position);
  Ast **hole = &tree->let.body;
  Items clauses = items_from(use->operands, 1);
  uint32_t nesting = expander->nesting;
  for (size_t i = 0; i < clauses.count; i++)
    hole = expand_clause(expander, clauses.at[i], subject, hole);
  expander->nesting = nesting;
  *hole = no_match_tree(expander, subject, use->position);
  return tree;
}

// The pattern's variables are bound first, and assigned once the value has matched.
Ast *expand_match_letrec(Expander *expander, const Use *use) {
  const uint32_t levels = 3;
  Position position = use->position;
  Variable *subject = new_temporary(expander);
  nest(expander, use->syntax, levels);
  CompiledPattern pattern = compile_match_pattern(expander, use->operands.at[0], subject);
  size_t count = pattern.names.count;
  Ast *tree = let_tree(expander, AST_LET, count, position);
  Ast **steps = new_trees(expander, count + 1);
  open_scope(expander);
  for (size_t i = 0; i < count; i++) {
    tree->let.variables[i] = bind_variable(expander, pattern.names.at[i]);
    tree->let.values[i] = constant_tree(expander, VALUE_FALSE, position);
    steps[i] = new_tree(expander, AST_SET_LOCAL, position);
    steps[i]->local.variable = tree->let.variables[i];
    steps[i]->local.value = pattern.values[i];
  }
  tree->let.body =
      let_one_tree(expander, subject, expand(expander, use->operands.at[1]), NULL, position);
  steps[count] = expand_body(expander, items_from(use->operands, 2), use->syntax);
  close_scope(expander);
  unnest(expander, levels);
  Ast *choice = place_test(expander, &pattern, &tree->let.body->let.body, position);
  choice->branch.consequent = list_tree(expander, AST_SEQUENCE, position, count + 1, steps);
  choice->branch.alternative = no_match_tree(expander, subject, position);
  return tree;
}

// At run time.

BUILTIN(count_pairs, "%count-pairs", 1, 1, "list", "How many pairs it has; -1 if it is circular.") {
  int64_t count = 0;
  Value tortoise = argv[0];
  for (Value rest = argv[0]; is_pair(rest); count++) {
    rest = cdr(rest);
    if (count % 2 == 1)
      tortoise = cdr(tortoise);
    if (rest == tortoise)
      return make_fixnum(-1);
  }
  return make_fixnum(count);
}

BUILTIN(record_of, "%record-of?", 3, 3, "object type count",
        "Whether it is a record of the type, which must have at least `count` fields.") {
  if (!is_record_type(argv[1]))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[1]), "match: expected a record type, got");
  if (record_type_size(argv[1]) < (size_t)fixnum_value(argv[2]))
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, as_record_type(argv[1])->name),
                "match: more patterns than fields for the record type");
  return make_boolean(is_record(argv[0]) && record_type_extends(as_record(argv[0])->type, argv[1]));
}

BUILTIN(record_field, "%record-field", 2, 2, "record index", "A field, unchecked.") {
  return as_record(argv[0])->fields[fixnum_value(argv[1])];
}

BUILTIN(set_record_field, "%set-record-field!", 3, 3, "record index value",
        "Sets a field, unchecked.") {
  heap_store(vm, &as_record(argv[0])->fields[fixnum_value(argv[1])], argv[2]);
  return VALUE_UNSPECIFIED;
}
