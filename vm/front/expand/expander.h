// The expander: syntax objects to the core language of ast.h. This is what its parts share.
//
// An Expander lasts for one top-level form. No collection comes in that time, so it holds values
// and scratch memory freely, and an error just abandons it. Its recursion and its work are bounded.
#pragma once

#include "vm/front/compile/ast.h"
#include "vm/front/environment.h"
#include "vm/front/read/syntax.h"

typedef struct Expander {
  Vm *vm;
  Environment *environment;
  Environment *fallback;   // For the names that mean nothing in `environment`; usually null.
  struct SystemLoad *load; // Set while it expands a system definition.

  Map locals;           // Each name's innermost binding; see scope.h.
  struct Local *newest; // The last that was bound.
  uint32_t depth;       // How many scopes are open.

  // In code that runs during expansion, such as a transformer:
  uint32_t stage_depth;    // the scopes down to here have no variables yet,
  uint32_t template_depth; // and its templates see those down to here.

  Value ellipsis;             // The identifier that `with-ellipsis` has chosen, or zero.
  struct Override *overrides; // What `syntax-parameterize` has put in force; see scope.h.

  // While the operands of a call are expanded, whose operator is a name that nothing defines: the
  // outermost such name. Otherwise zero. It may be a misspelt keyword, or a macro not imported.
  Value doubtful_operator;
  size_t undeclared_uses; // How many references to such names there have been.

  Value definition; // The symbol that the form defines, if it is a `define`; otherwise zero.

  uint32_t nesting;
  size_t work;
} Expander;

static inline Expander expander_start(Vm *vm, Environment *environment) {
  return (Expander){.vm = vm, .environment = environment, .locals = scratch_map(vm)};
}

// Syntax objects in a row.
typedef struct Items {
  Value *at;
  size_t count;
} Items;

static inline Items items_from(Items items, size_t start) {
  return (Items){items.at + start, items.count - start};
}

// The list must have no cycle, as the content of a syntax object has none.
static inline size_t count_pairs(Value list) {
  size_t count = 0;
  for (; is_pair(list); list = cdr(list))
    count++;
  return count;
}

// The items of a list. Its tail, which is VALUE_NULL or a syntax object, goes to `tail`.
Items open_dotted_list(Expander *expander, Value syntax, Value *tail);

// The items of a proper list. Anything else is an error that says what was `expected`.
Items open_list(Expander *expander, Value syntax, const char *expected);

// Limits.

// Counts levels of nesting until unnest(). Each may add two levels to the tree, besides any number
// of links; see next_link().
void nest(Expander *expander, Value syntax, uint32_t levels);

static inline void unnest(Expander *expander, uint32_t levels) {
  expander->nesting -= levels;
}

// Work is counted in bytes built, and in items that are looked at.
static inline void count_work(Expander *expander, size_t work) {
  expander->work += work;
}

// Raises an error if the form has taken too much work, and heeds Ctrl-C.
void check_work(Expander *expander, Value syntax);

// Errors.

_Noreturn void raise_syntax_error(Expander *expander, Value syntax, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// "expected ..., got ...".
_Noreturn void raise_expected(Expander *expander, Value syntax, const char *expected);

// The syntax as it is written, cut to fit a message.
const char *syntax_text(Expander *expander, Value syntax);

// Returns `syntax`.
Value check_identifier(Expander *expander, Value syntax);

// Expanding.

// The position of a form, or NO_POSITION if a built-in macro wrote it.
Position written_position(Expander *expander, Value syntax);

Ast *expand(Expander *expander, Value syntax);
Ast **expand_each(Expander *expander, Items items);

// Expressions in order. With none, the value is unspecified.
Ast *expand_sequence(Expander *expander, Items items, Position position);

// The value of a variable. If it is a `lambda`, it takes the variable's name. One that is
// only the expression's result takes it as a label; see vm/exec/naming.h.
Ast *expand_named(Expander *expander, Value syntax, Value identifier);

// Labels each `lambda` that the tree may give as a result after the variable that will hold it.
void label_results(Ast *tree, Items variables);
