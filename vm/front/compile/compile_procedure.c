// Procedures and their closures. One that captures nothing is made once, as a constant.
#include "vm/exec/source/source.h"
#include "vm/front/compile/compiler.h"

static bool must_capture(const ProcedureFacts *procedure, const Variable *variable) {
  return variable != procedure->self && !variable->facts->is_constant;
}

static bool captures_anything(const Ast *lambda) {
  const ProcedureFacts *procedure = lambda->lambda.facts;
  for (size_t i = 0; i < procedure->free.count; i++) {
    if (must_capture(procedure, procedure->free.items[i]))
      return true;
  }
  return false;
}

static Code *code_of(Vm *vm, const Ast *lambda) {
  ProcedureFacts *procedure = lambda->lambda.facts;
  if (!procedure->code)
    procedure->code = code_create(vm, lambda->lambda.name, lambda->lambda.origin);
  return procedure->code;
}

static void compile_clause(Vm *vm, const Ast *lambda, const AstClause *source, Code *clause,
                           Surroundings around) {
  Compiler compiler = {.out = {.vm = vm, .clause = clause, .position = lambda->position},
                       .procedure = lambda->lambda.facts,
                       .around = around};
  mark_clause(&compiler.out, &compiler.around, lambda);
  clause->position = lambda->position;
  clause->required = source->required;
  clause->has_rest = source->has_rest;
  clause->arity =
      source->written ? *source->written : (Arity){source->required, 0, source->has_rest};
  size_t count = source->required + source->has_rest;
  for (size_t i = 0; i <= count; i++)
    take_register(&compiler.out);
  bind_all(&compiler, source->parameters, count, 1);
  compile(&compiler, source->body, (ExpressionContext){.kind = FOR_RETURN});
  for (size_t i = 0; i < compiler.procedure->free.count; i++)
    name_constant(&compiler, compiler.procedure->free.items[i]);
  emit_finish(&compiler.out);
}

static void compile_clauses(Vm *vm, Ast *lambda, Code *parent, Surroundings around) {
  ProcedureFacts *procedure = lambda->lambda.facts;
  Code *code = code_of(vm, lambda);
  if (lambda->lambda.documentation)
    code->documentation = must_copy_text(string_to_utf8(vm, lambda->lambda.documentation, NULL));
  for (size_t i = 0; i < procedure->free.count; i++) {
    Variable *variable = procedure->free.items[i];
    if (must_capture(procedure, variable)) {
      SCRATCH_PUSH(vm, procedure->captured, variable);
      ARRAY_PUSH(code->free_names, listed_name(variable));
    }
  }
  Code *clause = code;
  for (size_t i = 0; i < lambda->lambda.clause_count; i++) {
    if (i > 0)
      clause = clause->next_clause = code_create(vm, code->name, code->origin);
    clause->first_clause = code;
    clause->parent = parent;
    clause->is_library = position_is_system(vm, lambda->position);
    if (lambda->lambda.provenance)
      label_clause(vm, clause, lambda->lambda.provenance);
    compile_clause(vm, lambda, &lambda->lambda.clauses[i], clause, around);
  }
}

// Procedures inside others.

// Compiles a procedure inside this one, and returns its index among the children.
static Word compile_child(Compiler *compiler, Ast *lambda) {
  Code *clause = compiler->out.clause;
  compile_clauses(compiler->out.vm, lambda, clause->first_clause, compiler->around);
  ARRAY_PUSH(clause->children, lambda->lambda.facts->code);
  return (Word)clause->children.count - 1;
}

// Leaves a new closure in the register at the top.
static void make_child_closure(Compiler *compiler, Ast *lambda) {
  Variadic closure = {OP_CLOSURE, compiler->out.top, .target = compile_child(compiler, lambda)};
  const ProcedureFacts *procedure = lambda->lambda.facts;
  Word *operands = SCRATCH(compiler->out.vm, Word, procedure->captured.count);
  for (size_t i = 0; i < procedure->captured.count; i++)
    operands[i] = push_location(compiler, procedure->captured.items[i]);
  closure.operands = operands;
  closure.count = procedure->captured.count;
  emit_variadic(&compiler->out, closure);
}

void compile_lambda(Compiler *compiler, Ast *lambda, ExpressionContext context) {
  if (captures_anything(lambda)) {
    make_child_closure(compiler, lambda);
    deliver(compiler, compiler->out.top, context);
    return;
  }
  compile_child(compiler, lambda);
  compile_constant(compiler, make_closure(compiler->out.vm, lambda->lambda.facts->code, 0),
                   context);
}

// Decides which of the procedures bound from `start` to `end` capture nothing but each other.
static void find_constant_procedures(Vm *vm, const Ast *let, size_t start, size_t end) {
  for (size_t i = start; i < end; i++) {
    let->let.values[i]->lambda.facts->self = let->let.variables[i];
    let->let.variables[i]->facts->is_constant = true;
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = start; i < end; i++) {
      VariableFacts *facts = let->let.variables[i]->facts;
      if (facts->is_constant && captures_anything(let->let.values[i])) {
        facts->is_constant = false;
        changed = true;
      }
    }
  }
  for (size_t i = start; i < end; i++) {
    VariableFacts *facts = let->let.variables[i]->facts;
    if (facts->is_constant)
      facts->constant = make_closure(vm, code_of(vm, let->let.values[i]), 0);
  }
}

void bind_procedures(Compiler *compiler, const Ast *let, size_t start, size_t end) {
  Emitter *out = &compiler->out;
  find_constant_procedures(out->vm, let, start, end);
  for (size_t i = start; i < end; i++) {
    Ast *lambda = let->let.values[i];
    out->position = lambda->position;
    if (let->let.variables[i]->facts->is_constant) {
      compile_child(compiler, lambda);
      name_constant(compiler, let->let.variables[i]);
    } else {
      make_child_closure(compiler, lambda);
      name_variable(compiler, let->let.variables[i], take_register(out));
    }
  }
  // A closure that captures a later one got register 0 in its place.
  for (size_t i = start; i < end; i++) {
    const ProcedureFacts *procedure = let->let.values[i]->lambda.facts;
    Word closure = procedure->self->facts->index;
    for (size_t slot = 0; slot < procedure->captured.count; slot++) {
      const VariableFacts *captured = procedure->captured.items[slot]->facts;
      if (captured->owner == compiler->procedure && captured->index > closure)
        EMIT(out, OP_SET_FREE, closure, (Word)slot, captured->index);
    }
  }
}

// The ways in.

// Outermost first, so that listeners can ask about a procedure's parents.
static void publish(Vm *vm, Code *code) {
  code_publish(vm, code);
  for (Code *clause = code; clause; clause = clause->next_clause) {
    for (size_t i = 0; i < clause->children.count; i++)
      publish(vm, clause->children.items[i]);
  }
}

Value compile_procedure(Vm *vm, Ast *lambda) {
  analyse_scopes(vm, lambda);
  compile_clauses(vm, lambda, NULL, outermost_surroundings(vm, lambda));
  publish(vm, lambda->lambda.facts->code);
  return make_closure(vm, lambda->lambda.facts->code, 0);
}

Value compile_toplevel(Vm *vm, Ast *tree) {
  AstClause clause = {.body = tree};
  Ast lambda = {.kind = AST_LAMBDA,
                .position = tree->position,
                .lambda = {VALUE_FALSE, ORIGIN_TOPLEVEL, &clause, 1, .facts = NULL}};
  return compile_procedure(vm, &lambda);
}
