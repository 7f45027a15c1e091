// The threaded interpreter: the reference for what bytecode means, and the JIT's source of
// feedback.
//
// The running frame is always the newest on the stack and always holds its pc, so an error, a
// collection or a sample can come at any instruction. Whatever may run Scheme code or change the
// stack's base can move the frame, so after that the interpreter starts again from a Step.
#include "vm/exec/code_registry.h"
#include "vm/exec/driver.h"
#include "vm/exec/native.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/probe.h"
#include "vm/exec/records.h"
#include "vm/exec/tail_calls.h"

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

static inline void note_argument(InstructionInfo *info, size_t index, Value value) {
  bool is_inexact_complex = is_complex(value) && is_flonum(as_complex(value)->real);
  unsigned kind = is_fixnum(value)     ? FEEDBACK_FIXNUM
                  : is_flonum(value)   ? FEEDBACK_FLONUM
                  : is_inexact_complex ? FEEDBACK_COMPLEX
                                       : FEEDBACK_OTHER;
  info->feedback |= kind << (index == 0 ? 0 : FEEDBACK_REST_SHIFT);
}

void note_operands(const InterpretedFrame *frame) {
  const Word *pc = frame->pc;
  for (size_t i = 0; is_call(original_opcode(frame)) && i < pc[CALL_COUNT]; i++)
    note_argument(info_at(frame), i, frame->registers[pc[CALL_ARGUMENTS + i]]);
}

static inline void note_arguments(const Vm *vm, InstructionInfo *info) {
  for (size_t i = 0; i < vm->argument_count; i++)
    note_argument(info, i, vm->arguments[i]);
}

static inline void note_callee(InstructionInfo *info, Value procedure) {
  _Static_assert((int)NOTED_CALLEES < (int)CALL_ARGUMENTS, "every call has the words for this");
  if (!is_procedure(procedure))
    return;
  Code *code = procedure_code(procedure);
  size_t index = 0;
  while (index < NOTED_CALLEES && info[index].callee && info[index].callee != code)
    index++;
  if (index < NOTED_CALLEES)
    info[index].callee = code;
  info[index].crossings++;
}

static inline void note_branch(const InterpretedFrame *frame, const Word *pc, bool taken) {
  const Code *clause = frame->clause;
  clause->info[edge_index((uint32_t)(pc - clause->patched), taken)].crossings++;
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
static inline void pass_arguments(Value *arguments, const Word *pc, Value *registers) {
  size_t count = pc[CALL_COUNT];
  Word first_temporary = pc[CALL_RESULT];
  for (size_t i = 0; i < count; i++) {
    Word index = pc[CALL_ARGUMENTS + i];
    arguments[i] = registers[index];
    if (index >= first_temporary)
      registers[index] = VALUE_OPTIMIZED_OUT;
  }
}

static inline Value call_builtin(Vm *vm, Code *code) {
  vm->callee = code;
  if (!code->builtin->control)
    ban_collection(vm);
  Value result = code->builtin->function(vm, vm->argument_count, vm->arguments);
  if (!code->builtin->control)
    allow_collection(vm);
  vm->callee = NULL;
  return result;
}

// A frame on top of the newest, without its arguments and not yet published.
static inline InterpretedFrame *begin_frame(Vm *vm, Code *clause, Value procedure) {
  InterpretedFrame *frame = (InterpretedFrame *)(vm->sp - interpreted_frame_words(clause));
  frame->return_address = fixed_return_address(vm, SITE_INTERPRETED);
  frame->pc = clause->patched;
  frame->clause = clause;
  frame->registers[0] = procedure;
  return frame;
}

static inline InterpretedFrame *push_frame(Vm *vm, Code *clause) {
  InterpretedFrame *frame = begin_frame(vm, clause, vm->procedure);
  size_t required = clause->required;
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

// For a tail call of vm->procedure.
static inline void give_up_frame(Vm *vm, InterpretedFrame *frame) {
  if (LIKELY(!vm->notes_tail_calls)) {
    pop_frame(vm, frame);
    return;
  }
  // A sample between the two steps would show the callee under the wrong caller.
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  pop_frame(vm, frame);
  note_tail_call(vm, frame->clause, interpreted_pc(frame));
  stack_end_change(vm, before);
}

static inline bool is_hot(const Vm *vm, Code *clause, int32_t warmth) {
  return vm->jit && (clause->warmth += warmth) >= vm->hot_warmth;
}

// Whether the call that `frame` is at needs nothing but a frame for the procedure's first clause.
static inline bool is_plain_call(const Vm *vm, InterpretedFrame *frame, Value procedure) {
  if (!is_procedure(procedure) || safepoint_is_due(vm))
    return false;
  Code *code = procedure_code(procedure);
  if (code->plain_count != frame->pc[CALL_COUNT])
    return false;
  if (!vm->jit)
    return true;
  if (code->unit || code->warmth + CALL_WARMTH >= vm->hot_warmth)
    return false;
  code->warmth += CALL_WARMTH;
  info_at(frame)->feedback |= FEEDBACK_CALLED;
  return true;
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
  Value returned = vm->result;
  forget_call(vm);
  vm->result = returned;
  probe_count_hit(vm, clause, pc, pc);
  if ((clause->first_clause->probes | info_at(frame)->probes) & PROBE_INSTRUCTION)
    vm->probes->instruction(vm);
  if (clause->first_clause->probes & PROBE_LOOP && instruction[0] == OP_LOOP)
    vm->probes->loop(vm, clause->constants.items[instruction[3]], instruction[1], instruction[2]);
  frame = newest_frame(vm);
  if (is_conditional_jump(instruction[0])) {
    bool is_false = counts_as_false(frame->registers[instruction[1]]);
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

// For primitives.h.

static inline Value assign(Vm *vm, Value *slot, Value value) {
  heap_store(vm, slot, value);
  return VALUE_UNSPECIFIED;
}

static inline bool is_unprobed_primitive(Value value, Opcode opcode) {
  return is_procedure(value) && procedure_code(value)->primitive == opcode &&
         procedure_code(value)->entry == ENTRY_BUILTIN;
}

static inline Value length_of(Value object) {
  return make_fixnum((int64_t)object_length(object));
}

static inline bool has_index(Value object, Value index) {
  return is_fixnum(index) && index < length_of(object);
}

static inline Value *item_at(Value vector, Value index) {
  return &as_vector(vector)->items[fixnum_value(index)];
}

static inline bool product_overflows(int64_t a, int64_t b, int64_t *product) {
  return __builtin_mul_overflow(fixnum_value((Value)a), b, product);
}

static inline bool is_plain_division(Value dividend, Value divisor) {
  return is_fixnum(dividend | divisor) && (int64_t)dividend >= 0 && (int64_t)divisor > 0;
}

static inline bool is_only_itself(Value value) {
  return is_fixnum(value) || tag_of(value) == TAG_IMMEDIATE || is_symbol(value);
}

static inline bool are_floats(const Vm *vm, const InterpretedFrame *frame, Value a, Value b) {
  bool are_both = tag_of(a) == TAG_FLONUM && tag_of(b) == TAG_FLONUM;
  if (are_both && vm->jit)
    info_at(frame)->feedback |= FEEDBACK_FLONUM | FEEDBACK_FLONUM << FEEDBACK_REST_SHIFT;
  return are_both;
}

#define REGISTER(operand) (frame->registers[pc[operand]])
#define CONSTANT(operand) (constants[pc[operand]])
#define GLOBAL(operand) ((Global *)(uintptr_t)CONSTANT(operand))
#define A REGISTER(CALL_ARGUMENTS)
#define B REGISTER(CALL_ARGUMENTS + 1)
#define C REGISTER(CALL_ARGUMENTS + 2)
#define CALLEE (GLOBAL(CALL_TARGET)->value)
#define STILL(opcode) is_unprobed_primitive(CALLEE, OP_##opcode)

#define GO_TO(next)                           \
  do {                                        \
    pc = (next);                              \
    *(const Word *volatile *)&frame->pc = pc; \
    goto *handlers[*pc];                      \
  } while (0)
#define NEXT(operand_count) GO_TO(pc + 1 + (operand_count))
#define JUMP(operand) GO_TO(frame->clause->patched + pc[operand])
#define BRANCH(jumps)                \
  do {                               \
    bool taken = (jumps);            \
    if (vm->jit)                     \
      note_branch(frame, pc, taken); \
    if (taken)                       \
      JUMP(2);                       \
    NEXT(2);                         \
  } while (0)
// After `frame` has become another's.
#define SWITCH_TO(next)                         \
  do {                                          \
    constants = frame->clause->constants.items; \
    GO_TO(next);                                \
  } while (0)

// The ways for a primitive to end.
#define MAKE_THE_CALL goto *handlers[original_opcode(frame)]
#define GIVE(count, value)                \
  do {                                    \
    REGISTER(CALL_RESULT) = (value);      \
    GO_TO(pc + CALL_ARGUMENTS + (count)); \
  } while (0)
// A branch that has a probe is patched, and so is not seen here.
#define DECIDE(count, truth)                          \
  do {                                                \
    bool holds = (truth);                             \
    Word result = pc[CALL_RESULT];                    \
    frame->registers[result] = make_boolean(holds);   \
    pc += CALL_ARGUMENTS + (count);                   \
    if (pc[0] != OP_JUMP_IF_FALSE || pc[1] != result) \
      GO_TO(pc);                                      \
    BRANCH(!holds);                                   \
  } while (0)

// NOLINTNEXTLINE(readability-function-size): threaded code has to be one function.
Step interpret(Vm *vm, Step step) {
  static const void *const handlers[] = {
#define X(opcode, ...) &&op_##opcode,
      OPCODES(X) PRIMITIVES(X)
#undef X
  };
  InterpretedFrame *frame;
  const Word *pc;
  const Value *constants;
  Value procedure;
  Code *code;
  Entry entry;

  if (step == STEP_RETURN)
    goto returned;
  if (step == STEP_INTERPRET) {
    frame = newest_frame(vm);
    SWITCH_TO(frame->pc);
  }
  code = checked_callee(vm);
  entry = step == STEP_CALL ? code->entry : code->unprobed_entry;

enter:
  vm->callee = code;
  if (UNLIKELY(safepoint_is_due(vm))) {
    vm->result = VALUE_FALSE;
    run_safepoint(vm, entry == ENTRY_PROBED ? STEP_CALL : STEP_CALL_UNPROBED);
  }
  if (LIKELY(entry <= ENTRY_COUNTED)) {
    Code *clause = code_clause_for(code, vm->argument_count);
    if (clause->unit || (is_hot(vm, clause, CALL_WARMTH) && jit_compile(vm, clause)))
      return jit_call(vm, clause);
    frame = push_frame(vm, clause);
    if (entry == ENTRY_COUNTED)
      code->calls[0] += vm->count_step;
    SWITCH_TO(frame->pc);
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
  SWITCH_TO(pc + CALL_ARGUMENTS + pc[CALL_COUNT]);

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
  BRANCH(counts_as_false(REGISTER(1)));
op_JUMP_IF_TRUE:
  BRANCH(!counts_as_false(REGISTER(1)));
op_LOOP:
  if (UNLIKELY(safepoint_is_due(vm))) {
    forget_call(vm);
    run_safepoint(vm, STEP_INTERPRET);
    frame = newest_frame(vm);
  }
  if (is_hot(vm, frame->clause, LOOP_WARMTH) && jit_compile_loop(vm, frame))
    return jit_enter_loop(vm, frame);
  NEXT(3);
op_RETURN : {
  Value value = vm->result = REGISTER(1);
  pop_frame(vm, frame);
  frame = (InterpretedFrame *)vm->sp;
  if (UNLIKELY(frame->return_address != fixed_return_address(vm, SITE_INTERPRETED)))
    return STEP_RETURN;
  pc = frame->pc;
  REGISTER(CALL_RESULT) = value;
  SWITCH_TO(pc + CALL_ARGUMENTS + pc[CALL_COUNT]);
}
op_PROBE:
  frame = fire_probes(vm, frame);
  pc = frame->pc;
  goto *handlers[unprobed_opcode(frame->clause, interpreted_pc(frame))];

op_CALL:
  procedure = REGISTER(CALL_TARGET);
  if (vm->jit)
    note_callee(info_at(frame), procedure);
  goto call;
op_CALL_GLOBAL:
op_CALL_INTERNAL:
  procedure = GLOBAL(CALL_TARGET)->value;
call:
  if (is_plain_call(vm, frame, procedure)) {
    InterpretedFrame *caller = frame;
    frame = begin_frame(vm, procedure_code(procedure), procedure);
    pass_arguments(frame->registers + 1, pc, caller->registers);
    stack_publish(vm, frame);
    SWITCH_TO(frame->pc);
  }
  goto any_call;

op_TAIL_CALL:
  procedure = REGISTER(CALL_TARGET);
  if (vm->jit)
    note_callee(info_at(frame), procedure);
  goto tail_call;
op_TAIL_CALL_GLOBAL:
op_TAIL_CALL_INTERNAL:
  procedure = GLOBAL(CALL_TARGET)->value;
tail_call:
  if (is_plain_call(vm, frame, procedure)) {
    vm->procedure = procedure;
    pass_arguments(vm->arguments, pc, frame->registers);
    vm->callee = code = procedure_code(procedure);
    give_up_frame(vm, frame);
    frame = push_frame(vm, code);
    SWITCH_TO(frame->pc);
  }

any_call : {
  Word opcode = original_opcode(frame);
  if (UNLIKELY(procedure == VALUE_UNBOUND) && is_call_to_global(opcode))
    raise_unbound(vm, GLOBAL(CALL_TARGET)->name);
  vm->procedure = procedure;
  vm->argument_count = pc[CALL_COUNT];
  pass_arguments(vm->arguments, pc, frame->registers);
  code = checked_callee(vm);
  entry = is_internal_call(opcode) ? code->unprobed_entry : code->entry;
  if (entry == ENTRY_BUILTIN && vm->jit)
    note_arguments(vm, info_at(frame));
  if (entry == ENTRY_BUILTIN && is_call_to_global(opcode)) {
    Value value = call_builtin(vm, code);
    if (LIKELY(!safepoint_is_due(vm)))
      GIVE(pc[CALL_COUNT], value);
    vm->result = value;
    goto builtin_returned;
  }
  info_at(frame)->feedback |= FEEDBACK_CALLED;
  vm->callee = code;
  if (is_tail_call(opcode))
    give_up_frame(vm, frame);
  goto enter;
}

// clang-format off
#define X(opcode, what, count, is_common, value) \
  op_##opcode:                                   \
  if (LIKELY(is_common))                         \
    GIVE(count, value);                          \
  MAKE_THE_CALL;
  VALUE_PRIMITIVES(X)
#undef X

#define X(opcode, what, count, is_common, truth) \
  op_##opcode:                                   \
  if (LIKELY(is_common))                         \
    DECIDE(count, truth);                        \
  MAKE_THE_CALL;
  TEST_PRIMITIVES(X)
#undef X

#define X(opcode, what, count, operator, overflows)                              \
  op_##opcode:                                                                   \
  if (LIKELY(is_fixnum(A | B))) {                                                \
    int64_t tagged;                                                              \
    if (LIKELY(!overflows((int64_t)A, (int64_t)B, &tagged)))                     \
      GIVE(count, (Value)tagged);                                                \
  } else if (are_floats(vm, frame, A, B)) {                                      \
    GIVE(count, make_flonum(vm, flonum_decode(A) operator flonum_decode(B)));    \
  }                                                                              \
  MAKE_THE_CALL;
  ARITHMETIC_PRIMITIVES(X)
#undef X

#define X(opcode, what, count, operator)                       \
  op_##opcode:                                                 \
  if (LIKELY(is_fixnum(A | B)))                                \
    DECIDE(count, (int64_t)A operator (int64_t)B);             \
  if (are_floats(vm, frame, A, B))                             \
    DECIDE(count, flonum_decode(A) operator flonum_decode(B)); \
  MAKE_THE_CALL;
  COMPARISON_PRIMITIVES(X)
#undef X
  // clang-format on
}
