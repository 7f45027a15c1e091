// Expressions: variables, calls and conditionals, and the choice among all kinds.
//
// Every call in the source stays a call, with its position: which are open-coded is decided later
// and can be undone.
#include "vm/front/compile/compiler.h"

// A form whose code has been begun, and is finished once its next link has been compiled.
typedef struct OpenForm {
  Ast *tree;
  struct OpenForm *previous; // The link before it in its chain, or the next spare form.
  ExpressionContext context;
  Label alternative; // Of an `if`.
  Label end;         // Of an `if` or an `or`.
  // The compiler's state before the form.
  uint32_t top;
  Position position;
  Surroundings around;
  size_t first_mark;
} OpenForm;

// Delivering values.

// The register to compute a value in, before deliver().
static Word destination(const Compiler *compiler, ExpressionContext context) {
  return context.kind == FOR_VALUE ? context.target : compiler->out.top;
}

static void jump_unless_next(Compiler *compiler, Label *label, ExpressionContext context) {
  if (label != context.next)
    emit_jump(&compiler->out, label);
}

void deliver(Compiler *compiler, Word source, ExpressionContext context) {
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

void compile_constant(Compiler *compiler, Value value, ExpressionContext context) {
  if (context.kind == FOR_TEST) {
    jump_unless_next(compiler, counts_as_false(value) ? context.if_false : context.if_true,
                     context);
  } else if (context.kind != FOR_EFFECT) {
    Word target = destination(compiler, context);
    EMIT(&compiler->out, OP_CONSTANT, target, add_constant(&compiler->out, value));
    deliver(compiler, target, context);
  }
}

Word push_constant(Compiler *compiler, Value value) {
  EMIT(&compiler->out, OP_CONSTANT, compiler->out.top, add_constant(&compiler->out, value));
  return take_register(&compiler->out);
}

Word push_value(Compiler *compiler, Ast *tree) {
  compile(compiler, tree, (ExpressionContext){.kind = FOR_VALUE, .target = compiler->out.top});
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

Word push_location(Compiler *compiler, const Variable *variable) {
  Word index = locate(compiler, variable, compiler->out.top);
  return index == compiler->out.top ? take_register(&compiler->out) : index;
}

static void compile_local(Compiler *compiler, const Variable *variable, ExpressionContext context) {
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

Word push_operand(Compiler *compiler, Ast *tree) {
  if (tree->kind == AST_LOCAL) {
    const Variable *variable = tree->local.variable;
    if (!is_boxed(variable) && !variable->facts->is_constant)
      return push_location(compiler, variable);
  }
  return push_value(compiler, tree);
}

static void compile_assignment(Compiler *compiler, Ast *tree, ExpressionContext context) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  if (tree->kind == AST_SET_LOCAL) {
    Word value = push_operand(compiler, tree->local.value);
    EMIT(out, OP_SET_BOX, push_location(compiler, tree->local.variable), value);
  } else {
    if (tree->kind == AST_SET_GLOBAL)
      global_note_assignment(out->vm, tree->global.cell);
    Word value = push_operand(compiler, tree->global.value);
    if (tree->kind == AST_DEFINE)
      tree->global.cell->position = tree->position;
    EMIT(out, tree->kind == AST_DEFINE ? OP_DEFINE : OP_SET_GLOBAL,
         add_global(out, tree->global.cell), value);
  }
  release_registers(out, top);
  compile_constant(compiler, VALUE_UNSPECIFIED, context);
}

// Calls.

static void compile_call(Compiler *compiler, Ast *tree, ExpressionContext context) {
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
    call.target = add_global(out, procedure->global.cell);
    if (tree->call.checks_first)
      EMIT(out, OP_GLOBAL, out->top, call.target);
  }
  for (size_t i = 0; i < tree->call.count; i++)
    operands[i] = push_operand(compiler, tree->call.arguments[i]);
  call.takes_all_values = context.kind == FOR_EFFECT || context.keeps_values;
  emit_variadic(out, call);
  deliver(compiler, call.base, context);
}

// Conditionals.

// The context for an expression after which comes other code than what follows the whole.
static ExpressionContext not_last(ExpressionContext context) {
  context.next = NULL;
  return context;
}

// Jumps to the end of a conditional, keeping the value that one of its arms has just left.
static void jump_out(Compiler *compiler, Label *end, ExpressionContext context) {
  uint32_t top = compiler->out.top;
  if (context.kind == FOR_VALUE && context.target == top)
    take_register(&compiler->out);
  emit_jump(&compiler->out, end);
  release_registers(&compiler->out, top);
}

static void start_alternative(Compiler *compiler, OpenForm *form) {
  jump_out(compiler, &form->end, form->context);
  emit_label(&compiler->out, &form->alternative);
}

// Compiles what comes before the next link, and returns the context of that.
static ExpressionContext begin_if(Compiler *compiler, OpenForm *form) {
  const Ast *tree = form->tree;
  Label consequent = {0};
  uint32_t start = here(&compiler->out);
  compile(compiler, tree->branch.test,
          (ExpressionContext){FOR_TEST, 0, &consequent, &form->alternative, .next = &consequent});
  mark_test(&compiler->out, &compiler->around, tree, tree->branch.test, LANDMARK_TEST, start);
  emit_label(&compiler->out, &consequent);
  if (next_link(tree) == tree->branch.consequent)
    return not_last(form->context);
  compile(compiler, tree->branch.consequent, not_last(form->context));
  start_alternative(compiler, form);
  return form->context;
}

static void finish_if(Compiler *compiler, OpenForm *form) {
  if (next_link(form->tree) == form->tree->branch.consequent) {
    start_alternative(compiler, form);
    compile(compiler, form->tree->branch.alternative, form->context);
  }
  emit_label(&compiler->out, &form->end);
}

// Compiles each item but the last, which is the next link.
static void begin_or(Compiler *compiler, const Ast *tree, ExpressionContext context, Label *end) {
  Emitter *out = &compiler->out;
  uint32_t top = out->top;
  for (size_t i = 0; i + 1 < tree->list.count; i++) {
    Label next = {0};
    Ast *item = tree->list.items[i];
    uint32_t start = here(out);
    if (context.kind == FOR_TEST || context.kind == FOR_EFFECT) {
      Label *if_true = context.kind == FOR_TEST ? context.if_true : end;
      compile(compiler, item, (ExpressionContext){FOR_TEST, 0, if_true, &next, .next = &next});
      mark_test(out, &compiler->around, tree, item, LANDMARK_NEGATED_TEST, start);
    } else {
      Word value = push_operand(compiler, item);
      emit_branch(out, OP_JUMP_IF_FALSE, value, &next);
      mark_test(out, &compiler->around, tree, item, LANDMARK_TEST, start);
      deliver(compiler, value, context);
      release_registers(out, top);
      jump_out(compiler, end, context);
    }
    emit_label(out, &next);
  }
}

// Any form.

// Compiles the form as far as its next link, or all of it if it has none. `link_context` starts
// as the form's own.
static void begin_form(Compiler *compiler, OpenForm *form, ExpressionContext *link_context) {
  Ast *tree = form->tree;
  ExpressionContext context = form->context;
  switch (tree->kind) {
  case AST_CONSTANT:
    return compile_constant(compiler, tree->constant, context);
  case AST_LOCAL:
    return compile_local(compiler, tree->local.variable, context);
  case AST_GLOBAL:
    EMIT(&compiler->out, OP_GLOBAL, destination(compiler, context),
         add_global(&compiler->out, tree->global.cell));
    return deliver(compiler, destination(compiler, context), context);
  case AST_SET_LOCAL:
  case AST_SET_GLOBAL:
  case AST_DEFINE:
    return compile_assignment(compiler, tree, context);
  case AST_IF:
    *link_context = begin_if(compiler, form);
    return;
  case AST_OR:
    return begin_or(compiler, tree, context, &form->end);
  case AST_SEQUENCE:
    for (size_t i = 0; i + 1 < tree->list.count; i++)
      compile(compiler, tree->list.items[i], (ExpressionContext){.kind = FOR_EFFECT});
    return compile(compiler, tree->list.items[tree->list.count - 1], context);
  case AST_LAMBDA:
    return compile_lambda(compiler, tree, context);
  case AST_CALL:
    return compile_call(compiler, tree, context);
  case AST_LET:
    return compile_bindings(compiler, tree);
  case AST_LETREC:
    compile_bindings(compiler, tree);
    return compile(compiler, tree->let.body, context);
  case AST_NAMED_LET:
    return compile_loop(compiler, tree, context);
  }
}

static void finish_form(Compiler *compiler, OpenForm *form) {
  Emitter *out = &compiler->out;
  AstKind kind = form->tree->kind;
  if (kind == AST_IF)
    finish_if(compiler, form);
  else if (kind == AST_OR)
    emit_label(out, &form->end);
  else if (kind == AST_LET || kind == AST_LETREC)
    release_registers(out, form->top);
  drop_empty_marks(out, form->first_mark);
  compiler->around = form->around;
  out->position = form->position;
}

// Open forms lie in scratch memory, to keep the C frames of nested forms small.
static OpenForm *open_form(Compiler *compiler, Ast *tree, OpenForm *previous) {
  Emitter *out = &compiler->out;
  OpenForm *form = compiler->spare_forms ? compiler->spare_forms : SCRATCH(out->vm, OpenForm, 1);
  compiler->spare_forms = form->previous;
  *form =
      (OpenForm){.tree = tree, .previous = previous, .top = out->top, .position = out->position};
  form->around = compiler->around;
  form->first_mark = out->clause->landmarks.count;
  if (tree->position != NO_POSITION)
    out->position = tree->position;
  mark_expression(out, &compiler->around, tree);
  return form;
}

void compile(Compiler *compiler, Ast *tree, ExpressionContext context) {
  OpenForm *form = NULL;
  for (; tree; tree = next_link(tree)) {
    form = open_form(compiler, tree, form);
    context.keeps_values |= tree->keeps_values;
    form->context = context;
    begin_form(compiler, form, &context);
  }
  while (form) {
    OpenForm *previous = form->previous;
    finish_form(compiler, form);
    form->previous = compiler->spare_forms;
    compiler->spare_forms = form;
    form = previous;
  }
}
