// From the core language to register bytecode, with flat closures.
//
// Every call in the source stays a call, with its position: which are open-coded is decided later
// and can be undone. A procedure that captures nothing is made once, as a constant.
#include "vm/front/emit.h"
#include "vm/front/landmarks.h"
#include "vm/front/scopes.h"
#include "vm/object/make.h"

typedef struct Compiler {
  Emitter out;
  ProcedureFacts *procedure;
  Surroundings around;
} Compiler;

typedef struct Loop {
  Label head;
  uint32_t first; // The register of its first variable.
} Loop;

// What becomes of an expression's value.
typedef struct Context {
  enum {
    FOR_EFFECT,
    FOR_VALUE,
    FOR_TEST,
    FOR_RETURN
  } kind;
  Word target;    // FOR_VALUE: the register to leave it in. Only the last instruction writes it.
  Label *if_true; // FOR_TEST: where to go,
  Label *if_false;
  Label *next; // and which label follows the expression, if any does.
} Context;

static void compile(Compiler *compiler, Ast *tree, Context context);
static void compile_clauses(Vm *vm, Ast *lambda, Code *parent, Surroundings around);

// Delivering values.

// The register to compute a value in, before deliver().
static Word destination(const Compiler *compiler, Context context) {
  return context.kind == FOR_VALUE ? context.target : compiler->out.top;
}

static void jump_unless_next(Compiler *compiler, Label *label, Context context) {
  if (label != context.next)
    emit_jump(&compiler->out, label);
}

static void deliver(Compiler *compiler, Word source, Context context) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  if (source == top)
    take_register(out);
  if (context.kind == FOR_VALUE) {
    emit_move(out, context.target, source);
  } else if (context.kind == FOR_RETURN) {
    EMIT(out, OP_RETURN, source);
    out->unreachable = true;
  } else if (context.kind == FOR_TEST && context.next == context.if_false) {
    emit_branch(out, OP_JUMP_IF_TRUE, source, context.if_true);
  } else if (context.kind == FOR_TEST) {
    emit_branch(out, OP_JUMP_IF_FALSE, source, context.if_false);
    jump_unless_next(compiler, context.if_true, context);
  }
  release_registers(out, top);
}

static void compile_constant(Compiler *compiler, Value value, Context context) {
  if (context.kind == FOR_TEST) {
    jump_unless_next(compiler, value == VALUE_FALSE ? context.if_false : context.if_true, context);
  } else if (context.kind != FOR_EFFECT) {
    Word target = destination(compiler, context);
    EMIT(&compiler->out, OP_CONSTANT, target, add_constant(&compiler->out, value));
    deliver(compiler, target, context);
  }
}

static Word push_constant(Compiler *compiler, Value value) {
  EMIT(&compiler->out, OP_CONSTANT, compiler->out.top, add_constant(&compiler->out, value));
  return take_register(&compiler->out);
}

static Word push_value(Compiler *compiler, Ast *tree) {
  compile(compiler, tree, (Context){.kind = FOR_VALUE, .target = compiler->out.top});
  return take_register(&compiler->out);
}

// Variables.

// The register that holds a variable, or its box. A free one is fetched into `spare`.
static Word locate(Compiler *compiler, const Variable *variable, Word spare) {
  const ProcedureFacts *procedure = compiler->procedure;
  if (variable->facts->owner == procedure)
    return variable->facts->index;
  if (variable == procedure->self)
    return 0;
  Word slot = 0;
  while (procedure->captured.items[slot] != variable)
    slot++;
  EMIT(&compiler->out, OP_FREE, spare, slot);
  return spare;
}

static Word push_location(Compiler *compiler, const Variable *variable) {
  Word index = locate(compiler, variable, compiler->out.top);
  return index == compiler->out.top ? take_register(&compiler->out) : index;
}

static void compile_local(Compiler *compiler, const Variable *variable, Context context) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  if (variable->facts->is_constant) {
    compile_constant(compiler, variable->facts->constant, context);
  } else if (is_boxed(variable)) {
    EMIT(out, OP_UNBOX, top, push_location(compiler, variable));
    release_registers(out, top);
    take_register(out);
    if (variable->facts->early)
      EMIT(out, OP_CHECK_BOUND, top, add_constant(out, variable->name));
    release_registers(out, top);
    deliver(compiler, top, context);
  } else {
    deliver(compiler, locate(compiler, variable, destination(compiler, context)), context);
  }
}

// A register with the value of `tree`: a variable's own, or one that this takes.
static Word push_operand(Compiler *compiler, Ast *tree) {
  if (tree->kind == AST_LOCAL) {
    const Variable *variable = tree->local.variable;
    if (!is_boxed(variable) && !variable->facts->is_constant)
      return push_location(compiler, variable);
  }
  return push_value(compiler, tree);
}

static void name_variable(Compiler *compiler, const Variable *variable, Word index) {
  variable->facts->index = index;
  name_register(&compiler->out, index, listed_name(variable), is_boxed(variable));
}

static void name_constant(Compiler *compiler, const Variable *variable) {
  Code *clause = compiler->out.clause;
  if (variable->facts->is_constant && clause->origin != ORIGIN_BUILTIN) {
    Word index = add_constant(&compiler->out, variable->facts->constant);
    ARRAY_PUSH(clause->constant_names, (ConstantName){listed_name(variable), index});
  }
}

// Binds variables to consecutive registers. One that is assigned gets a box in a new register.
static void bind_all(Compiler *compiler, Variable **variables, size_t count, Word first) {
  for (size_t i = 0; i < count; i++) {
    if (!is_boxed(variables[i]))
      name_variable(compiler, variables[i], first + i);
  }
  for (size_t i = 0; i < count; i++) {
    if (is_boxed(variables[i])) {
      EMIT(&compiler->out, OP_BOX, compiler->out.top, first + i);
      name_variable(compiler, variables[i], take_register(&compiler->out));
    }
  }
}

static void compile_assignment(Compiler *compiler, Ast *tree, Context context) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  if (tree->kind == AST_SET_LOCAL) {
    Word value = push_operand(compiler, tree->local.value);
    EMIT(out, OP_SET_BOX, push_location(compiler, tree->local.variable), value);
  } else {
    if (tree->kind == AST_SET_GLOBAL)
      global_note_assignment(out->vm, tree->global.cell);
    Word value = push_operand(compiler, tree->global.value);
    EMIT(out, tree->kind == AST_DEFINE ? OP_DEFINE : OP_SET_GLOBAL,
         add_constant(out, (uintptr_t)tree->global.cell), value);
  }
  release_registers(out, top);
  compile_constant(compiler, VALUE_UNSPECIFIED, context);
}

// Procedures.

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

// Compiles a procedure inside this one, and returns its index among the children.
static Word compile_child(Compiler *compiler, Ast *lambda) {
  Code *clause = compiler->out.clause;
  compile_clauses(compiler->out.vm, lambda, clause->first_clause, compiler->around);
  ARRAY_PUSH(clause->children, lambda->lambda.facts->code);
  return (Word)clause->children.count - 1;
}

// Leaves a new closure in the register at the top.
static void make_child_closure(Compiler *compiler, Ast *lambda) {
  Variadic closure = {OP_CLOSURE, compiler->out.top, compile_child(compiler, lambda), NULL, 0};
  const ProcedureFacts *procedure = lambda->lambda.facts;
  Word *operands = SCRATCH(compiler->out.vm, Word, procedure->captured.count);
  for (size_t i = 0; i < procedure->captured.count; i++)
    operands[i] = push_location(compiler, procedure->captured.items[i]);
  closure.operands = operands;
  closure.count = procedure->captured.count;
  emit_variadic(&compiler->out, closure);
}

static void compile_lambda(Compiler *compiler, Ast *lambda, Context context) {
  if (captures_anything(lambda)) {
    make_child_closure(compiler, lambda);
    deliver(compiler, compiler->out.top, context);
    return;
  }
  compile_child(compiler, lambda);
  compile_constant(compiler, make_closure(compiler->out.vm, lambda->lambda.facts->code, 0),
                   context);
}

// Binding forms.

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

static void bind_procedures(Compiler *compiler, const Ast *let, size_t start, size_t end) {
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

static void bind_value(Compiler *compiler, Variable *variable, Ast *value) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  if (!variable) {
    compile(compiler, value, (Context){.kind = FOR_EFFECT});
  } else if (variable->facts->early) {
    EMIT(out, OP_SET_BOX, variable->facts->index, push_operand(compiler, value));
    release_registers(out, top);
  } else {
    push_value(compiler, value);
    if (is_boxed(variable))
      EMIT(out, OP_BOX, top, top);
    name_variable(compiler, variable, top);
    variable->facts->is_constant = value->kind == AST_CONSTANT && !is_boxed(variable);
    variable->facts->constant = value->constant;
    if (variable->facts->is_constant && listed_name(variable) != VALUE_FALSE)
      out->clause->locals.items[out->clause->locals.count - 1].is_constant = true;
  }
}

static void box_early_variables(Compiler *compiler, const Ast *let) {
  for (size_t i = 0; i < let->let.count; i++) {
    const Variable *variable = let->let.variables[i];
    if (variable && variable->facts->early) {
      Word box = push_constant(compiler, VALUE_UNBOUND);
      EMIT(&compiler->out, OP_BOX, box, box);
      name_variable(compiler, variable, box);
    }
  }
}

// A `let` makes its boxes after all its values: a continuation may come back to one of those, and
// has to find fresh variables.
static bool is_boxed_later(const Ast *let, size_t index) {
  return let->kind == AST_LET && let->let.variables[index] && is_boxed(let->let.variables[index]);
}

// Variables are resolved, so a `let` can bind one at a time, as `letrec*` does.
static void compile_let(Compiler *compiler, Ast *let, Context context) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  box_early_variables(compiler, let);
  for (size_t i = 0, end; i < let->let.count; i = end) {
    end = i + 1;
    if (binds_procedure(let, i)) {
      while (end < let->let.count && binds_procedure(let, end))
        end++;
      bind_procedures(compiler, let, i, end);
    } else if (is_boxed_later(let, i)) {
      VariableFacts *facts = let->let.variables[i]->facts;
      facts->index = push_value(compiler, let->let.values[i]);
    } else {
      bind_value(compiler, let->let.variables[i], let->let.values[i]);
    }
  }
  for (size_t i = 0; i < let->let.count; i++) {
    if (is_boxed_later(let, i))
      bind_all(compiler, &let->let.variables[i], 1, let->let.variables[i]->facts->index);
  }
  if (let->kind == AST_LET && let->let.ends_prologue && out->clause->origin == ORIGIN_USER) {
    out->clause->has_prologue = true;
    EMIT(out, OP_MOVE, 0, 0);
  }
  compile(compiler, let->let.body, context);
  release_registers(out, top);
}

static void compile_loop(Compiler *compiler, Ast *let, Context context) {
  Emitter *out = &compiler->out;
  Loop loop = {.first = out->top};
  let->let.name->facts->loop = &loop;
  for (size_t i = 0; i < let->let.count; i++)
    push_value(compiler, let->let.values[i]);
  emit_label(out, &loop.head);
  EMIT(out, OP_LOOP, loop.first, (Word)let->let.count, add_constant(out, let->let.name->name));
  bind_all(compiler, let->let.variables, let->let.count, loop.first);
  compiler->around.repeats = true;
  compile(compiler, let->let.body, context);
  release_registers(out, loop.first);
  let->let.name->facts->loop = NULL;
}

// Calls.

static void compile_iteration(Compiler *compiler, Loop *loop, const Ast *call) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  Word *sources = SCRATCH(out->vm, Word, call->call.count);
  for (size_t i = 0; i < call->call.count; i++) {
    sources[i] = push_operand(compiler, call->call.arguments[i]);
    bool overwritten_first = sources[i] >= loop->first && sources[i] < loop->first + i;
    if (overwritten_first) {
      emit_move(out, out->top, sources[i]);
      sources[i] = take_register(out);
    }
  }
  for (size_t i = 0; i < call->call.count; i++)
    emit_move(out, loop->first + i, sources[i]);
  release_registers(out, top);
  emit_jump(out, &loop->head);
}

static void compile_call(Compiler *compiler, Ast *tree, Context context) {
  Emitter *out = &compiler->out;
  Ast *procedure = tree->call.procedure;
  if (procedure->kind == AST_LOCAL && procedure->local.variable->facts->loop) {
    compile_iteration(compiler, procedure->local.variable->facts->loop, tree);
    return;
  }
  bool tail = context.kind == FOR_RETURN;
  Word *operands = SCRATCH(out->vm, Word, tree->call.count);
  Variadic call = {.base = out->top, .operands = operands, .count = tree->call.count};
  if (procedure->kind != AST_GLOBAL) {
    call.opcode = tail ? OP_TAIL_CALL : OP_CALL;
    call.target = push_operand(compiler, procedure);
  } else {
    if (procedure->global.internal)
      call.opcode = tail ? OP_TAIL_CALL_INTERNAL : OP_CALL_INTERNAL;
    else
      call.opcode = tail ? OP_TAIL_CALL_GLOBAL : OP_CALL_GLOBAL;
    call.target = add_constant(out, (uintptr_t)procedure->global.cell);
  }
  for (size_t i = 0; i < tree->call.count; i++)
    operands[i] = push_operand(compiler, tree->call.arguments[i]);
  emit_variadic(out, call);
  deliver(compiler, call.base, context);
}

// Conditionals.

// The context for an expression after which comes other code than what follows the whole.
static Context not_last(Context context) {
  context.next = NULL;
  return context;
}

// Jumps to the end of a conditional, keeping the value that one of its arms has just left.
static void jump_out(Compiler *compiler, Label *end, Context context) {
  uint32_t top = compiler->out.top;
  if (context.kind == FOR_VALUE && context.target == top)
    take_register(&compiler->out);
  emit_jump(&compiler->out, end);
  release_registers(&compiler->out, top);
}

static void compile_if(Compiler *compiler, Ast *tree, Context context) {
  Label consequent = {0};
  Label alternative = {0};
  Label end = {0};
  uint32_t start = here(&compiler->out);
  compile(compiler, tree->branch.test,
          (Context){FOR_TEST, 0, &consequent, &alternative, &consequent});
  mark_test(&compiler->out, &compiler->around, tree, tree->branch.test, LANDMARK_TEST, start);
  emit_label(&compiler->out, &consequent);
  compile(compiler, tree->branch.consequent, not_last(context));
  jump_out(compiler, &end, context);
  emit_label(&compiler->out, &alternative);
  compile(compiler, tree->branch.alternative, context);
  emit_label(&compiler->out, &end);
}

static void compile_or(Compiler *compiler, Ast *tree, Context context) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  Label end = {0};
  for (size_t i = 0; i + 1 < tree->list.count; i++) {
    Label next = {0};
    Ast *item = tree->list.items[i];
    uint32_t start = here(out);
    if (context.kind == FOR_TEST || context.kind == FOR_EFFECT) {
      Label *if_true = context.kind == FOR_TEST ? context.if_true : &end;
      compile(compiler, item, (Context){FOR_TEST, 0, if_true, &next, &next});
      mark_test(out, &compiler->around, tree, item, LANDMARK_NEGATED_TEST, start);
    } else {
      Word value = push_operand(compiler, item);
      emit_branch(out, OP_JUMP_IF_FALSE, value, &next);
      mark_test(out, &compiler->around, tree, item, LANDMARK_TEST, start);
      deliver(compiler, value, context);
      release_registers(out, top);
      jump_out(compiler, &end, context);
    }
    emit_label(out, &next);
  }
  compile(compiler, tree->list.items[tree->list.count - 1], context);
  emit_label(out, &end);
}

static void compile_form(Compiler *compiler, Ast *tree, Context context) {
  switch (tree->kind) {
  case AST_CONSTANT:
    return compile_constant(compiler, tree->constant, context);
  case AST_LOCAL:
    return compile_local(compiler, tree->local.variable, context);
  case AST_GLOBAL:
    EMIT(&compiler->out, OP_GLOBAL, destination(compiler, context),
         add_constant(&compiler->out, (uintptr_t)tree->global.cell));
    return deliver(compiler, destination(compiler, context), context);
  case AST_SET_LOCAL:
  case AST_SET_GLOBAL:
  case AST_DEFINE:
    return compile_assignment(compiler, tree, context);
  case AST_IF:
    return compile_if(compiler, tree, context);
  case AST_OR:
    return compile_or(compiler, tree, context);
  case AST_SEQUENCE:
    for (size_t i = 0; i + 1 < tree->list.count; i++)
      compile(compiler, tree->list.items[i], (Context){.kind = FOR_EFFECT});
    return compile(compiler, tree->list.items[tree->list.count - 1], context);
  case AST_LAMBDA:
    return compile_lambda(compiler, tree, context);
  case AST_CALL:
    return compile_call(compiler, tree, context);
  case AST_LET:
  case AST_LETREC:
    return compile_let(compiler, tree, context);
  case AST_NAMED_LET:
    return compile_loop(compiler, tree, context);
  }
}

static void compile(Compiler *compiler, Ast *tree, Context context) {
  Position outer = compiler->out.position;
  if (tree->position != NO_POSITION)
    compiler->out.position = tree->position;
  Surroundings around = compiler->around;
  size_t first_mark = compiler->out.clause->landmarks.count;
  mark_expression(&compiler->out, &compiler->around, tree);
  compile_form(compiler, tree, context);
  drop_empty_marks(&compiler->out, first_mark);
  compiler->around = around;
  compiler->out.position = outer;
}

static void compile_clause(Vm *vm, const Ast *lambda, const AstClause *source, Code *clause,
                           Surroundings around) {
  Compiler compiler = {
      {.vm = vm, .clause = clause, .position = lambda->position}, lambda->lambda.facts, around};
  mark_clause(&compiler.out, &compiler.around, lambda);
  clause->position = lambda->position;
  clause->required = source->required;
  clause->has_rest = source->has_rest;
  size_t count = source->required + source->has_rest;
  for (size_t i = 0; i <= count; i++)
    take_register(&compiler.out);
  bind_all(&compiler, source->parameters, count, 1);
  compile(&compiler, source->body, (Context){.kind = FOR_RETURN});
  for (size_t i = 0; i < compiler.procedure->free.count; i++)
    name_constant(&compiler, compiler.procedure->free.items[i]);
  emit_finish(&compiler.out);
}

static void compile_clauses(Vm *vm, Ast *lambda, Code *parent, Surroundings around) {
  ProcedureFacts *procedure = lambda->lambda.facts;
  Code *code = code_of(vm, lambda);
  if (lambda->lambda.documentation) {
    const char *text = string_to_utf8(vm, lambda->lambda.documentation, NULL);
    code->documentation = must_copy(text, strlen(text) + 1);
  }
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
    compile_clause(vm, lambda, &lambda->lambda.clauses[i], clause, around);
  }
}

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
                .lambda = {VALUE_FALSE, ORIGIN_TOPLEVEL, &clause, 1, NULL, 0}};
  return compile_procedure(vm, &lambda);
}
