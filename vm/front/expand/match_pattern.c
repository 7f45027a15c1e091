// The patterns of `match` that follow the value's shape: variables, lists and vectors.
#include "vm/front/expand/match_pattern.h"

#include "vm/front/expand/features.h"
#include "vm/front/expand/matcher.h"
#include "vm/front/expand/scope.h"

static const Part car_part = {"car", "set-car!"};
static const Part cdr_part = {"cdr", "set-cdr!"};
static const Part item_part = {"vector-ref", "vector-set!"};

// Variables.

const Capture *find_capture(Captures captures, Value identifier) {
  for (size_t i = 0; i < captures.count; i++)
    if (identifier_name(captures.items[i].identifier) == identifier_name(identifier))
      return &captures.items[i];
  return NULL;
}

void capture_variable(Matcher *matcher, Value identifier, const MatchPlace *place) {
  const Capture *earlier = find_capture(matcher->captures, identifier);
  if (earlier) {
    require_match(matcher,
                  CALL(matcher, "equal?", at(matcher, earlier->place), at(matcher, place)));
    return;
  }
  SCRATCH_PUSH(matcher->expander->vm, matcher->captures, (Capture){identifier, place});
  bind_local(matcher->expander, identifier)->variable = place->variable;
}

Branch match_apart(const Matcher *matcher, Value pattern, const MatchPlace *place) {
  Expander *expander = matcher->expander;
  Matcher inner = *matcher;
  Ast **tree = inner.hole = new_trees(expander, 1);
  inner.captures.capacity = inner.captures.count; // So that it adds to a copy.
  open_scope(expander);
  match_pattern(&inner, pattern, place);
  close_scope(expander);
  size_t count = inner.captures.count - matcher->captures.count;
  Capture *added = count > 0 ? &inner.captures.items[matcher->captures.count] : NULL;
  return (Branch){tree, inner.hole, {added, count, count}};
}

static Ast *end_branch(Branch branch, Ast *result) {
  *branch.end = result;
  return *branch.tree;
}

Ast *pack_branch(const Matcher *matcher, Branch branch, Captures wanted) {
  Expander *expander = matcher->expander;
  if (wanted.count == 0)
    return end_branch(branch, match_constant(matcher, VALUE_TRUE));
  Ast **values = new_trees(expander, wanted.count);
  for (size_t i = 0; i < wanted.count; i++) {
    const Capture *own = find_capture(branch.captures, wanted.items[i].identifier);
    values[i] = own ? at(matcher, own->place) : match_constant(matcher, VALUE_FALSE);
  }
  return end_branch(branch,
                    system_call_tree(expander, "vector", matcher->position, wanted.count, values));
}

void unpack_captures(Matcher *matcher, const MatchPlace *vector, Captures captures) {
  require_match(matcher, at(matcher, vector));
  for (size_t i = 0; i < captures.count; i++)
    capture_variable(matcher, captures.items[i].identifier,
                     hold_part(matcher, vector, &item_part, make_fixnum((int64_t)i)));
}

// Lists and vectors.

static bool is_ellipsis(const Matcher *matcher, Value syntax) {
  return !matcher->is_quoted &&
         (is_word(syntax, "...") || is_word(syntax, "___") || is_word(syntax, "..1"));
}

static Ast *new_loop(const Matcher *matcher, size_t count) {
  Ast *loop = let_tree(matcher->expander, AST_NAMED_LET, count, matcher->position);
  loop->let.name = new_temporary(matcher->expander);
  for (size_t i = 0; i < count; i++)
    loop->let.variables[i] = new_temporary(matcher->expander);
  return loop;
}

static Ast *repeat_loop(const Matcher *matcher, const Ast *loop, Ast **arguments) {
  return call_tree(matcher->expander, local(matcher, loop->let.name), matcher->position,
                   loop->let.count, arguments);
}

// Matches the first `count` items of a list, and returns the place of the rest. The loop holds the
// rest, the count, and a reversed list for each variable.
static const MatchPlace *match_each(Matcher *matcher, Value pattern, const MatchPlace *list,
                                    Ast *count) {
  Expander *expander = matcher->expander;
  MatchPlace *item = new_place(expander);
  Branch branch = match_apart(matcher, pattern, item);
  Ast *loop = new_loop(matcher, 2 + branch.captures.count);
  Variable **variables = loop->let.variables;
  Ast **next = new_trees(expander, loop->let.count);
  loop->let.values[0] = at(matcher, list);
  next[0] = CALL(matcher, "cdr", local(matcher, variables[0]));
  loop->let.values[1] = count;
  next[1] = CALL(matcher, "-", local(matcher, variables[1]), number(matcher, 1));
  for (size_t i = 0; i < branch.captures.count; i++) {
    loop->let.values[2 + i] = match_constant(matcher, VALUE_NULL);
    next[2 + i] = CALL(matcher, "cons", at(matcher, branch.captures.items[i].place),
                       local(matcher, variables[2 + i]));
  }
  Ast *step =
      let_one_tree(expander, item->variable, CALL(matcher, "car", local(matcher, variables[0])),
                   end_branch(branch, repeat_loop(matcher, loop, next)), matcher->position);
  Ast *is_done = CALL(matcher, "eq?", local(matcher, variables[1]), number(matcher, 0));
  loop->let.body = if_tree(expander, is_done, NULL, step, matcher->position);
  extend(matcher, loop, &loop->let.body->branch.consequent);
  for (size_t i = 0; i < branch.captures.count; i++)
    capture_variable(matcher, branch.captures.items[i].identifier,
                     hold(matcher, CALL(matcher, "reverse", local(matcher, variables[2 + i]))));
  return hold(matcher, local(matcher, variables[0]));
}

static void match_list(Matcher *matcher, Value patterns, const MatchPlace *place);

// `patterns` is a pattern, an ellipsis, and any that are for the last items.
static void match_repeated(Matcher *matcher, Value patterns, const MatchPlace *list) {
  Value pattern = car(patterns);
  bool needs_one = is_word(car(cdr(patterns)), "..1");
  Value after = cdr(cdr(patterns));
  if (after == VALUE_NULL && is_identifier(pattern) && !needs_one) {
    require_match(matcher, CALL(matcher, "list?", at(matcher, list)));
    match_pattern(matcher, pattern, list);
    return;
  }
  size_t reserved = 0;
  for (Value rest = after; is_pair(rest); rest = cdr(rest), reserved++)
    if (is_ellipsis(matcher, car(rest)))
      raise_syntax_error(matcher->expander, car(rest),
                         "a list in a pattern may have only one ellipsis");
  Ast *pairs = CALL(matcher, "%count-pairs", at(matcher, list));
  const MatchPlace *count = hold(matcher, CALL(matcher, "-", pairs, number(matcher, reserved)));
  require_match(matcher, CALL(matcher, ">=", at(matcher, count), number(matcher, needs_one)));
  match_list(matcher, after, match_each(matcher, pattern, list, at(matcher, count)));
}

// (path *** goal) looks for the goal through nested lists, whose heads must match `path`. The loop
// holds a stack of subtrees, each paired with the heads that lead to it.
static void match_search(Matcher *matcher, Value path, Value goal, const MatchPlace *tree) {
  Expander *expander = matcher->expander;
  Ast *loop = new_loop(matcher, 1);
  Variable *stack = loop->let.variables[0];
  loop->let.values[0] = CALL(matcher, "list", CALL(matcher, "list", at(matcher, tree)));
  Matcher inner = *matcher;
  inner.hole = &loop->let.body;
  require_match(&inner, CALL(matcher, "pair?", local(matcher, stack)));
  const MatchPlace *subtree = hold(&inner, CALL(matcher, "caar", local(matcher, stack)));
  const MatchPlace *head = hold(&inner, CALL(matcher, "%search-head", at(matcher, subtree)));
  Branch branch = match_apart(matcher, goal, subtree);
  const MatchPlace *found = hold(&inner, pack_branch(matcher, branch, branch.captures));
  Ast *may_enter = pack_branch(matcher, match_apart(matcher, path, head), (Captures){0});
  Ast **next = new_trees(expander, 1);
  next[0] = CALL(matcher, "%search-next", local(matcher, stack), may_enter);
  *inner.hole = if_tree(expander, at(matcher, found), NULL, repeat_loop(matcher, loop, next),
                        matcher->position);
  extend(matcher, loop, &(*inner.hole)->branch.consequent);
  const MatchPlace *heads =
      hold(matcher, CALL(matcher, "reverse", CALL(matcher, "cdar", local(matcher, stack))));
  match_each(matcher, path, heads, CALL(matcher, "length", at(matcher, heads)));
  unpack_captures(matcher, found, branch.captures);
}

static void match_vector(Matcher *matcher, Value patterns, const MatchPlace *place) {
  require_match(matcher, CALL(matcher, "vector?", at(matcher, place)));
  size_t count = object_length(patterns);
  for (size_t i = 0; i < count; i++) {
    if (is_ellipsis(matcher, as_vector(patterns)->items[i])) {
      match_list(matcher, items_of_vector(matcher->expander->vm, patterns),
                 hold(matcher, CALL(matcher, "vector->list", at(matcher, place))));
      return;
    }
  }
  require_match(matcher, CALL(matcher, "eq?", CALL(matcher, "vector-length", at(matcher, place)),
                              number(matcher, count)));
  for (size_t i = 0; i < count; i++)
    match_pattern(matcher, as_vector(patterns)->items[i],
                  hold_part(matcher, place, &item_part, make_fixnum((int64_t)i)));
}

static bool is_splice(const Matcher *matcher, Value pattern) {
  Value list = syntax_content(matcher->expander->vm, pattern);
  return matcher->is_quoted && list_length(list) == 2 && is_word(car(list), "unquote-splicing");
}

// ,@pattern is the rest of the list if it comes last, and otherwise is repeated.
static void match_splice(Matcher *matcher, Value patterns, const MatchPlace *place) {
  Vm *vm = matcher->expander->vm;
  Position position = syntax_position(car(patterns));
  Value unquote = make_syntax(vm, intern_c(vm, "unquote"), position);
  Value item = make_syntax(vm, cons(vm, unquote, cdr(syntax_content(vm, car(patterns)))), position);
  Value ellipsis = make_syntax(vm, intern_c(vm, "..."), position);
  if (cdr(patterns) == VALUE_NULL)
    match_pattern(matcher, item, place);
  else
    match_repeated(matcher, cons(vm, item, cons(vm, ellipsis, cdr(patterns))), place);
}

// Matches the rest of a list as a whole, if the pairs of `patterns` start with what asks for that.
// An operator may start at any pair, since (a . (? f)) is (a ? f).
static bool match_whole_rest(Matcher *matcher, Value patterns, const MatchPlace *place) {
  Value rest = cdr(patterns);
  if (match_operator(matcher, patterns, place))
    return true;
  if (is_splice(matcher, car(patterns)))
    match_splice(matcher, patterns, place);
  else if (is_pair(rest) && is_ellipsis(matcher, car(rest)))
    match_repeated(matcher, patterns, place);
  else if (!matcher->is_quoted && is_pair(rest) && is_word(car(rest), "***") &&
           list_length(rest) == 2)
    match_search(matcher, car(patterns), car(cdr(rest)), place);
  else
    return false;
  return true;
}

// `patterns` is what is left of a list: pairs, VALUE_NULL, or the pattern after a dot.
static void match_list(Matcher *matcher, Value patterns, const MatchPlace *place) {
  for (; is_pair(patterns); patterns = cdr(patterns)) {
    if (match_whole_rest(matcher, patterns, place))
      return;
    require_match(matcher, CALL(matcher, "pair?", at(matcher, place)));
    match_pattern(matcher, car(patterns), hold_part(matcher, place, &car_part, VALUE_FALSE));
    place = hold_part(matcher, place, &cdr_part, VALUE_FALSE);
  }
  if (patterns == VALUE_NULL)
    require_match(matcher, CALL(matcher, "null?", at(matcher, place)));
  else
    match_pattern(matcher, patterns, place);
}

void match_pattern(Matcher *matcher, Value pattern, const MatchPlace *place) {
  Value content = syntax_content(matcher->expander->vm, pattern);
  nest(matcher->expander, pattern, 1);
  if (is_pair(content) || content == VALUE_NULL)
    match_list(matcher, content, place);
  else if (is_vector(content))
    match_vector(matcher, content, place);
  else if (is_ellipsis(matcher, pattern))
    raise_syntax_error(matcher->expander, pattern, "an ellipsis must follow a pattern");
  else if (!is_identifier(pattern) || matcher->is_quoted)
    match_datum(matcher, pattern, place);
  else if (!is_word(pattern, "_"))
    capture_variable(matcher, pattern, place);
  unnest(matcher->expander, 1);
}

// Whole patterns.

static Ast *follow_path(const Matcher *matcher, const MatchPlace *place) {
  if (!place->whole)
    return at(matcher, place);
  return take(matcher, follow_path(matcher, place->whole), place->part, place->index);
}

CompiledPattern compile_match_pattern(Expander *expander, Value pattern, Variable *subject) {
  Matcher matcher = {.expander = expander, .position = syntax_position(pattern)};
  uint32_t nesting = expander->nesting;
  MatchPlace whole = {.variable = subject, .is_fixed = true};
  Branch branch = match_apart(&matcher, pattern, &whole);
  expander->nesting = nesting;
  Captures captures = branch.captures;
  CompiledPattern compiled = {
      .names = {SCRATCH(expander->vm, Value, captures.count), captures.count},
      .values = new_trees(expander, captures.count)};
  for (size_t i = 0; i < captures.count && !compiled.packed; i++)
    compiled.packed = captures.items[i].place->is_fixed ? NULL : new_temporary(expander);
  compiled.test = pack_branch(&matcher, branch, compiled.packed ? captures : (Captures){0});
  for (size_t i = 0; i < captures.count; i++) {
    compiled.names.at[i] = captures.items[i].identifier;
    compiled.values[i] = compiled.packed ? take(&matcher, local(&matcher, compiled.packed),
                                                &item_part, make_fixnum((int64_t)i))
                                         : follow_path(&matcher, captures.items[i].place);
  }
  return compiled;
}
