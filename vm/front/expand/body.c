// Bodies, definitions and procedures, and the forms that bind macros.
#include "vm/front/expand/body.h"

#include "vm/exec/builtin.h"
#include "vm/exec/error.h"
#include "vm/front/expand/rules.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/stage.h"
#include "vm/front/expand/transformer.h"
#include "vm/front/expand/tree.h"
#include "vm/io/print.h"

// Scanning.

// In Guile and in R6RS, the definitions inside a `let-syntax` belong to the scope around it. If it
// ends a body, nothing can tell.
static bool is_spliced_let_syntax(const Expander *expander, const Scan *scan) {
  if (!(scan_found(scan, FORM_LET_SYNTAX) || scan_found(scan, FORM_LETREC_SYNTAX)) ||
      !(environment_is_guile(expander->environment) || expander->environment->imports_r6rs))
    return false;
  bool is_followed = scan->forms != VALUE_NULL;
  for (Value outer = scan->outer; is_pair(outer); outer = cdr(outer))
    is_followed |= car(outer) != VALUE_NULL;
  return is_followed || expander->depth == 0;
}

bool scan_next(Expander *expander, Scan *scan) {
  scan->written = NO_POSITION;
  for (bool in_macro = false;;) {
    while (scan->forms == VALUE_NULL) {
      if (scan->outer == VALUE_NULL)
        return false;
      scan->forms = car(scan->outer);
      scan->outer = cdr(scan->outer);
    }
    Value original = scan->syntax = car(scan->forms);
    scan->forms = cdr(scan->forms);
    count_work(expander, sizeof(Scan));
    check_work(expander, scan->syntax);
    if (!in_macro && written_position(expander, original) != NO_POSITION)
      scan->written = syntax_position(original);
    scan->form = expand_head(expander, &scan->syntax);
    in_macro |= scan->syntax != original;
    bool splices_syntax = is_spliced_let_syntax(expander, scan);
    if (!splices_syntax && (!scan->form || !scan->form->splice))
      return true;
    Use use = open_use(expander, scan->form, scan->syntax);
    scan->outer = cons(expander->vm, scan->forms, scan->outer);
    scan->forms = (splices_syntax ? splice_let_syntax : use.form->splice)(expander, &use);
  }
}

Value splice_begin(Expander *expander, const Use *use) {
  return cdr(syntax_content(expander->vm, use->syntax));
}

// Procedures.

static Items with_tail(Expander *expander, Items items, Value tail) {
  if (tail == VALUE_NULL)
    return items;
  Items all = {SCRATCH(expander->vm, Value, items.count + 1), items.count + 1};
  for (size_t i = 0; i < items.count; i++)
    all.at[i] = items.at[i];
  all.at[items.count] = tail;
  return all;
}

Items open_parameters(Expander *expander, Value syntax, bool *has_rest) {
  Value tail;
  Items required = open_dotted_list(expander, syntax, &tail);
  *has_rest = tail != VALUE_NULL;
  return with_tail(expander, required, tail);
}

Value documentation_of(Items body) {
  Value first = body.count > 1 ? as_syntax(body.at[0])->content : VALUE_FALSE;
  return is_string(first) ? first : 0;
}

BUILTIN(procedure_documentation, "%procedure-documentation", 1, 1, "procedure",
        "The string that its body starts with, or #f.") {
  const Code *code = procedure_code(procedure_argument(vm, argv, 0));
  const char *text = code->builtin ? code->builtin->documentation : code->documentation;
  return text ? string_from_c(vm, text) : VALUE_FALSE;
}

static AstClause expand_clause(Expander *expander, Items names, bool has_rest, Items body,
                               Value owner) {
  AstClause clause = {SCRATCH(expander->vm, Variable *, names.count),
                      (uint32_t)(names.count - has_rest), has_rest, NULL, NULL};
  open_scope(expander);
  for (size_t i = 0; i < names.count; i++)
    clause.parameters[i] = bind_variable(expander, names.at[i]);
  clause.body = expand_body(expander, body, owner);
  close_scope(expander);
  return clause;
}

// `parts` are the parameter list and the body.
static AstClause expand_lambda_clause(Expander *expander, Items parts, Value owner) {
  bool has_rest;
  Items names = open_parameters(expander, parts.at[0], &has_rest);
  return expand_clause(expander, names, has_rest, items_from(parts, 1), owner);
}

Ast *expand_lambda(Expander *expander, const Use *use) {
  Ast *tree = keyword_lambda_tree(expander, use->keyword, 1, use->position);
  tree->lambda.documentation = documentation_of(items_from(use->operands, 1));
  tree->lambda.clauses[0] = expand_lambda_clause(expander, use->operands, use->syntax);
  return tree;
}

Ast *expand_case_lambda(Expander *expander, const Use *use) {
  static const char expected[] = "a clause (parameters body ...)";
  Value documentation = documentation_of(use->operands);
  Items clauses = items_from(use->operands, documentation != 0);
  Ast *tree = keyword_lambda_tree(expander, use->keyword, clauses.count, use->position);
  tree->lambda.documentation = documentation;
  for (size_t i = 0; i < clauses.count; i++) {
    Items parts = open_list(expander, clauses.at[i], expected);
    if (parts.count < 2)
      raise_expected(expander, clauses.at[i], expected);
    tree->lambda.clauses[i] = expand_lambda_clause(expander, parts, clauses.at[i]);
  }
  return tree;
}

// Definitions.

// The items of a `define` form, which is known to be well formed if this returns.
static Items open_definition(Expander *expander, Value syntax) {
  Value tail;
  Items items = open_dotted_list(expander, syntax, &tail);
  if (tail == VALUE_NULL && items.count >= 2) {
    bool is_procedure = is_pair(syntax_content(expander->vm, items.at[1]));
    if (is_procedure ? items.count >= 3 : items.count <= 3)
      return items;
  }
  raise_syntax_error(expander, syntax,
                     "malformed define: expected (define name value) or "
                     "(define (name parameter ...) body ...)");
}

Value defined_identifier(Expander *expander, Value syntax) {
  Value target = open_definition(expander, syntax).at[1];
  Value content = syntax_content(expander->vm, target);
  return check_identifier(expander, is_pair(content) ? car(content) : target);
}

static Ast *expand_defined_procedure(Expander *expander, Value syntax, Items items) {
  bool has_rest;
  Items names = open_parameters(expander, items.at[1], &has_rest);
  Ast *tree = lambda_tree(expander, origin_of(expander, names.at[0]), 1, syntax_position(syntax));
  name_lambda(tree, names.at[0]);
  tree->lambda.provenance->macro_use = macro_use_position(items.at[0]);
  tree->lambda.documentation = documentation_of(items_from(items, 2));
  nest(expander, syntax, 1);
  tree->lambda.clauses[0] =
      expand_clause(expander, items_from(names, 1), has_rest, items_from(items, 2), syntax);
  unnest(expander, 1);
  return tree;
}

Ast *expand_defined_value(Expander *expander, Value syntax) {
  Items items = open_definition(expander, syntax);
  if (!is_identifier(items.at[1]))
    return expand_defined_procedure(expander, syntax, items);
  if (items.count == 2)
    return constant_tree(expander, VALUE_UNSPECIFIED, syntax_position(syntax));
  if (expander->depth == 0 && is_users_identifier(items.at[1]))
    expander->definition = identifier_symbol(items.at[1]);
  Ast *value = expand_named(expander, items.at[2], items.at[1]);
  if (value->kind == AST_LAMBDA) {
    value->position = syntax_position(syntax);
    value->lambda.provenance->macro_use = macro_use_position(items.at[0]);
  }
  return value;
}

// Macros.

// The macro that `syntax` describes, whose templates see the scopes down to `depth`.
static Value expand_transformer(Expander *expander, Value syntax, uint32_t depth) {
  Value macro = is_identifier(syntax) ? named_macro(expander, syntax) : VALUE_FALSE;
  if (macro != VALUE_FALSE)
    return macro;
  if (expand_head(expander, &syntax) == &special_forms[FORM_SYNTAX_RULES])
    return compile_rules(expander, syntax, depth);
  uint32_t outer = expander->template_depth;
  expander->template_depth = depth;
  macro = evaluate_now(expander, syntax);
  expander->template_depth = outer;
  if (!is_transformer(macro))
    raise_expected(expander, syntax, "(syntax-rules ...) or a procedure");
  return macro;
}

void define_syntax(Expander *expander, Value syntax) {
  static const char expected[] = "(define-syntax name rules)";
  Items items = open_list(expander, syntax, expected);
  if (items.count != 3)
    raise_expected(expander, syntax, expected);
  Value identifier = check_identifier(expander, items.at[1]);
  Value macro = expand_transformer(expander, items.at[2], expander->depth);
  if (expander->depth > 0) {
    bind_local(expander, identifier)->macro = macro;
    return;
  }
  Binding *binding = toplevel_binding(expander, identifier);
  binding_set_macro(expander->vm, binding, macro);
  binding->defined_at = syntax_position(identifier);
}

Ast *expand_let_syntax(Expander *expander, const Use *use) {
  static const char expected[] = "a binding (name rules)";
  Items bindings = open_list(expander, use->operands.at[0], "a list of bindings");
  uint32_t depth = expander->depth + (use->form->id == FORM_LETREC_SYNTAX);
  open_scope(expander);
  for (size_t i = 0; i < bindings.count; i++) {
    Items parts = open_list(expander, bindings.at[i], expected);
    if (parts.count != 2)
      raise_expected(expander, bindings.at[i], expected);
    Value macro = expand_transformer(expander, parts.at[1], depth);
    bind_local(expander, parts.at[0])->macro = macro;
  }
  Ast *body = expand_body(expander, items_from(use->operands, 1), use->syntax);
  close_scope(expander);
  return body;
}

Ast *expand_syntax_parameterize(Expander *expander, const Use *use) {
  static const char expected[] = "a binding (name transformer)";
  Items bindings = open_list(expander, use->operands.at[0], "a list of bindings");
  Override *outer = expander->overrides;
  Override *inner = outer;
  for (size_t i = 0; i < bindings.count; i++) {
    Items parts = open_list(expander, bindings.at[i], expected);
    if (parts.count != 2)
      raise_expected(expander, bindings.at[i], expected);
    if (named_macro(expander, check_identifier(expander, parts.at[0])) == VALUE_FALSE)
      raise_expected(expander, parts.at[0], "the name of a syntax parameter");
    Override *override = SCRATCH(expander->vm, Override, 1);
    override->meaning = resolve(expander, parts.at[0]);
    override->macro = expand_transformer(expander, parts.at[1], expander->depth);
    override->outer = inner;
    inner = override;
  }
  expander->overrides = inner;
  Ast *body = expand_body(expander, items_from(use->operands, 1), use->syntax);
  expander->overrides = outer;
  return body;
}

Ast *expand_syntax_error(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  Value operands = cdr(syntax_to_datum(vm, use->syntax));
  if (!is_string(car(operands)))
    raise_malformed(expander, use);
  raise_error_at(vm, use->position, ERROR_SYNTAX, cdr(operands), "%s",
                 string_to_utf8(vm, car(operands), NULL));
}

// Bodies.

typedef struct BodyForm {
  Value syntax;
  Variable *variable; // Null for an expression.
  Position written;
} BodyForm;

typedef struct Body {
  ARRAY(BodyForm) forms;
  size_t prelude; // How many there are up to the last definition.
} Body;

static Body scan_body(Expander *expander, Items forms) {
  Vm *vm = expander->vm;
  Body body = {0};
  Scan scan = {.forms = make_list(vm, forms.count, forms.at), .outer = VALUE_NULL};
  while (scan_next(expander, &scan)) {
    if (scan_found(&scan, FORM_DEFINE_SYNTAX)) {
      define_syntax(expander, scan.syntax);
    } else if (scan_found(&scan, FORM_DEFINE)) {
      Variable *variable = bind_variable(expander, defined_identifier(expander, scan.syntax));
      SCRATCH_PUSH(vm, body.forms, (BodyForm){scan.syntax, variable, scan.written});
      body.prelude = body.forms.count;
    } else {
      SCRATCH_PUSH(vm, body.forms, (BodyForm){scan.syntax, NULL, scan.written});
    }
  }
  return body;
}

static Ast *expand_body_form(Expander *expander, BodyForm form) {
  return written_in((form.variable ? expand_defined_value : expand)(expander, form.syntax),
                    form.written);
}

// An AST_LETREC of the first `count` forms, with no body yet.
static Ast *expand_prelude(Expander *expander, const Body *body, size_t count, Position position) {
  Ast *tree = let_tree(expander, AST_LETREC, count, position);
  for (size_t i = 0; i < count; i++) {
    tree->let.variables[i] = body->forms.items[i].variable;
    tree->let.values[i] = expand_body_form(expander, body->forms.items[i]);
  }
  return tree;
}

static Ast *expand_scanned_body(Expander *expander, const Body *body, Position position) {
  Ast *prelude = body->prelude ? expand_prelude(expander, body, body->prelude, position) : NULL;
  size_t count = body->forms.count - body->prelude;
  Ast **expressions = new_trees(expander, count);
  for (size_t i = 0; i < count; i++)
    expressions[i] = expand_body_form(expander, body->forms.items[body->prelude + i]);
  Ast *sequence = list_tree(expander, AST_SEQUENCE, position, count, expressions);
  if (!prelude)
    return sequence;
  prelude->let.body = sequence;
  return prelude;
}

Ast *expand_body(Expander *expander, Items forms, Value owner) {
  nest(expander, owner, 1);
  open_scope(expander);
  Body body = scan_body(expander, forms);
  if (body.prelude == body.forms.count)
    raise_syntax_error(expander, owner, "this body must end with an expression");
  Ast *tree = expand_scanned_body(expander, &body, syntax_position(owner));
  close_scope(expander);
  unnest(expander, 1);
  return tree;
}

Ast *expand_for_show(Expander *expander, Value syntax) {
  open_scope(expander);
  Body body = scan_body(expander, (Items){&syntax, 1});
  Ast *tree = expand_prelude(expander, &body, body.forms.count, syntax_position(syntax));
  close_scope(expander);
  return tree;
}
