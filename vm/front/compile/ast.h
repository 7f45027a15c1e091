// The core language: what the expander makes and the bytecode compiler takes.
//
// Trees live in scratch memory, so no collection may come between the two. Every variable is
// resolved, and a node appears in one tree, once.
#pragma once

#include "vm/exec/code.h"
#include "vm/exec/global.h"
#include "vm/exec/naming.h"

typedef struct Ast Ast;

// A local variable. The expander makes one for each binding, zeroed but for the name.
typedef struct Variable {
  Value name;                  // A symbol, or #f for a temporary that users should not see.
  bool is_unlisted;            // A macro made it, and users mean another variable by that name.
  struct VariableFacts *facts; // The compiler's.
} Variable;

// What debuggers know it by, or #f.
static inline Value listed_name(const Variable *variable) {
  return variable->is_unlisted ? VALUE_FALSE : variable->name;
}

typedef enum AstKind {
  AST_CONSTANT,
  AST_LOCAL,
  AST_GLOBAL,
  AST_SET_LOCAL,
  AST_SET_GLOBAL,
  AST_DEFINE,
  AST_IF,
  AST_OR,       // The first true item, or the last. At least one item.
  AST_SEQUENCE, // At least one item.
  AST_LAMBDA,
  AST_CALL,
  AST_LET,
  AST_LETREC, // With the meaning of letrec*. Bodies with definitions become this.
  // A named `let` or a `do`. The compiler makes it a loop if `name` is only called, in tail
  // position and with the right number of arguments; otherwise, a procedure.
  AST_NAMED_LET,
} AstKind;

typedef struct AstClause {
  Variable **parameters; // `required` of them, and one more if `has_rest`.
  uint32_t required;
  bool has_rest;
  Ast *body;
  const struct Arity *written; // For `lambda*`, whose body takes its rest list apart; else null.
} AstClause;

struct Ast {
  AstKind kind;
  bool is_choice;    // An AST_IF or AST_OR whose tests are the user's, not a built-in macro's.
  bool keeps_values; // Its value is one object for all its results; see values.h.
  Position position;
  // If this is all of a form that the user wrote, where that begins; and where the outermost such
  // form does, which may be a definition or a macro's use.
  Position written;
  Position outermost;
  union {
    Value constant;
    struct { // AST_LOCAL, AST_SET_LOCAL
      Variable *variable;
      Ast *value;
    } local;
    struct { // AST_GLOBAL, AST_SET_GLOBAL, AST_DEFINE
      Global *cell;
      Ast *value;
      // The reference is written in Sonde's own Scheme code, macros included, not the user's.
      // A call through it is an implementation detail and fires no probe.
      bool internal;
    } global;
    struct {
      Ast *test;
      Ast *consequent;
      Ast *alternative;
    } branch;
    struct { // AST_OR, AST_SEQUENCE
      Ast **items;
      size_t count;
    } list;
    struct {
      Value name; // A symbol or #f.
      CodeOrigin origin;
      AstClause *clauses; // More than one for `case-lambda`; never none.
      size_t clause_count;
      struct ProcedureFacts *facts; // The compiler's.
      Value documentation;          // A string, or zero.
      Provenance *provenance;       // Null for a top-level form.
    } lambda;
    struct {
      Ast *procedure;
      Ast **arguments;
      size_t count;
      bool checks_first; // A global operator is checked to be bound before any argument runs.
    } call;
    struct {                // AST_LET, AST_LETREC, AST_NAMED_LET
      Variable **variables; // In AST_LETREC, null for an expression between definitions.
      Ast **values;
      size_t count;
      Ast *body;
      bool ends_prologue; // AST_LET: its body is that of a procedure with optional parameters.
      bool is_parallel;   // AST_LETREC: it is a `letrec`, which assigns once all values are known.
      Variable *name;     // AST_NAMED_LET only,
      CodeOrigin origin;  // as are these.
      Provenance *provenance;
    } let;
  };
};

// A flat form, such as a `cond`, an `and` or a `let*`, becomes a chain of nodes that is as long as
// the form. This gives the link that follows `tree`, or null if chains do not run through its kind.
// Every walk of a tree follows links in a loop, so the length of a chain costs no C stack.
static inline Ast *next_link(const Ast *tree) {
  if (tree->kind == AST_IF)
    return tree->branch.alternative->kind == AST_CONSTANT ? tree->branch.consequent
                                                          : tree->branch.alternative;
  if (tree->kind == AST_OR)
    return tree->list.items[tree->list.count - 1];
  return tree->kind == AST_LET ? tree->let.body : NULL;
}

// The arm of an AST_IF that is not its next link.
static inline Ast *side_arm(const Ast *tree) {
  return next_link(tree) == tree->branch.consequent ? tree->branch.alternative
                                                    : tree->branch.consequent;
}

// The compiler recurses on the C stack for all other children. The expander refuses trees in which
// those nest deeper than this.
enum {
  MAX_AST_DEPTH = 10000
};

// These raise errors, and never collect or run Scheme code.

// A procedure of no arguments that evaluates `tree`.
Value compile_toplevel(Vm *vm, Ast *tree);

// The procedure that an AST_LAMBDA with no free local variables evaluates to.
Value compile_procedure(Vm *vm, Ast *lambda);
