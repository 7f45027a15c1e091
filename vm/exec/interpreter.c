// The threaded interpreter: the reference for what bytecode means, and the JIT's source of
// feedback.
//
// The running frame is always the newest on the stack and always holds its pc, so an error, a
// collection or a sample can come at any instruction. Whatever may run Scheme code or change the
// stack's base can move the frame, so after that the interpreter starts again from a Step.
#include "vm/builtins/builtin.h"
#include "vm/exec/native.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/probe.h"
#include "vm/exec/registry.h"
#include "vm/exec/step.h"

static inline InstructionInfo *info_at(const InterpretedFrame *frame) {
  return &frame->clause->info[interpreted_pc(frame)];
}

static inline Word original_opcode(const InterpretedFrame *frame) {
  return frame->clause->bytecode[interpreted_pc(frame)];
}

static inline Value global_value(Vm *vm, const Global *cell) {
  if (UNLIKELY(cell->value == VALUE_UNBOUND))
    raise_unbound(vm, cell->name);
  return cell->value;
}

// Feedback.

static inline unsigned kind_of(Value value) {
  return is_fixnum(value) ? FEEDBACK_FIXNUM : is_flonum(value) ? FEEDBACK_FLONUM : FEEDBACK_OTHER;
}

static inline void note_arguments(const Vm *vm, InstructionInfo *info) {
  for (size_t i = 0; i < vm->argument_count; i++)
    info->feedback |= kind_of(vm->arguments[i]) << (i == 0 ? 0 : FEEDBACK_REST_SHIFT);
}

static inline void note_callee(InstructionInfo *info, Value procedure) {
  if (!is_procedure(procedure) || info->callee == procedure_code(procedure))
    return;
  if (info->callee)
    info->feedback |= FEEDBACK_MANY_CALLEES;
  else
    info->callee = procedure_code(procedure);
}

// Calls.

static inline Code *checked_callee(Vm *vm) {
  if (UNLIKELY(!is_procedure(vm->procedure)))
    raise_not_procedure(vm, vm->procedure);
  Code *code = procedure_code(vm->procedure);
  size_t count = vm->argument_count;
  if (LIKELY(count < ACCEPTED_COUNT_BITS && code->accepted_counts >> count & 1))
    return code;
  if (!code_accepts(code, count))
    raise_argument_count(vm, code, count);
  return code;
}

// Temporaries are cleared as they are passed, so that the caller does not keep them alive.
static inline void pass_arguments(Vm *vm, const Word *pc, Value *registers) {
  size_t count = pc[CALL_COUNT];
  for (size_t i = 0; i < count; i++) {
    Word index = pc[CALL_ARGUMENTS + i];
    vm->arguments[i] = registers[index];
    if (index >= pc[CALL_RESULT])
      registers[index] = VALUE_OPTIMIZED_OUT;
  }
  vm->argument_count = count;
}

static inline Value call_builtin(Vm *vm, Code *code) {
  vm->callee = code;
  Value result = code->builtin->function(vm, vm->argument_count, vm->arguments);
  vm->callee = NULL;
  return result;
}

static inline InterpretedFrame *push_frame(Vm *vm, Code *clause) {
  InterpretedFrame *frame = (InterpretedFrame *)(vm->sp - interpreted_frame_words(clause));
  size_t required = clause->required;
  frame->return_address = fixed_return_address(vm, SITE_INTERPRETED);
  frame->pc = clause->patched;
  frame->clause = clause;
  frame->registers[0] = vm->procedure;
  for (size_t i = 0; i < required; i++)
    frame->registers[1 + i] = vm->arguments[i];
  if (clause->has_rest)
    frame->registers[1 + required] =
        make_list(vm, vm->argument_count - required, vm->arguments + required);
  vm->callee = NULL;
  stack_publish(vm, frame);
  return frame;
}

static inline void pop_frame(Vm *vm, InterpretedFrame *frame) {
  stack_publish(vm, (Value *)frame + interpreted_frame_words(frame->clause));
}

static inline bool is_hot(const Vm *vm, Code *clause, int32_t warmth) {
  return vm->jit && (clause->warmth += warmth) >= vm->hot_warmth;
}

// The running frame, after something that may have moved it to the base.
static InterpretedFrame *newest_frame(Vm *vm) {
  while (site_of(vm, *vm->sp)->kind == SITE_UNDERFLOW)
    stack_refill(vm);
  return (InterpretedFrame *)vm->sp;
}

static InterpretedFrame *fire_probes(Vm *vm, InterpretedFrame *frame) {
  Code *clause = frame->clause;
  uint32_t pc = interpreted_pc(frame);
  const Word *instruction = &clause->bytecode[pc];
  forget_call(vm);
  probe_count_hit(vm, clause, pc, pc);
  if ((clause->first_clause->probes | info_at(frame)->probes) & PROBE_INSTRUCTION)
    vm->probes->instruction(vm);
  if (clause->first_clause->probes & PROBE_LOOP && instruction[0] == OP_LOOP)
    vm->probes->loop(vm, clause->constants.items[instruction[3]], instruction[1], instruction[2]);
  frame = newest_frame(vm);
  if (is_conditional_jump(instruction[0])) {
    bool is_false = frame->registers[instruction[1]] == VALUE_FALSE;
    bool taken = is_false == (instruction[0] == OP_JUMP_IF_FALSE);
    probe_count_hit(vm, clause, pc, edge_index(pc, taken));
  }
  return frame;
}

static inline Value close_over(Vm *vm, const InterpretedFrame *frame, const Word *pc) {
  Value closure = make_closure(vm, frame->clause->children.items[pc[CALL_TARGET]], pc[CALL_COUNT]);
  for (Word i = 0; i < pc[CALL_COUNT]; i++)
    as_closure(closure)->free[i] = frame->registers[pc[CALL_ARGUMENTS + i]];
  return closure;
}

#define REGISTER(operand) (frame->registers[pc[operand]])
#define CONSTANT(operand) (frame->clause->constants.items[pc[operand]])
#define GLOBAL(operand) global_operand(frame->clause, pc[operand])
#define ARGUMENT(index) REGISTER(CALL_ARGUMENTS + (index))

#define GO_TO(next)                           \
  do {                                        \
    pc = (next);                              \
    *(const Word *volatile *)&frame->pc = pc; \
    goto *handlers[*pc];                      \
  } while (0)
#define NEXT(operand_count) GO_TO(pc + 1 + (operand_count))
#define JUMP(operand) GO_TO(frame->clause->patched + pc[operand])

// A primitive gives `result` when `condition` holds, and otherwise makes the call that it covers.
#define PRIMITIVE(count, condition, result)   \
  do {                                        \
    if (UNLIKELY(!(condition)))               \
      goto *handlers[original_opcode(frame)]; \
    REGISTER(CALL_RESULT) = (result);         \
    GO_TO(pc + CALL_ARGUMENTS + (count));     \
  } while (0)
#define BOTH_FIXNUMS is_fixnum(ARGUMENT(0) | ARGUMENT(1))
#define SIGNED(index) ((int64_t)ARGUMENT(index))

// NOLINTNEXTLINE(readability-function-size): threaded code has to be one function.
Step interpret(Vm *vm, Step step) {
  static const void *const handlers[] = {
#define X(opcode, ...) &&op_##opcode,
      OPCODES(X) PRIMITIVES(X)
#undef X
  };
  InterpretedFrame *frame;
  const Word *pc;
  Code *code;
  Entry entry;
  bool tail;
  int64_t number;

  if (step == STEP_RETURN)
    goto returned;
  if (step == STEP_INTERPRET) {
    frame = newest_frame(vm);
    GO_TO(frame->pc);
  }
  code = checked_callee(vm);
  entry = step == STEP_CALL ? code->entry : code->unprobed_entry;

enter:
  vm->callee = code;
  if (UNLIKELY(safepoint_is_due(vm))) {
    vm->result = VALUE_FALSE;
    run_safepoint(vm);
  }
  if (LIKELY(entry <= ENTRY_COUNTED)) {
    Code *clause = code_clause_for(code, vm->argument_count);
    if (clause->unit || (is_hot(vm, clause, CALL_WARMTH) && jit_compile(vm, clause)))
      return jit_call(vm, clause);
    frame = push_frame(vm, clause);
    if (entry == ENTRY_COUNTED)
      code->calls += vm->count_step;
    GO_TO(frame->pc);
  }
  if (entry == ENTRY_PROBED) {
    vm->probes->call(vm);
    entry = code->unprobed_entry;
    goto enter;
  }
  Value result = call_builtin(vm, code);
  if (result == VALUE_TAIL_CALL)
    return STEP_CALL;
  vm->result = result;
builtin_returned:
  poll_before_return(vm);

returned:
  if (*vm->sp != fixed_return_address(vm, SITE_INTERPRETED))
    return STEP_RETURN;
  frame = (InterpretedFrame *)vm->sp;
  pc = frame->pc;
  REGISTER(CALL_RESULT) = vm->result;
  GO_TO(pc + CALL_ARGUMENTS + pc[CALL_COUNT]);

op_CONSTANT:
  REGISTER(1) = CONSTANT(2);
  NEXT(2);
op_MOVE:
  REGISTER(1) = REGISTER(2);
  NEXT(2);
op_FREE:
  REGISTER(1) = as_closure(frame->registers[0])->free[pc[2]];
  NEXT(2);
op_GLOBAL:
  REGISTER(1) = global_value(vm, GLOBAL(2));
  NEXT(2);
op_SET_GLOBAL:
  global_value(vm, GLOBAL(1));
  global_set(vm, GLOBAL(1), REGISTER(2));
  NEXT(2);
op_DEFINE:
  global_define(vm, GLOBAL(1), REGISTER(2));
  NEXT(2);
op_BOX:
  REGISTER(1) = make_box(vm, REGISTER(2));
  NEXT(2);
op_UNBOX:
  REGISTER(1) = as_box(REGISTER(2))->value;
  NEXT(2);
op_SET_BOX:
  heap_store(vm, &as_box(REGISTER(1))->value, REGISTER(2));
  NEXT(2);
op_CHECK_BOUND:
  if (REGISTER(1) == VALUE_UNBOUND)
    raise_error(vm, ERROR_GENERAL, LIST(vm, CONSTANT(2)), "variable used before its definition:");
  NEXT(2);
op_CLOSURE:
  REGISTER(CALL_RESULT) = close_over(vm, frame, pc);
  GO_TO(pc + CALL_ARGUMENTS + pc[CALL_COUNT]);
op_SET_FREE:
  heap_store(vm, &as_closure(REGISTER(1))->free[pc[2]], REGISTER(3));
  NEXT(3);
op_JUMP:
  JUMP(1);
op_JUMP_IF_FALSE:
  if (REGISTER(1) == VALUE_FALSE)
    JUMP(2);
  NEXT(2);
op_JUMP_IF_TRUE:
  if (REGISTER(1) != VALUE_FALSE)
    JUMP(2);
  NEXT(2);
op_LOOP:
  if (UNLIKELY(safepoint_is_due(vm))) {
    forget_call(vm);
    run_safepoint(vm);
  }
  if (is_hot(vm, frame->clause, LOOP_WARMTH) && jit_compile_loop(vm, frame))
    return jit_enter_loop(vm, frame);
  NEXT(3);
op_RETURN:
  vm->result = REGISTER(1);
  pop_frame(vm, frame);
  goto returned;
op_PROBE:
  frame = fire_probes(vm, frame);
  pc = frame->pc;
  goto *handlers[unprobed_opcode(frame->clause, interpreted_pc(frame))];

op_CALL:
op_TAIL_CALL:
  tail = original_opcode(frame) == OP_TAIL_CALL;
  vm->procedure = REGISTER(CALL_TARGET);
  note_callee(info_at(frame), vm->procedure);
  pass_arguments(vm, pc, frame->registers);
  code = checked_callee(vm);
  entry = code->entry;
  if (entry == ENTRY_BUILTIN)
    note_arguments(vm, info_at(frame));
  goto call;

op_CALL_GLOBAL:
op_CALL_INTERNAL:
op_TAIL_CALL_GLOBAL:
op_TAIL_CALL_INTERNAL:
  tail = is_tail_call(original_opcode(frame));
  vm->procedure = global_value(vm, GLOBAL(CALL_TARGET));
  pass_arguments(vm, pc, frame->registers);
  code = checked_callee(vm);
  entry = is_internal_call(original_opcode(frame)) ? code->unprobed_entry : code->entry;
  if (entry == ENTRY_BUILTIN) {
    note_arguments(vm, info_at(frame));
    vm->result = call_builtin(vm, code);
    goto builtin_returned;
  }
call:
  info_at(frame)->feedback |= FEEDBACK_CALLED;
  vm->callee = code;
  if (tail)
    pop_frame(vm, frame);
  goto enter;

op_CAR:
  PRIMITIVE(1, is_pair(ARGUMENT(0)), car(ARGUMENT(0)));
op_CDR:
  PRIMITIVE(1, is_pair(ARGUMENT(0)), cdr(ARGUMENT(0)));
op_CONS:
  PRIMITIVE(2, true, cons(vm, ARGUMENT(0), ARGUMENT(1)));
op_IS_PAIR:
  PRIMITIVE(1, true, make_boolean(is_pair(ARGUMENT(0))));
op_IS_NULL:
  PRIMITIVE(1, true, make_boolean(ARGUMENT(0) == VALUE_NULL));
op_IS_EQ:
  PRIMITIVE(2, true, make_boolean(ARGUMENT(0) == ARGUMENT(1)));
op_NOT:
  PRIMITIVE(1, true, make_boolean(ARGUMENT(0) == VALUE_FALSE));
op_ADD:
  PRIMITIVE(2, BOTH_FIXNUMS && !__builtin_add_overflow(SIGNED(0), SIGNED(1), &number), number);
op_SUBTRACT:
  PRIMITIVE(2, BOTH_FIXNUMS && !__builtin_sub_overflow(SIGNED(0), SIGNED(1), &number), number);
op_LESS:
  PRIMITIVE(2, BOTH_FIXNUMS, make_boolean(SIGNED(0) < SIGNED(1)));
op_GREATER:
  PRIMITIVE(2, BOTH_FIXNUMS, make_boolean(SIGNED(0) > SIGNED(1)));
op_EQUAL:
  PRIMITIVE(2, BOTH_FIXNUMS, make_boolean(ARGUMENT(0) == ARGUMENT(1)));
op_VECTOR_REF:
  PRIMITIVE(2,
            is_vector(ARGUMENT(0)) && is_fixnum(ARGUMENT(1)) &&
                (size_t)fixnum_value(ARGUMENT(1)) < object_length(ARGUMENT(0)),
            as_vector(ARGUMENT(0))->items[fixnum_value(ARGUMENT(1))]);
}
