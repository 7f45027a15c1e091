// `syntax-rules`. A macro is checked and compiled once, to trees of nodes on the Scheme heap, so
// that it lives as long as its binding does.
//
// A rule works on numbered slots. Matching puts what each pattern variable stands for in its slot:
// a syntax object, or under ellipses a list of such matches. Each ellipsis of the template steps
// through some of those lists, putting their items in further slots; and each identifier that the
// template introduces keeps its alias in one.
#pragma once

#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"

// `syntax` is a `syntax-rules` form, whose templates see the scopes down to `depth`.
Value compile_rules(Expander *expander, Value syntax, uint32_t depth);

// The expansion of one use.
Value apply_rules(Expander *expander, Value macro, Value syntax);

// `syntax-case` has patterns and templates apart, each in a rule of its own. `home` is a renaming
// for the place where it was written.

// Binds the pattern's variables in the innermost scope, as slots of the vector in `slots`.
Value compile_case_pattern(Expander *expander, Value literals, Value pattern, Variable *slots);

// That vector, or #f.
Value match_case_pattern(Vm *vm, Value rule, Value home, Value syntax);

// Adds to `inputs` a tree for each pattern variable that it uses, and each form that it unquotes.
// If `inputs` is null, it has neither, nor any ellipsis.
Value compile_case_template(Expander *expander, Value template, bool is_quasi, Trees *inputs);

// `inputs` is a list of their values. The result's lists are bare; see transformer.h.
Value fill_case_template(Vm *vm, Value rule, Value home, Value inputs);

// The rest is for those functions.

typedef enum RuleNodeKind {
  NODE_ANY,        // In a pattern: `_`.
  NODE_VARIABLE,   // `slot`.
  NODE_IDENTIFIER, // `syntax`: in a pattern, a literal; in a template, renamed through `slot`.
  NODE_DATUM,      // `syntax`.
  NODE_LIST,       // `items`, then `tail`, or #f if the list is proper.
  NODE_VECTOR,     // `items`.
  // An item with an ellipsis after it: `tail`. In a pattern it binds the slots from `slot` up to
  // `end`. In a template, `items` pairs each slot that it steps through with the one that it sets.
  NODE_REPEAT,
  // A pattern in `items` and a template in `tail`, with slots up to `end`. Beside a template alone,
  // `items` lists the slots of its inputs.
  NODE_RULE,
  NODE_MACRO, // The rules in `items`, and a renaming for the place of its definition in `tail`.
} RuleNodeKind;

typedef struct RuleNode {
  InternalHeader header;
  Value kind; // Like `slot` and `end`, a fixnum.
  Value syntax;
  Value slot;
  Value end;
  Value items; // A list, but in a rule.
  Value tail;
} RuleNode;

static inline RuleNode *as_node(Value node) {
  return as_object(node);
}

static inline RuleNodeKind node_kind(Value node) {
  return (RuleNodeKind)fixnum_value(as_node(node)->kind);
}
