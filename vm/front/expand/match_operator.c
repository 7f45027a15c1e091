// The patterns of `match` that start with an operator, such as (or a b) and (? odd?).
#include "vm/front/expand/features.h"
#include "vm/front/expand/forms.h"
#include "vm/front/expand/matcher.h"

static const Part field_part = {"%record-field", "%set-record-field!"};

void match_datum(Matcher *matcher, Value syntax, const MatchPlace *place) {
  Value datum = syntax_to_datum(matcher->expander->vm, syntax);
  bool is_unique = !is_pointer(datum) || is_symbol(datum) || is_keyword(datum);
  const char *predicate = is_unique && !is_flonum(datum) ? "eq?" : "equal?";
  require_match(matcher,
                CALL(matcher, predicate, at(matcher, place), match_constant(matcher, datum)));
}

static void match_quote(Matcher *matcher, Items operands, const MatchPlace *place) {
  match_datum(matcher, operands.at[0], place);
}

static void match_quasiquote_or_unquote(Matcher *matcher, Items operands, const MatchPlace *place) {
  matcher->is_quoted = !matcher->is_quoted;
  match_pattern(matcher, operands.at[0], place);
  matcher->is_quoted = !matcher->is_quoted;
}

static void match_and(Matcher *matcher, Items operands, const MatchPlace *place) {
  for (size_t i = 0; i < operands.count; i++)
    match_pattern(matcher, operands.at[i], place);
}

static void match_or(Matcher *matcher, Items operands, const MatchPlace *place) {
  Expander *expander = matcher->expander;
  Branch *branches = SCRATCH(expander->vm, Branch, operands.count);
  Captures all = {0};
  uint32_t start = expander->nesting;
  uint32_t deepest = start;
  for (size_t i = 0; i < operands.count; i++) {
    branches[i] = match_apart(matcher, operands.at[i], place);
    deepest = expander->nesting > deepest ? expander->nesting : deepest;
    expander->nesting = start;
    for (size_t j = 0; j < branches[i].captures.count; j++)
      if (!find_capture(all, branches[i].captures.items[j].identifier))
        SCRATCH_PUSH(expander->vm, all, branches[i].captures.items[j]);
  }
  expander->nesting = deepest;
  Ast **tests = new_trees(expander, operands.count);
  for (size_t i = 0; i < operands.count; i++)
    tests[i] = pack_branch(matcher, branches[i], all);
  Ast *any = list_tree(expander, AST_OR, matcher->position, operands.count, tests);
  if (all.count == 0)
    require_match(matcher, any);
  else
    unpack_captures(matcher, hold(matcher, any), all);
}

static void match_not(Matcher *matcher, Items operands, const MatchPlace *place) {
  for (size_t i = 0; i < operands.count; i++) {
    Ast *test = pack_branch(matcher, match_apart(matcher, operands.at[i], place), (Captures){0});
    require_match(matcher, CALL(matcher, "not", test));
  }
}

// The user wrote this call, so it is traced.
static Ast *apply_to(const Matcher *matcher, Value procedure, const MatchPlace *place) {
  Expander *expander = matcher->expander;
  return call_tree(expander, expand(expander, procedure), syntax_position(procedure),
                   TREES(expander, at(matcher, place)));
}

static void match_predicate(Matcher *matcher, Items operands, const MatchPlace *place) {
  require_match(matcher, apply_to(matcher, operands.at[0], place));
  match_and(matcher, items_from(operands, 1), place);
}

static void match_result(Matcher *matcher, Items operands, const MatchPlace *place) {
  match_pattern(matcher, operands.at[1], hold(matcher, apply_to(matcher, operands.at[0], place)));
}

static void match_record(Matcher *matcher, Items operands, const MatchPlace *place) {
  require_match(matcher, CALL(matcher, "%record-of?", at(matcher, place),
                              expand(matcher->expander, operands.at[0]),
                              number(matcher, operands.count - 1)));
  for (size_t i = 1; i < operands.count; i++)
    match_pattern(matcher, operands.at[i],
                  hold_part(matcher, place, &field_part, make_fixnum((int64_t)i - 1)));
}

// Binds a name to a procedure that reads the place, or with `value` writes it.
static void capture_access(Matcher *matcher, Value name, const MatchPlace *place,
                           Variable **value) {
  Expander *expander = matcher->expander;
  if (!place->whole)
    raise_syntax_error(expander, name, "get! and set! need a part of a pair, vector or record");
  Ast *access = take(matcher, at(matcher, place->whole), place->part, place->index);
  if (value) {
    Ast **arguments = new_trees(expander, access->call.count + 1);
    memcpy(arguments, access->call.arguments, access->call.count * sizeof(Ast *));
    arguments[access->call.count] = local(matcher, *value);
    access = system_call_tree(expander, place->part->setter, matcher->position,
                              access->call.count + 1, arguments);
  }
  AstClause clause = {value, value != NULL, false, access, NULL};
  capture_variable(matcher, check_identifier(expander, name),
                   hold(matcher, wrapper_tree(expander, clause, matcher->position)));
}

static void match_getter(Matcher *matcher, Items operands, const MatchPlace *place) {
  capture_access(matcher, operands.at[0], place, NULL);
}

static void match_setter(Matcher *matcher, Items operands, const MatchPlace *place) {
  Variable **value = SCRATCH(matcher->expander->vm, Variable *, 1);
  *value = new_temporary(matcher->expander);
  capture_access(matcher, operands.at[0], place, value);
}

typedef struct Operator {
  const char *name;
  void (*match)(Matcher *matcher, Items operands, const MatchPlace *place);
  int64_t minimum;
  int64_t maximum;
  bool when_quoted;
} Operator;

static const Operator operators[] = {
    {"quote", match_quote, 1, 1, false},
    {"quasiquote", match_quasiquote_or_unquote, 1, 1, false},
    {"unquote", match_quasiquote_or_unquote, 1, 1, true},
    {"and", match_and, 0, ANY, false},
    {"or", match_or, 0, ANY, false},
    {"not", match_not, 1, ANY, false},
    {"?", match_predicate, 1, ANY, false},
    {"=", match_result, 2, 2, false},
    {"$", match_record, 1, ANY, false},
    {"get!", match_getter, 1, 1, false},
    {"set!", match_setter, 1, 1, false},
};

static const Operator *find_operator(const Matcher *matcher, Value list) {
  for (const Operator *row = operators; row < operators + COUNT_OF(operators); row++) {
    if (row->when_quoted == matcher->is_quoted && is_word(car(list), row->name)) {
      int64_t count = list_length(cdr(list));
      return count >= row->minimum && count <= row->maximum ? row : NULL;
    }
  }
  return NULL;
}

bool match_operator(Matcher *matcher, Value list, const MatchPlace *place) {
  const Operator *row = find_operator(matcher, list);
  if (!row)
    return false;
  Value operands = make_syntax(matcher->expander->vm, cdr(list), matcher->position);
  row->match(matcher, open_list(matcher->expander, operands, "patterns"), place);
  return true;
}
