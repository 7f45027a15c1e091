// The walks along a list that allocate nothing, for code in place and for stubs alike.
//
// A walk gives up at anything unusual: a wrong argument, or a list so long that it may be circular.
#include "vm/jit/x64/lower.h"

enum {
  STEPS = R11, // That are left to take.
  UNTAGGED_ENTRY = RAX,
};

static void search(Assembler *as, const ListWalk *walk, bool in_entries, bool by_eqv) {
  const Register rest = walk->result;
  CodeLabel *next = new_label(as);
  CodeLabel *ended = new_label(as);
  CodeLabel *found = new_label(as);
  if (by_eqv)
    jump_unless_eq_is_eqv(as, walk->first, walk->give_up);
  else
    jump_if_object(as, walk->first, TYPE_FLONUM, walk->give_up);
  ASM(as, MOV, reg(rest), reg(walk->second));
  ASM(as, MOV, low_half(reg(STEPS)), immediate(MOST_WALK_STEPS));

  bind_label(as, next);
  test_tag(as, rest, TAG_PAIR);
  ASM(as, JNZ, to_label(ended));
  if (in_entries) {
    ASM(as, MOV, reg(UNTAGGED_ENTRY), car_of(rest));
    ASM(as, SUB, reg(UNTAGGED_ENTRY), immediate(TAG_PAIR));
    test_tag(as, UNTAGGED_ENTRY, 0);
    ASM(as, JNZ, to_label(walk->give_up));
  }
  ASM(as, CMP, reg(walk->first),
      in_entries ? memory(UNTAGGED_ENTRY, offsetof(Pair, car)) : car_of(rest));
  ASM(as, JZ, to_label(found));
  ASM(as, MOV, reg(rest), cdr_of(rest));
  ASM(as, DEC, low_half(reg(STEPS)));
  ASM(as, JNZ, to_label(next));

  bind_label(as, ended);
  ASM(as, CMP, reg(rest), immediate(VALUE_NULL));
  ASM(as, JNZ, to_label(walk->give_up));
  ASM(as, MOV, reg(in_entries ? UNTAGGED_ENTRY : rest),
      immediate(in_entries ? VALUE_FALSE - TAG_PAIR : VALUE_FALSE));
  bind_label(as, found);
  if (in_entries)
    ASM(as, LEA, reg(walk->result), memory(UNTAGGED_ENTRY, TAG_PAIR));
}

static void count_pairs(Assembler *as, const ListWalk *walk) {
  const Register rest = R11;
  CodeLabel *next = new_label(as);
  CodeLabel *ended = new_label(as);
  ASM(as, MOV, reg(rest), reg(walk->first));
  ASM(as, XOR, low_half(reg(walk->result)), low_half(reg(walk->result)));
  bind_label(as, next);
  test_tag(as, rest, TAG_PAIR);
  ASM(as, JNZ, to_label(ended));
  ASM(as, MOV, reg(rest), cdr_of(rest));
  ASM(as, ADD, reg(walk->result), immediate((int64_t)make_fixnum(1)));
  ASM(as, CMP, reg(walk->result), immediate((int64_t)make_fixnum(MOST_WALK_STEPS)));
  ASM(as, JB, to_label(next));
  bind_label(as, ended);
  ASM(as, CMP, reg(rest), immediate(VALUE_NULL));
  ASM(as, JNZ, to_label(walk->give_up));
}

// Leaves the pair with that index as the result.
static void skip_pairs(Assembler *as, const ListWalk *walk) {
  _Static_assert((MOST_WALK_STEPS & (MOST_WALK_STEPS - 1)) == 0, "one mask tests the index");
  CodeLabel *next = new_label(as);
  CodeLabel *test = new_label(as);
  ASM(as, TEST, reg(walk->second), immediate(~(int64_t)make_fixnum(MOST_WALK_STEPS - 1)));
  ASM(as, JNZ, to_label(walk->give_up));
  ASM(as, MOV, reg(STEPS), reg(walk->second));
  ASM(as, MOV, reg(walk->result), reg(walk->first));
  ASM(as, JMP, to_label(test));
  bind_label(as, next);
  ASM(as, MOV, reg(walk->result), cdr_of(walk->result));
  bind_label(as, test);
  test_tag(as, walk->result, TAG_PAIR);
  ASM(as, JNZ, to_label(walk->give_up));
  ASM(as, SUB, reg(STEPS), immediate((int64_t)make_fixnum(1)));
  ASM(as, JNB, to_label(next));
}

void walk_list(Assembler *as, Shortcut shortcut, const ListWalk *walk) {
  ASSERT(shortcut >= SHORTCUT_MEMQ && walk->result != walk->first && walk->result != walk->second);
  if (shortcut <= SHORTCUT_ASSV)
    search(as, walk, shortcut >= SHORTCUT_ASSQ,
           shortcut == SHORTCUT_MEMV || shortcut == SHORTCUT_ASSV);
  else if (shortcut == SHORTCUT_LENGTH)
    count_pairs(as, walk);
  else
    skip_pairs(as, walk);
  if (shortcut == SHORTCUT_LIST_REF)
    ASM(as, MOV, reg(walk->result), car_of(walk->result));
}
