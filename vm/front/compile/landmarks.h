// Telling tools where the user's procedures, expressions and tests lie in the bytecode. Making
// landmarks changes no instruction.
//
// Every line on which an expression with code begins gets one, and more only where a loop, a
// procedure or a jump may make the others run a different number of times.
#pragma once

#include "vm/front/compile/ast.h"
#include "vm/front/compile/emit.h"

// What is around the expression that is being compiled.
typedef struct Surroundings {
  Position marked;   // Of the nearest landmark,
  bool repeats;      // and whether a loop or a wrapper lies between.
  Position plumbing; // Of the nearest call that a built-in macro wrote, and so of its constants.
  Position evaluated_at; // Data that is given to `eval` has this position, and gets no landmarks.
} Surroundings;

Surroundings outermost_surroundings(Vm *vm, const Ast *lambda);

// These two come before the code, and make `around` what is around its parts.
void mark_clause(Emitter *emitter, Surroundings *around, const Ast *lambda);
void mark_expression(Emitter *emitter, Surroundings *around, const Ast *tree);

// After an expression: takes back its landmarks, from index `first` on, if it had no code.
void drop_empty_marks(Emitter *emitter, size_t first);

// After a test of `choice`, which is an AST_IF or an AST_OR.
void mark_test(Emitter *emitter, const Surroundings *around, const Ast *choice, const Ast *test,
               LandmarkKind kind, uint32_t start);
