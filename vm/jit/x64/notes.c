// Notes of tail calls in native code; vm/exec/tail_calls.h has the design.
//
// A tail call is a plain jump. While notes are wanted, that is patched to go through code out of
// line, which overwrites the newest note if it may, and otherwise has a stub push one. The stub
// makes a real call, so that the CPU predicts the return through the note.
#include "vm/jit/x64/lower.h"
#include "vm/jit/x64/stubs.h"

// No argument of a call is in these.
enum {
  CYCLE = RBX,
  CALLER = RBP,
  DEPTH = R12,
  BENEATH = R13, // The newest frame.
  TARGET = R11,
};

enum {
  DEPTH_OFFSET = offsetof(NoteFrame, cycle) + sizeof(uint32_t),
  BODY_BYTES = sizeof(NoteFrame) - sizeof(Value),
};

// Return addresses all lie in the arena, so their low halves tell them apart.
static void compare_return_address(Assembler *as, Register frame, SiteKind kind) {
  ASM(as, CMP, low_half(memory(frame, 0)), immediate((int32_t)fixed_return_address(as->vm, kind)));
}

static bool needs_note(const Node *call) {
  bool calls_own_unit = call->linkage == LINK_DIRECT && !call->unit;
  for (const Origin *origin = call->origin; origin && !calls_own_unit;
       origin = origin->tail_caller) {
    if (is_worth_noting(origin->clause))
      return true;
  }
  return false;
}

void jump_with_note(Lowering *lowering, const Node *call, Operand target) {
  Assembler *as = &lowering->as;
  CodeLabel *jump = new_label(as);
  bind_label(as, jump);
  ASM(as, JMP, target);
  if (!needs_note(call))
    return;
  pad_to(as, jump->offset + sizeof((NativeTailCall *)0)->unpatched);

  CodeLabel *after_address = new_label(as);
  CodeLabel *push = new_label(as);
  SCRATCH_PUSH(as->vm, lowering->noted_jumps,
               (NotedJump){call->origin, jump, begin_cold(as), after_address});
  ASM(as, MOV, reg(CALLER), immediate(INT64_MAX));
  bind_label(as, after_address);
  ASM(as, MOV, reg(CYCLE), memory(CALLER, offsetof(NativeTailCall, procedure)));
  ASM(as, MOV, low_half(reg(CYCLE)), low_half(memory(CYCLE, offsetof(Code, cycle))));
  compare_return_address(as, RSP, SITE_NOTE);
  ASM(as, JNZ, to_label(push));
  ASM(as, CMP, low_half(reg(CYCLE)), low_half(memory(RSP, offsetof(NoteFrame, cycle))));
  ASM(as, JNZ, to_label(push));
  ASM(as, MOV, memory(RSP, offsetof(NoteFrame, caller)), reg(CALLER));
  ASM(as, JMP, target);
  bind_label(as, push);
  ASM(as, MOV, reg(TARGET),
      target.kind == OPERAND_ADDRESS ? immediate((intptr_t)target.address) : target);
  ASM(as, JMP, to_address(lowering->stubs->push_note));
  end_cold(as);
}

void place_noted_jumps(Lowering *lowering, Unit *unit) {
  const Assembler *as = &lowering->as;
  size_t count = unit->tail_calls.count = lowering->noted_jumps.count;
  unit->tail_calls.items = must_allocate(count * sizeof(NativeTailCall));
  for (size_t i = 0; i < count; i++) {
    const NotedJump *jump = &lowering->noted_jumps.items[i];
    NativeTailCall *call = &unit->tail_calls.items[i];
    *call =
        (NativeTailCall){jump->origin->clause->first_clause, kept_origin(unit, jump->origin), unit,
                         .jump = (uint32_t)(label_address(as, unit, jump->jump) - unit->start),
                         .noting = (uint32_t)(label_address(as, unit, jump->noting) - unit->start)};
    memcpy(call->unpatched, unit->start + call->jump, sizeof call->unpatched);
    const uint8_t *address = label_address(as, unit, jump->after_address) - sizeof(uintptr_t);
    memcpy(arena_writable(&as->vm->jit->arena, address), &(uintptr_t){(uintptr_t)call},
           sizeof(uintptr_t));
  }
}

// The stubs.

void write_note_return(Writer *writer) {
  Assembler *as = &writer->as;
  CodeLabel *single = new_label(as);
  as->shape = FRAME_BUILT;
  bind_label(as, writer->call_above_note);
  ASM(as, CALL, reg(TARGET));
  as->shape = FRAME_RETURNED;
  CodeLabel *returned = new_label(as);
  bind_label(as, returned);
  ASSERT(returned->offset == SITE_NOTE * SITE_SPACING);
  ASM(as, ADD, reg(RSP), immediate(BODY_BYTES));
  as->shape = FRAME_NONE;
  ASM(as, LEA, low_half(reg(R11)), memory(RAX, -TAG_OBJECT));
  ASM(as, TEST, low_byte(reg(R11)), immediate(TAG_MASK));
  ASM(as, JNZ, to_label(single));
  ASM(as, CMP, low_byte(memory(RAX, -TAG_OBJECT)), immediate((int8_t)make_header(TYPE_VALUES, 0)));
  ASM(as, JZ, to_label(writer->return_values));
  bind_label(as, single);
  ASM(as, RET, {0});
}

// Finds the newest frame when the active part is empty, as it is after each `call/cc`.
static CodeLabel *look_into_segment(Assembler *as, const CodeLabel *found, const CodeLabel *in_c) {
  CodeLabel *label = begin_cold(as);
  ASM(as, MOV, reg(DEPTH), VM_FIELD(stack));
  ASM(as, CMP, memory(DEPTH, offsetof(Stack, seals.count)), immediate(0));
  ASM(as, JNZ, to_label(in_c));
  ASM(as, MOV, reg(BENEATH), memory(DEPTH, offsetof(Stack, captured.segment)));
  ASM(as, ADD, reg(BENEATH), memory(DEPTH, offsetof(Stack, captured.offset)));
  ASM(as, ADD, reg(BENEATH), immediate((int)offsetof(Segment, words) - TAG_OBJECT));
  ASM(as, JMP, to_label(found));
  end_cold(as);
  return label;
}

// As note_tail_call() does when it pushes a note, and then calls TARGET.
void write_push_note(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  CodeLabel *start = new_label(as);
  CodeLabel *found = new_label(as);
  CodeLabel *exact = new_label(as);
  CodeLabel *push = new_label(as);
  CodeLabel *make_room = begin_cold(as);
  call_keeping_registers(as, make_room_for_note);
  ASM(as, JMP, to_label(start));
  end_cold(as);

  begin_stub(writer, &stubs->push_note);
  bind_label(as, start);
  ASM(as, MOV, reg(BENEATH), reg(RSP));
  compare_return_address(as, RSP, SITE_UNDERFLOW);
  ASM(as, JZ, to_label(look_into_segment(as, found, make_room)));
  bind_label(as, found);
  ASM(as, XOR, low_half(reg(DEPTH)), low_half(reg(DEPTH)));
  compare_return_address(as, BENEATH, SITE_NOTE);
  ASM(as, JNZ, to_label(exact));
  ASM(as, MOVZX, low_half(reg(DEPTH)), low_byte(memory(BENEATH, DEPTH_OFFSET)));
  ASM(as, INC, low_half(reg(DEPTH)));
  ASM(as, CMP, low_half(reg(DEPTH)), immediate(MOST_NOTES));
  ASM(as, JNB, to_label(make_room));
  ASM(as, CMP, low_half(reg(DEPTH)), immediate(EXACT_NOTES));
  ASM(as, JNB, to_label(push));
  bind_label(as, exact);
  ASM(as, XOR, low_half(reg(CYCLE)), low_half(reg(CYCLE)));
  bind_label(as, push);
  const int frame = -(int)sizeof(NoteFrame);
  ASM(as, MOV, low_half(memory(RSP, frame + (int)offsetof(NoteFrame, cycle))),
      low_half(reg(CYCLE)));
  ASM(as, MOV, low_half(memory(RSP, frame + DEPTH_OFFSET)), low_half(reg(DEPTH)));
  ASM(as, MOV, memory(RSP, frame + (int)offsetof(NoteFrame, caller)), reg(CALLER));
  ASM(as, SUB, reg(RSP), immediate(BODY_BYTES));
  as->shape = FRAME_BUILT;
  ASM(as, JMP, to_label(writer->call_above_note));
  as->shape = FRAME_NONE;
}
