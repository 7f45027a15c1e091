// Binding forms: `let`, `letrec` and loops.
#include "vm/front/compile/compiler.h"

typedef struct Loop {
  Label head;
  uint32_t first; // The register of its first variable.
} Loop;

void name_variable(Compiler *compiler, const Variable *variable, Word index) {
  variable->facts->index = index;
  name_register(&compiler->out, index, listed_name(variable), is_boxed(variable));
}

void name_constant(Compiler *compiler, const Variable *variable) {
  Code *clause = compiler->out.clause;
  if (variable->facts->is_constant && clause->origin != ORIGIN_BUILTIN) {
    Word index = add_constant(&compiler->out, variable->facts->constant);
    ARRAY_PUSH(clause->constant_names, (ConstantName){listed_name(variable), index});
  }
}

void bind_all(Compiler *compiler, Variable **variables, size_t count, Word first) {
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

static void bind_value(Compiler *compiler, Variable *variable, Ast *value) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  if (!variable) {
    compile(compiler, value, (ExpressionContext){.kind = FOR_EFFECT});
  } else if (variable->facts->reinitialised) {
    variable->facts->initial = push_value(compiler, value);
    EMIT(out, OP_SET_BOX, variable->facts->index, variable->facts->initial);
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

static Word push_box(Compiler *compiler, Value value) {
  Word box = push_constant(compiler, value);
  EMIT(&compiler->out, OP_BOX, box, box);
  return box;
}

static void make_first_boxes(Compiler *compiler, const Ast *let) {
  for (size_t i = 0; i < let->let.count; i++) {
    const Variable *variable = let->let.variables[i];
    if (variable && is_boxed_first(variable))
      name_variable(compiler, variable, push_box(compiler, VALUE_UNBOUND));
  }
}

static size_t count_reinitialised(const Ast *let) {
  size_t count = 0;
  for (size_t i = 0; let->let.is_parallel && i < let->let.count; i++)
    count += let->let.variables[i]->facts->reinitialised;
  return count;
}

// A `letrec` assigns each variable as soon as it has the value, since programs rely on that. Only
// when a continuation comes back, which finds #t in the box `has_finished`, are all assigned again.
static void reinitialise(Compiler *compiler, const Ast *let, Word has_finished) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  Label first_time = {0};
  EMIT(out, OP_UNBOX, top, has_finished);
  emit_branch(out, OP_JUMP_IF_FALSE, take_register(out), &first_time);
  for (size_t i = 0; i < let->let.count; i++) {
    const VariableFacts *facts = let->let.variables[i]->facts;
    if (facts->reinitialised)
      EMIT(out, OP_SET_BOX, facts->index, facts->initial);
  }
  emit_label(out, &first_time);
  EMIT(out, OP_SET_BOX, has_finished, push_constant(compiler, VALUE_TRUE));
  release_registers(out, top);
}

// A `let` makes its boxes after all its values: a continuation may come back to one of those, and
// has to find fresh variables.
static bool is_boxed_later(const Ast *let, size_t index) {
  return let->kind == AST_LET && let->let.variables[index] && is_boxed(let->let.variables[index]);
}

// Variables are resolved, so a `let` can bind one at a time, as `letrec*` does.
void compile_bindings(Compiler *compiler, const Ast *let) {
  Emitter *out = &compiler->out;
  make_first_boxes(compiler, let);
  bool reinitialises = count_reinitialised(let) > 1; // One alone is assigned again by its value.
  Word has_finished = reinitialises ? push_box(compiler, VALUE_FALSE) : 0;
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
  if (reinitialises)
    reinitialise(compiler, let, has_finished);
  for (size_t i = 0; i < let->let.count; i++) {
    if (is_boxed_later(let, i))
      bind_all(compiler, &let->let.variables[i], 1, let->let.variables[i]->facts->index);
  }
  if (let->kind == AST_LET && let->let.ends_prologue && out->clause->origin == ORIGIN_USER) {
    out->clause->has_prologue = true;
    EMIT(out, OP_MOVE, 0, 0);
  }
}

void compile_loop(Compiler *compiler, Ast *let, ExpressionContext context) {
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

void compile_iteration(Compiler *compiler, Loop *loop, const Ast *call) {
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
