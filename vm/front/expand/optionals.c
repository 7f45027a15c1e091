// `lambda*` and `case-lambda*`: optional and keyword parameters.
//
// Such a procedure takes what follows its required arguments as a list, and begins by taking that
// apart. So it stays one procedure, with one call for each that the user wrote.
#include "vm/exec/builtin.h"
#include "vm/exec/frame.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"

typedef struct Parameter {
  Value identifier;
  Value fallback; // Its default's syntax, or #f.
  Value keyword;
} Parameter;

typedef ARRAY(Parameter) Parameters;

typedef struct Signature {
  Parameters required;
  Parameters optional;
  Parameters keyed;
  Value rest; // An identifier, or VALUE_NULL.
  bool has_keys;
  bool allows_other_keys;
} Signature;

static bool is_marker(Value syntax, const char *name) {
  Value content = as_syntax(syntax)->content;
  return is_keyword(content) && strcmp(symbol_name(content), name) == 0;
}

static Parameter open_parameter(Expander *expander, Value syntax, bool is_keyed) {
  const char *expected =
      is_keyed ? "a name, or (name default [keyword])" : "a name, or (name default)";
  Parameter parameter = {syntax, VALUE_FALSE, VALUE_FALSE};
  if (!is_identifier(syntax)) {
    Items parts = open_list(expander, syntax, expected);
    bool names_keyword =
        is_keyed && parts.count == 3 && is_keyword(as_syntax(parts.at[2])->content);
    if (parts.count != 2 && !names_keyword)
      raise_expected(expander, syntax, expected);
    parameter = (Parameter){check_identifier(expander, parts.at[0]), parts.at[1],
                            names_keyword ? as_syntax(parts.at[2])->content : VALUE_FALSE};
  }
  if (is_keyed && parameter.keyword == VALUE_FALSE) {
    Value symbol = identifier_symbol(parameter.identifier);
    parameter.keyword = intern_keyword(expander->vm, symbol_name(symbol), object_length(symbol));
  }
  return parameter;
}

static Signature open_signature(Expander *expander, Value syntax) {
  Signature signature = {0};
  Items items = open_dotted_list(expander, syntax, &signature.rest);
  Parameters *section = &signature.required;
  for (size_t i = 0; i < items.count; i++) {
    Value item = items.at[i];
    if (is_marker(item, "optional") && section == &signature.required) {
      section = &signature.optional;
    } else if (is_marker(item, "key") && !signature.has_keys) {
      section = &signature.keyed;
      signature.has_keys = true;
    } else if (is_marker(item, "allow-other-keys") && signature.has_keys) {
      signature.allows_other_keys = true;
    } else if (is_marker(item, "rest") && i + 2 == items.count && signature.rest == VALUE_NULL) {
      signature.rest = items.at[++i];
    } else if (is_keyword(as_syntax(item)->content)) {
      raise_syntax_error(expander, item,
                         "%s is out of place: the order is #:optional, #:key, "
                         "#:allow-other-keys, #:rest name",
                         syntax_text(expander, item));
    } else {
      if (section == &signature.required)
        check_identifier(expander, item);
      SCRATCH_PUSH(expander->vm, *section, open_parameter(expander, item, signature.has_keys));
    }
  }
  return signature;
}

static const Arity *arity_of(Expander *expander, const Signature *signature) {
  Arity *arity = SCRATCH(expander->vm, Arity, 1);
  *arity = (Arity){(uint32_t)signature->required.count, (uint32_t)signature->optional.count,
                   signature->rest != VALUE_NULL};
  return arity;
}

// The `let`s that take the list apart.
typedef struct Prologue {
  Expander *expander;
  const Signature *signature;
  Position position;
  Variable *list; // The arguments that are left.
  Ast **hole;
  Ast *innermost;
} Prologue;

static Ast *list_left(const Prologue *prologue) {
  return local_tree(prologue->expander, prologue->list, prologue->position);
}

static Ast *constant(const Prologue *prologue, Value value) {
  return constant_tree(prologue->expander, value, prologue->position);
}

#define CALL(prologue, name, ...) \
  SYSTEM_CALL((prologue)->expander, name, (prologue)->position, __VA_ARGS__)

static Variable *add_let(Prologue *prologue, Variable *variable, Ast *value) {
  *prologue->hole = let_one_tree(prologue->expander, variable, value, NULL, prologue->position);
  prologue->innermost = *prologue->hole;
  prologue->hole = &prologue->innermost->let.body;
  return variable;
}

// Parameters share one scope, which each joins after its default has been expanded.
static void add_parameter(Prologue *prologue, Value identifier, Ast *value) {
  add_let(prologue, bind_variable(prologue->expander, identifier), value);
}

static Ast *or_default(Prologue *prologue, const Parameter *parameter, Ast *test, Ast *value) {
  Expander *expander = prologue->expander;
  const uint32_t levels = 2; // The procedure's body, and the parameter's `let` and `if`.
  nest(expander, parameter->identifier, levels);
  Ast *fallback = parameter->fallback == VALUE_FALSE
                      ? constant(prologue, VALUE_FALSE)
                      : expand_named(expander, parameter->fallback, parameter->identifier);
  unnest(expander, levels);
  return if_tree(expander, test, value, fallback, prologue->position);
}

static Ast *has_positional(Prologue *prologue, bool is_optional) {
  bool stops_at_keyword = is_optional && prologue->signature->has_keys;
  return CALL(prologue, stops_at_keyword ? "%positional-next?" : "pair?", list_left(prologue));
}

static void take_positional(Prologue *prologue, const Parameters *parameters, bool is_optional) {
  Expander *expander = prologue->expander;
  for (size_t i = 0; i < parameters->count; i++) {
    const Parameter *parameter = &parameters->items[i];
    add_parameter(prologue, parameter->identifier,
                  or_default(prologue, parameter, has_positional(prologue, is_optional),
                             CALL(prologue, "car", list_left(prologue))));
    Ast *left = if_tree(expander, has_positional(prologue, is_optional),
                        CALL(prologue, "cdr", list_left(prologue)), list_left(prologue),
                        prologue->position);
    prologue->list = add_let(prologue, new_temporary(expander), left);
  }
}

static void check_keywords(Prologue *prologue) {
  Expander *expander = prologue->expander;
  const Signature *signature = prologue->signature;
  Value keywords = VALUE_NULL;
  for (size_t i = signature->keyed.count; i > 0; i--)
    keywords = cons(expander->vm, signature->keyed.items[i - 1].keyword, keywords);
  add_let(prologue, new_temporary(expander),
          CALL(prologue, "%check-keyword-arguments", list_left(prologue),
               constant(prologue, signature->allows_other_keys ? VALUE_TRUE : keywords),
               constant(prologue, make_boolean(signature->rest != VALUE_NULL))));
}

static void take_keyed(Prologue *prologue, const Parameter *parameter) {
  Expander *expander = prologue->expander;
  Position position = prologue->position;
  Variable *found = add_let(
      prologue, new_temporary(expander),
      CALL(prologue, "%find-keyword", list_left(prologue), constant(prologue, parameter->keyword)));
  add_parameter(prologue, parameter->identifier,
                or_default(prologue, parameter, local_tree(expander, found, position),
                           CALL(prologue, "car", local_tree(expander, found, position))));
}

static void check_none_left(Prologue *prologue) {
  const Signature *signature = prologue->signature;
  size_t most = signature->required.count + signature->optional.count;
  Ast *refusal = CALL(prologue, "%refuse-arguments", list_left(prologue),
                      constant(prologue, make_fixnum((int64_t)signature->required.count)),
                      constant(prologue, make_fixnum((int64_t)most)));
  add_let(prologue, new_temporary(prologue->expander),
          if_tree(prologue->expander, CALL(prologue, "pair?", list_left(prologue)), refusal,
                  constant(prologue, VALUE_FALSE), prologue->position));
}

// Binds all but the required parameters, and ends with the body.
static void finish_clause(Prologue *prologue, Items body, Value owner) {
  const Signature *signature = prologue->signature;
  take_positional(prologue, &signature->optional, true);
  if (signature->rest != VALUE_NULL)
    add_parameter(prologue, signature->rest, list_left(prologue));
  if (signature->has_keys)
    check_keywords(prologue);
  else if (signature->rest == VALUE_NULL)
    check_none_left(prologue);
  for (size_t i = 0; i < signature->keyed.count; i++)
    take_keyed(prologue, &signature->keyed.items[i]);
  prologue->innermost->let.ends_prologue = true;
  *prologue->hole = expand_body(prologue->expander, body, owner);
}

// %user-lambda is `lambda*` for built-in macros whose users see a procedure of their own.
Ast *expand_lambda_star(Expander *expander, const Use *use) {
  Signature signature = open_signature(expander, use->operands.at[0]);
  Items body = items_from(use->operands, 1);
  bool is_users =
      use->form->id == FORM_USER_LAMBDA && !environment_is_builtin(expander->environment);
  Ast *tree = keyword_lambda_tree(expander, use->keyword, 1, use->position);
  if (is_users)
    tree->lambda.origin = ORIGIN_USER;
  tree->lambda.documentation = documentation_of(body);
  size_t required = signature.required.count;
  bool is_plain = signature.optional.count == 0 && !signature.has_keys;
  AstClause *clause = tree->lambda.clauses;
  *clause =
      (AstClause){SCRATCH(expander->vm, Variable *, required + 1), (uint32_t)required,
                  !is_plain || signature.rest != VALUE_NULL, NULL, arity_of(expander, &signature)};
  open_scope(expander);
  for (size_t i = 0; i < required; i++)
    clause->parameters[i] = bind_variable(expander, signature.required.items[i].identifier);
  if (is_plain) {
    if (clause->has_rest)
      clause->parameters[required] = bind_variable(expander, signature.rest);
    clause->body = expand_body(expander, body, use->syntax);
  } else {
    Variable *list = clause->parameters[required] = new_temporary(expander);
    finish_clause(&(Prologue){expander, &signature, use->position, list, &clause->body, NULL}, body,
                  use->syntax);
  }
  close_scope(expander);
  return tree;
}

// Puts a clause of `case-lambda*` in the hole, and returns the hole for the next.
static Ast **expand_clause(Expander *expander, Value syntax, AstClause *whole, Ast **hole) {
  static const char expected[] = "a clause (parameters body ...)";
  Items parts = open_list(expander, syntax, expected);
  if (parts.count < 2)
    raise_expected(expander, syntax, expected);
  Signature signature = open_signature(expander, parts.at[0]);
  const Arity *arity = arity_of(expander, &signature);
  if (!whole->written || arity_is_wider(*arity, *whole->written))
    whole->written = arity;
  Variable *arguments = whole->parameters[0];
  Prologue prologue = {expander, &signature, syntax_position(syntax), arguments, NULL, NULL};
  size_t most =
      signature.rest != VALUE_NULL ? MANY : signature.required.count + signature.optional.count;
  Ast *fits = CALL(&prologue, "%arguments-fit?", list_left(&prologue),
                   constant(&prologue, make_fixnum((int64_t)signature.required.count)),
                   constant(&prologue, make_fixnum((int64_t)most)),
                   constant(&prologue, make_boolean(signature.has_keys)));
  *hole = if_tree(expander, fits, NULL, NULL, prologue.position);
  prologue.hole = &(*hole)->branch.consequent;
  open_scope(expander);
  take_positional(&prologue, &signature.required, false);
  finish_clause(&prologue, items_from(parts, 1), syntax);
  close_scope(expander);
  return &(*hole)->branch.alternative;
}

Ast *expand_case_lambda_star(Expander *expander, const Use *use) {
  Position position = use->position;
  Ast *tree = keyword_lambda_tree(expander, use->keyword, 1, position);
  tree->lambda.documentation = documentation_of(use->operands);
  Items clauses = items_from(use->operands, tree->lambda.documentation != 0);
  AstClause *clause = tree->lambda.clauses;
  *clause = (AstClause){SCRATCH(expander->vm, Variable *, 1), 0, true, NULL, NULL};
  Variable *arguments = clause->parameters[0] = new_temporary(expander);
  Ast **hole = &clause->body;
  for (size_t i = 0; i < clauses.count; i++)
    hole = expand_clause(expander, clauses.at[i], clause, hole);
  *hole = failure_tree(expander, SYSTEM_CALL(expander, "%refuse-arguments", position,
                                             local_tree(expander, arguments, position)));
  return tree;
}

// At run time. The lists here are fresh lists of arguments.

// The name of the procedure whose prologue is running.
static const char *caller_name(Vm *vm) {
  Frame frame;
  bool is_named = frame_newest(vm, &frame) && frame.code->name != VALUE_FALSE;
  return is_named ? symbol_name(frame.code->name) : "lambda*";
}

BUILTIN(positional_next, "%positional-next?", 1, 1, "arguments",
        "Whether there is a first, and it is no keyword.") {
  return make_boolean(is_pair(argv[0]) && !is_keyword(car(argv[0])));
}

BUILTIN(arguments_fit, "%arguments-fit?", 4, 4, "arguments fewest most keys?",
        "Whether a clause takes this many positional arguments.") {
  int64_t fewest = fixnum_value(argv[1]);
  int64_t count = 0;
  for (Value rest = argv[0]; is_pair(rest); rest = cdr(rest), count++)
    if (count >= fewest && argv[3] != VALUE_FALSE && is_keyword(car(rest)))
      break;
  return make_boolean(count >= fewest && count <= fixnum_value(argv[2]));
}

BUILTIN(refuse_arguments, "%refuse-arguments", 1, 3, "surplus [fewest most]",
        "Raises the error for a wrong number of arguments.") {
  size_t count = (size_t)list_length(argv[0]);
  if (argc == 1)
    raise_error(vm, ERROR_ARGUMENT_COUNT, VALUE_NULL, "%s: no clause takes %zu argument%s",
                caller_name(vm), count, count == 1 ? "" : "s");
  size_t most = (size_t)fixnum_value(argv[2]);
  raise_error(vm, ERROR_ARGUMENT_COUNT, VALUE_NULL, "%s: expected %zu to %zu arguments, got %zu",
              caller_name(vm), (size_t)fixnum_value(argv[1]), most, most + count);
}

static bool is_among(Value keyword, Value keywords) {
  while (is_pair(keywords) && car(keywords) != keyword)
    keywords = cdr(keywords);
  return is_pair(keywords);
}

static _Noreturn void raise_keyword_error(Vm *vm, const char *complaint, Value argument) {
  raise_error(vm, ERROR_KEYWORD, LIST(vm, argument), "%s: %s", caller_name(vm), complaint);
}

// `known` is a list, or #t if any keyword will do. With a rest parameter, other values may stand
// between the pairs.
BUILTIN(check_keyword_arguments, "%check-keyword-arguments", 3, 3, "arguments known rest?",
        "Raises an error unless these are known keywords, each with a value.") {
  for (Value rest = argv[0]; is_pair(rest); rest = cdr(rest)) {
    if (!is_keyword(car(rest))) {
      if (argv[2] == VALUE_FALSE)
        raise_keyword_error(vm, "expected a keyword, got", car(rest));
    } else if (argv[1] != VALUE_TRUE && !is_among(car(rest), argv[1])) {
      raise_keyword_error(vm, "unknown keyword", car(rest));
    } else if (is_pair(cdr(rest))) {
      rest = cdr(rest);
    } else if (argv[1] != VALUE_TRUE) {
      raise_keyword_error(vm, "expected a value after", car(rest));
    }
  }
  return VALUE_UNSPECIFIED;
}

BUILTIN(find_keyword, "%find-keyword", 2, 2, "arguments keyword",
        "The tail that starts with the last value given for the keyword, or #f.") {
  Value found = VALUE_FALSE;
  for (Value rest = argv[0]; is_pair(rest) && is_pair(cdr(rest)); rest = cdr(rest)) {
    if (car(rest) == argv[1])
      found = cdr(rest);
    if (is_keyword(car(rest)))
      rest = cdr(rest);
  }
  return found;
}
