// `syntax-case`, `syntax` and `quasisyntax`. They compile patterns and templates as `syntax-rules`
// does, and become calls that match and fill those at run time.
#include "vm/exec/builtin.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/rules.h"
#include "vm/front/expand/transformer.h"
#include "vm/front/expand/tree.h"

// Where the identifiers of a template or a list of literals are to be looked up.
static Ast *home_tree(Expander *expander, Position position) {
  Value home = make_renaming(expander->vm, expander->environment, expander->template_depth);
  return constant_tree(expander, home, position);
}

// Puts a clause in the hole, and returns the hole for what follows if it does not match.
static Ast **expand_clause(Expander *expander, Value literals, Value clause, Variable *input,
                           Ast **hole) {
  static const char expected[] = "a clause (pattern [test] expression)";
  Position position = syntax_position(clause);
  Items parts = open_list(expander, clause, expected);
  if (parts.count != 2 && parts.count != 3)
    raise_expected(expander, clause, expected);
  Variable *slots = new_temporary(expander);
  open_scope(expander);
  Value rule = compile_case_pattern(expander, literals, parts.at[0], slots);
  Ast *test = local_tree(expander, slots, position);
  if (parts.count == 3)
    test = if_tree(expander, test, expand(expander, parts.at[1]),
                   constant_tree(expander, VALUE_FALSE, position), position);
  Ast *choice =
      if_tree(expander, test, expand(expander, parts.at[parts.count - 1]), NULL, position);
  choice->is_choice = written_position(expander, parts.at[parts.count - 1]) != NO_POSITION;
  close_scope(expander);
  Ast *match =
      SYSTEM_CALL(expander, "%match-syntax", position, constant_tree(expander, rule, position),
                  home_tree(expander, position), local_tree(expander, input, position));
  *hole = let_one_tree(expander, slots, match, choice, position);
  return &choice->branch.alternative;
}

Ast *expand_syntax_case(Expander *expander, const Use *use) {
  Position position = use->position;
  Variable *input = new_temporary(expander);
  Ast *value = expand(expander, use->operands.at[0]);
  Ast *tree = let_one_tree(expander, input, value, NULL, position);
  Ast **hole = &tree->let.body;
  Items clauses = items_from(use->operands, 2);
  for (size_t i = 0; i < clauses.count; i++)
    hole = expand_clause(expander, use->operands.at[1], clauses.at[i], input, hole);
  *hole = SYSTEM_CALL(expander, "%reject-syntax", position, local_tree(expander, input, position));
  return tree;
}

Ast *expand_syntax(Expander *expander, const Use *use) {
  Position position = use->position;
  Trees inputs = {0};
  Value rule =
      compile_case_template(expander, use->operands.at[0], use->form->id == FORM_QUASISYNTAX,
                            use->form->id == FORM_QUOTE_SYNTAX ? NULL : &inputs);
  return SYSTEM_CALL(expander, "%fill-syntax", position, constant_tree(expander, rule, position),
                     home_tree(expander, position),
                     system_call_tree(expander, "list", position, inputs.count, inputs.items));
}

// As an expression, `syntax-rules` gives a transformer.
Ast *expand_syntax_rules(Expander *expander, const Use *use) {
  Value rules = compile_rules(expander, use->syntax, expander->template_depth);
  return SYSTEM_CALL(expander, "%rules-transformer", use->position,
                     constant_tree(expander, rules, use->position));
}

Ast *expand_with_ellipsis(Expander *expander, const Use *use) {
  Value outer = expander->ellipsis;
  expander->ellipsis = check_identifier(expander, use->operands.at[0]);
  Ast *body = expand_body(expander, items_from(use->operands, 1), use->syntax);
  expander->ellipsis = outer;
  return body;
}

BUILTIN(match_syntax, "%match-syntax", 3, 3, "rule home syntax",
        "A vector of what the pattern's variables match, or #f.") {
  return match_case_pattern(vm, argv[0], argv[1], argv[2]);
}

BUILTIN(fill_syntax, "%fill-syntax", 3, 3, "rule home inputs", "The template, filled in.") {
  return fill_case_template(vm, argv[0], argv[1], argv[2]);
}

BUILTIN(reject_syntax, "%reject-syntax", 1, 1, "syntax", "Raises the error for no match.") {
  Transformation *transformation = current_transformation(vm);
  Value syntax = wrap_syntax(transformation, argv[0]);
  raise_syntax_error(transformation->expander, syntax, "%s matches no pattern of syntax-case",
                     syntax_text(transformation->expander, syntax));
}
