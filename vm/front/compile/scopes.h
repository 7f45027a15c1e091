// Scope analysis: what the compiler must know about variables before it emits any code.
//
// It rewrites the tree as it goes. A named `let` that is not a loop becomes a `letrec` of a
// procedure, and a `letrec`'s bindings are put in the order in which to initialise them.
#pragma once

#include "vm/front/compile/ast.h"

typedef struct ProcedureFacts {
  struct ProcedureFacts *outer;
  Variable *self;             // The unassigned variable that is bound to it, or null.
  ARRAY(Variable *) free;     // The outer variables that it mentions.
  ARRAY(Variable *) captured; // The compiler's: those that its closure holds,
  Code *code;                 // and the code that it is compiled into.
} ProcedureFacts;

typedef struct VariableFacts {
  ProcedureFacts *owner;
  size_t references;
  bool assigned;
  bool early; // In a `letrec`, code that mentions it may run before it has a value.
  // A continuation may come back into the values of its `letrec`, and must then assign it again.
  bool reinitialised;

  struct Letrec *letrec; // While that is being analysed,
  size_t binding;        // with the variable's place in it.

  // The compiler's.
  uint32_t index;   // Its register.
  uint32_t initial; // If it is reinitialised: the register of its first value.
  bool is_constant;
  Value constant;
  struct Loop *loop; // If it names one.
} VariableFacts;

// Gives every variable and lambda its facts. `lambda` has no free variables.
void analyse_scopes(Vm *vm, Ast *lambda);

// Whether its box is made before any value of its `letrec` is computed.
static inline bool is_boxed_first(const Variable *variable) {
  return variable->facts->early || variable->facts->reinitialised;
}

static inline bool is_boxed(const Variable *variable) {
  return variable->facts->assigned || is_boxed_first(variable);
}

// Whether a binding of a `let` or `letrec` names a procedure for good.
static inline bool binds_procedure(const Ast *let, size_t index) {
  const Variable *variable = let->let.variables[index];
  return variable && !variable->facts->assigned && let->let.values[index]->kind == AST_LAMBDA;
}
