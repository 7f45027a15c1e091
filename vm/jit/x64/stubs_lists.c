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
  MOST_STEPS = 1 << 24,
  MOST_SPREAD = 1 << 12,
};

typedef struct Walk {
  Assembler *as;
  CodeLabel *give_up;
  CodeLabel *next;
  CodeLabel *ended;
} Walk;

static Operand car_of(Register pair) {
  return memory(pair, (int)offsetof(Pair, car) - TAG_PAIR);
}

static Operand cdr_of(Register pair) {
  return memory(pair, (int)offsetof(Pair, cdr) - TAG_PAIR);
}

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

static void write_length(Writer *writer, Stubs *stubs) {
  Walk walk = begin_builtin(writer, &stubs->length, 1);
  begin_walk(&walk, FIRST);
  end_walk(&walk, MOST_STEPS);
  return_from_builtin(walk.as, reg(STEPS));
}

// `list-ref`, or else `list-tail`.
static void write_indexing(Writer *writer, const void **field, bool gives_element) {
  Walk walk = begin_builtin(writer, field, 2);
  CodeLabel *found = new_label(walk.as);
  begin_walk(&walk, FIRST);
  ASM(walk.as, CMP, reg(STEPS), reg(SECOND));
  ASM(walk.as, JZ, to_label(found));
  end_walk(&walk, MOST_STEPS);
  ASM(walk.as, JMP, to_label(walk.give_up));
  bind_label(walk.as, found);
  return_from_builtin(walk.as, gives_element ? car_of(REST) : reg(REST));
}

// Searching.

typedef enum Search {
  WITH_EQV = 1 << 0,
  IN_ENTRIES = 1 << 1,
} Search;

static void write_search(Writer *writer, const void **field, unsigned search) {
  Walk walk = begin_builtin(writer, field, 2);
  Assembler *as = walk.as;
  CodeLabel *found = new_label(as);
  Register candidate = search & IN_ENTRIES ? RESULT : REST;
  if (search & WITH_EQV)
    jump_unless_unique(as, FIRST, walk.give_up);
  else
    jump_if_object(as, FIRST, TYPE_FLONUM, walk.give_up);
  begin_walk(&walk, SECOND);
  if (search & IN_ENTRIES) {
    ASM(as, MOV, reg(candidate), car_of(REST));
    test_tag(as, candidate, TAG_PAIR);
    ASM(as, JNZ, to_label(walk.give_up));
  }
  ASM(as, CMP, reg(FIRST), car_of(candidate));
  ASM(as, JZ, to_label(found));
  end_walk(&walk, MOST_STEPS);
  ASM(as, MOV, reg(candidate), immediate(VALUE_FALSE));
  bind_label(as, found);
  return_from_builtin(as, reg(candidate));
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
  end_walk(&walk, MOST_STEPS);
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
  end_walk(&walk, MOST_STEPS);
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
  write_length(writer, stubs);
  write_indexing(writer, &stubs->list_ref, true);
  write_indexing(writer, &stubs->list_tail, false);
  write_search(writer, &stubs->memq, 0);
  write_search(writer, &stubs->memv, WITH_EQV);
  write_search(writer, &stubs->assq, IN_ENTRIES);
  write_search(writer, &stubs->assv, IN_ENTRIES | WITH_EQV);
  write_reverse(writer, stubs);
  write_append(writer, stubs);
  write_apply(writer, stubs);
}
