// What the two files that compile the patterns of `match` share; see match_pattern.h.
//
// A test is a chain of `let`s and `if`s, each of which gives #f or goes on to the next. Operators
// and ellipses are known by their spelling.
#pragma once

#include "vm/front/expand/tree.h"

enum {
  // A clause's body fetches each variable again by its path from the value, in nested calls. If a
  // path is longer than this, the test hands the variables over in a vector.
  LONGEST_PATH = 32
};

// A part of the value, which the test holds in a temporary.
typedef struct MatchPlace {
  Variable *variable;
  uint32_t steps;                 // How many parts were taken on the way to it.
  bool is_fixed;                  // It is the value itself, or else
  const struct MatchPlace *whole; // it is taken from this
  const struct Part *part;        // in this way,
  Value index;                    // with this further argument unless it is #f.
} MatchPlace;

typedef struct Part {
  const char *getter;
  const char *setter;
} Part;

typedef struct Capture {
  Value identifier;
  const MatchPlace *place;
} Capture;

typedef struct Captures {
  Capture *items;
  size_t count;
  size_t capacity;
} Captures;

typedef struct Matcher {
  Expander *expander;
  Position position;
  Ast **hole; // For what is done if all has matched so far.
  Captures captures;
  bool is_quoted; // Inside quasiquote.
} Matcher;

// Building the test.

static inline Ast *match_constant(const Matcher *matcher, Value value) {
  return constant_tree(matcher->expander, value, matcher->position);
}

static inline Ast *number(const Matcher *matcher, size_t value) {
  return match_constant(matcher, make_fixnum((int64_t)value));
}

static inline Ast *local(const Matcher *matcher, Variable *variable) {
  return local_tree(matcher->expander, variable, matcher->position);
}

static inline Ast *at(const Matcher *matcher, const MatchPlace *place) {
  return local(matcher, place->variable);
}

#define CALL(matcher, name, ...) \
  SYSTEM_CALL((matcher)->expander, name, (matcher)->position, __VA_ARGS__)

// A loop is no link of a chain, so it deepens the tree until its clause is done.
static inline void extend(Matcher *matcher, Ast *tree, Ast **hole) {
  Expander *expander = matcher->expander;
  if (tree->kind == AST_NAMED_LET)
    nest(expander, make_syntax(expander->vm, VALUE_NULL, matcher->position), 1);
  *matcher->hole = tree;
  matcher->hole = hole;
}

static inline void require_match(Matcher *matcher, Ast *test) {
  Ast *tree = if_tree(matcher->expander, test, NULL, match_constant(matcher, VALUE_FALSE),
                      matcher->position);
  extend(matcher, tree, &tree->branch.consequent);
}

static inline MatchPlace *new_place(Expander *expander) {
  MatchPlace *place = SCRATCH(expander->vm, MatchPlace, 1);
  place->variable = new_temporary(expander);
  return place;
}

static inline MatchPlace *hold(Matcher *matcher, Ast *value) {
  MatchPlace *place = new_place(matcher->expander);
  Ast *tree = let_one_tree(matcher->expander, place->variable, value, NULL, matcher->position);
  extend(matcher, tree, &tree->let.body);
  return place;
}

static inline Ast *take(const Matcher *matcher, Ast *whole, const Part *part, Value index) {
  return index == VALUE_FALSE ? CALL(matcher, part->getter, whole)
                              : CALL(matcher, part->getter, whole, match_constant(matcher, index));
}

static inline MatchPlace *hold_part(Matcher *matcher, const MatchPlace *whole, const Part *part,
                                    Value index) {
  MatchPlace *place = hold(matcher, take(matcher, at(matcher, whole), part, index));
  bool is_fixed = whole->is_fixed && whole->steps < LONGEST_PATH;
  *place = (MatchPlace){place->variable, whole->steps + 1, is_fixed, whole, part, index};
  return place;
}

// Variables and branches.

// Null if the identifier is not among them.
const Capture *find_capture(Captures captures, Value identifier);

// Expressions later in the pattern see the variable. If it is repeated, its values must be equal.
void capture_variable(Matcher *matcher, Value identifier, const MatchPlace *place);

// A pattern's own chain, whose end is still to be filled in.
typedef struct Branch {
  Ast **tree;
  Ast **end;
  Captures captures; // Those that it added.
} Branch;

Branch match_apart(const Matcher *matcher, Value pattern, const MatchPlace *place);

// A test that gives a vector of the `wanted` variables, with #f for those that it lacks; or just
// #t, if none is wanted.
Ast *pack_branch(const Matcher *matcher, Branch branch, Captures wanted);

// Requires that such a test has passed, and captures the variables from its vector.
void unpack_captures(Matcher *matcher, const MatchPlace *vector, Captures captures);

// Patterns. Each extends the chain with the tests for one.

void match_pattern(Matcher *matcher, Value pattern, const MatchPlace *place);
void match_datum(Matcher *matcher, Value syntax, const MatchPlace *place);

// Returns false if the pairs do not start with an operator.
bool match_operator(Matcher *matcher, Value list, const MatchPlace *place);
