// The commonest built-ins on lists. Most lists are short, and going to C costs more than the walk.
//
// Each stub names its built-in in vm->callee, so a profile gives it the time. It changes nothing
// until it can finish, and starts again in C for anything unusual: a wrong argument, a list so
// long that it may be circular, or an allocation that the heap must notice.
#include "vm/jit/x64/lower.h"
#include "vm/jit/x64/stubs.h"

enum {
  FIRST = RSI, // The arguments.
  SECOND = RDX,
  REST = RBX,  // Of the list being walked,
  STEPS = RBP, // and the pairs before that, as a fixnum, which is also an offset in words.
  RESULT = R8,
  TOP = R9, // Of the heap, with what the stub has allocated.
  MOST_SPREAD = 1 << 12,
};

typedef struct Walk {
  Assembler *as;
  CodeLabel *give_up;
  CodeLabel *next;
  CodeLabel *ended;
} Walk;

static Walk begin_builtin(Writer *writer, const void **field, uint32_t count) {
  Assembler *as = &writer->as;
  Walk walk = {as, begin_cold(as), new_label(as), new_label(as)};
  pass_count(as, count);
  ASM(as, JMP, to_label(writer->builtin_entry));
  end_cold(as);
  begin_stub(writer, field);
  ASM(as, CMP, low_half(reg(RAX)), immediate(count));
  ASM(as, JNZ, to_label(writer->builtin_entry));
  load_code(as);
  ASM(as, MOV, VM_FIELD(callee), reg(R11));
  return walk;
}

static void return_from_builtin(Assembler *as, Operand result) {
  ASM(as, MOV, reg(RAX), result);
  ASM(as, MOV, VM_FIELD(callee), immediate(0));
  ASM(as, RET, {0});
}

// What is written between this and end_walk() runs with each pair of the list in REST.
static void begin_walk(const Walk *walk, Register list) {
  Assembler *as = walk->as;
  ASM(as, MOV, reg(REST), reg(list));
  ASM(as, XOR, low_half(reg(STEPS)), low_half(reg(STEPS)));
  bind_label(as, walk->next);
  test_tag(as, REST, TAG_PAIR);
  ASM(as, JNZ, to_label(walk->ended));
}

static void end_walk(const Walk *walk, int64_t most_steps) {
  Assembler *as = walk->as;
  ASM(as, MOV, reg(REST), cdr_of(REST));
  ASM(as, ADD, reg(STEPS), immediate((int64_t)make_fixnum(1)));
  ASM(as, CMP, reg(STEPS), immediate((int64_t)make_fixnum(most_steps)));
  ASM(as, JB, to_label(walk->next));
  bind_label(as, walk->ended);
  ASM(as, CMP, reg(REST), immediate(VALUE_NULL));
  ASM(as, JNZ, to_label(walk->give_up));
}

static void write_walk(Writer *writer, const void **field, Shortcut shortcut) {
  Walk walk = begin_builtin(writer, field, shortcut == SHORTCUT_LENGTH ? 1 : 2);
  walk_list(walk.as, shortcut, &(ListWalk){FIRST, SECOND, RESULT, walk.give_up});
  return_from_builtin(walk.as, reg(RESULT));
}

// Copying.

// Allocates a pair with the car of REST, and leaves it in R11.
static void copy_pair(const Walk *walk, Register cdr) {
  Assembler *as = walk->as;
  ASM(as, LEA, reg(R11), memory(TOP, TAG_PAIR));
  ASM(as, ADD, reg(TOP), immediate(sizeof(Pair)));
  ASM(as, CMP, reg(TOP), VM_FIELD(heap_check));
  ASM(as, JNBE, to_label(walk->give_up));
  ASM(as, MOV, reg(RAX), car_of(REST));
  ASM(as, MOV, car_of(R11), reg(RAX));
  ASM(as, MOV, cdr_of(R11), reg(cdr));
}

static void write_reverse(Writer *writer, Stubs *stubs) {
  Walk walk = begin_builtin(writer, &stubs->reverse, 1);
  Assembler *as = walk.as;
  ASM(as, MOV, reg(TOP), reg(HEAP_TOP));
  ASM(as, MOV, reg(RESULT), immediate(VALUE_NULL));
  begin_walk(&walk, FIRST);
  copy_pair(&walk, RESULT);
  ASM(as, MOV, reg(RESULT), reg(R11));
  end_walk(&walk, MOST_WALK_STEPS);
  ASM(as, MOV, reg(HEAP_TOP), reg(TOP));
  return_from_builtin(as, reg(RESULT));
}

// The copies lie in order, so each cdr is the pair after it until the last is known.
static void write_append(Writer *writer, Stubs *stubs) {
  Walk walk = begin_builtin(writer, &stubs->append, 2);
  Assembler *as = walk.as;
  CodeLabel *empty = new_label(as);
  ASM(as, CMP, reg(FIRST), immediate(VALUE_NULL));
  ASM(as, JZ, to_label(empty));
  ASM(as, MOV, reg(TOP), reg(HEAP_TOP));
  begin_walk(&walk, FIRST);
  ASM(as, LEA, reg(RESULT), memory(TOP, sizeof(Pair) + TAG_PAIR));
  copy_pair(&walk, RESULT);
  end_walk(&walk, MOST_WALK_STEPS);
  ASM(as, MOV, cdr_of(R11), reg(SECOND));
  ASM(as, LEA, reg(SECOND), memory(HEAP_TOP, TAG_PAIR));
  ASM(as, MOV, reg(HEAP_TOP), reg(TOP));
  bind_label(as, empty);
  return_from_builtin(as, reg(SECOND));
}

// Spreading.

static void write_apply(Writer *writer, Stubs *stubs) {
  Walk walk = begin_builtin(writer, &stubs->apply, 2);
  Assembler *as = walk.as;
  test_tag(as, FIRST, TAG_CLOSURE);
  ASM(as, JNZ, to_label(walk.give_up));
  begin_walk(&walk, SECOND);
  ASM(as, MOV, reg(RAX), car_of(REST));
  ASM(as, MOV, indexed(VM_REGISTER, STEPS, offsetof(Vm, arguments)), reg(RAX));
  end_walk(&walk, MOST_SPREAD);
  ASM(as, MOV, reg(CLOSURE_REGISTER), reg(FIRST));
  ASM(as, MOV, reg(RAX), reg(STEPS));
  ASM(as, SHR, reg(RAX), immediate(TAG_BITS));
  load_arguments(as);
  load_code(as);
  ASM(as, MOV, VM_FIELD(callee), immediate(0));
  ASM(as, JMP, memory(R11, offsetof(Code, native_entry)));
}

void write_list_stubs(Writer *writer, Stubs *stubs) {
  write_walk(writer, &stubs->memq, SHORTCUT_MEMQ);
  write_walk(writer, &stubs->memv, SHORTCUT_MEMV);
  write_walk(writer, &stubs->assq, SHORTCUT_ASSQ);
  write_walk(writer, &stubs->assv, SHORTCUT_ASSV);
  write_walk(writer, &stubs->length, SHORTCUT_LENGTH);
  write_walk(writer, &stubs->list_ref, SHORTCUT_LIST_REF);
  write_walk(writer, &stubs->list_tail, SHORTCUT_LIST_TAIL);
  write_reverse(writer, stubs);
  write_append(writer, stubs);
  write_apply(writer, stubs);
}
