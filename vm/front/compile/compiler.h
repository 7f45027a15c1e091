// What the files of the bytecode compiler share. It turns the core language into register bytecode,
// with flat closures; ast.h has the ways in.
#pragma once

#include "vm/front/compile/emit.h"
#include "vm/front/compile/landmarks.h"
#include "vm/front/compile/scopes.h"
#include "vm/object/make.h"

typedef struct Compiler {
  Emitter out;
  ProcedureFacts *procedure;
  Surroundings around;
  struct OpenForm *spare_forms; // Finished, and kept for use again.
} Compiler;

// What becomes of an expression's value.
typedef struct ExpressionContext {
  enum {
    FOR_EFFECT,
    FOR_VALUE,
    FOR_TEST,
    FOR_RETURN
  } kind;
  Word target;    // FOR_VALUE: the register to leave it in. Only the last instruction writes it.
  Label *if_true; // FOR_TEST: where to go,
  Label *if_false;
  Label *next;       // and which label follows the expression, if any does.
  bool keeps_values; // FOR_VALUE: see Ast.
} ExpressionContext;

// compile.c

void compile(Compiler *compiler, Ast *tree, ExpressionContext context);
void compile_constant(Compiler *compiler, Value value, ExpressionContext context);

// Does with the value in a register what the context asks.
void deliver(Compiler *compiler, Word source, ExpressionContext context);

// These two take the register at the top for a value.
Word push_constant(Compiler *compiler, Value value);
Word push_value(Compiler *compiler, Ast *tree);

// These two take it only if a variable's own will not do. A boxed variable's location is its box.
Word push_operand(Compiler *compiler, Ast *tree);
Word push_location(Compiler *compiler, const Variable *variable);

// compile_binding.c

// Binds the variables of a `let` or `letrec`, until the caller gives their registers back.
void compile_bindings(Compiler *compiler, const Ast *let);

void compile_loop(Compiler *compiler, Ast *let, ExpressionContext context);
void compile_iteration(Compiler *compiler, struct Loop *loop, const Ast *call);

// Binds variables to consecutive registers. One that is assigned gets a box in a new register.
void bind_all(Compiler *compiler, Variable **variables, size_t count, Word first);

// These list a variable for the debugger: one in a register, and one that may be a constant.
void name_variable(Compiler *compiler, const Variable *variable, Word index);
void name_constant(Compiler *compiler, const Variable *variable);

// compile_procedure.c

void compile_lambda(Compiler *compiler, Ast *lambda, ExpressionContext context);

// Binds the variables of a `let` from `start` to `end`, all procedures, which may call each other.
void bind_procedures(Compiler *compiler, const Ast *let, size_t start, size_t end);
