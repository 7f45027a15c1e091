// Notes of tail calls in native code; vm/exec/tail_calls.h has the design.
//
// A tail call is a plain jump. While notes are wanted, that is patched to go through code out of
// line, which overwrites the newest note if it may, and otherwise has a stub push one. The first
// note on a frame is pushed by a real call, so that the CPU predicts the return to it. That one
// return then pops all the notes that lie together.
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

static void load_cycle(Assembler *as) {
  ASM(as, MOV, reg(CYCLE), memory(CALLER, offsetof(NativeTailCall, procedure)));
  ASM(as, MOV, low_half(reg(CYCLE)), low_half(memory(CYCLE, offsetof(Code, cycle))));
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
  SCRATCH_PUSH(as->vm, lowering->noted_jumps,
               (NotedJump){call->origin, jump, begin_cold(as), after_address});
  ASM(as, MOV, reg(CALLER), immediate(INT64_MAX));
  bind_label(as, after_address);
  ASM(as, MOV, reg(TARGET),
      target.kind == OPERAND_ADDRESS ? immediate((intptr_t)target.address) : target);
  compare_return_address(as, RSP, SITE_NOTE);
  ASM(as, JNZ, to_address(lowering->stubs->push_first_note));
  load_cycle(as);
  ASM(as, CMP, low_half(reg(CYCLE)), low_half(memory(RSP, offsetof(NoteFrame, cycle))));
  ASM(as, JNZ, to_address(lowering->stubs->push_next_note));
  ASM(as, MOV, memory(RSP, offsetof(NoteFrame, caller)), reg(CALLER));
  ASM(as, JMP, target.kind == OPERAND_ADDRESS ? target : reg(TARGET));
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

// The field of a note that is about to be pushed.
static Operand new_field(size_t offset) {
  return memory(RSP, (int)offset - (int)sizeof(NoteFrame));
}

// Jumps to `more` if the newest frame is a note, and otherwise returns RAX to it.
static void return_unless_note(Writer *writer, const CodeLabel *more) {
  Assembler *as = &writer->as;
  CodeLabel *object = begin_cold(as);
  ASM(as, CMP, low_byte(memory(RAX, -TAG_OBJECT)), immediate((int8_t)make_header(TYPE_VALUES, 0)));
  ASM(as, JZ, to_label(writer->return_values));
  ASM(as, RET, {0});
  end_cold(as);
  compare_return_address(as, RSP, SITE_NOTE);
  ASM(as, JZ, to_label(more));
  ASM(as, LEA, low_half(reg(R11)), memory(RAX, -TAG_OBJECT));
  ASM(as, TEST, low_byte(reg(R11)), immediate(TAG_MASK));
  ASM(as, JZ, to_label(object));
  ASM(as, RET, {0});
}

static void write_note_return(Writer *writer) {
  Assembler *as = &writer->as;
  CodeLabel *more = new_label(as);
  ASSERT(as->sections[false].bytes.count == (size_t)SITE_NOTE * FIXED_SITE_SPACING);
  as->shape = FRAME_RETURNED;
  ASM(as, ADD, reg(RSP), immediate(BODY_BYTES));
  as->shape = FRAME_NONE;
  return_unless_note(writer, more);
  bind_label(as, more);
  ASM(as, ADD, reg(RSP), immediate(sizeof(NoteFrame)));
  return_unless_note(writer, more);
}

// Writes the cycle and the depth of a note that goes on top of the one at `beneath`.
static void describe_next_note(Assembler *as, Register beneath, const CodeLabel *make_room) {
  const Operand zero = low_half(reg(BENEATH));
  ASM(as, MOVZX, low_half(reg(DEPTH)), low_byte(memory(beneath, DEPTH_OFFSET)));
  ASM(as, INC, low_half(reg(DEPTH)));
  ASM(as, CMP, low_half(reg(DEPTH)), immediate(MOST_NOTES));
  ASM(as, JNB, to_label(make_room));
  ASM(as, XOR, zero, zero);
  ASM(as, CMP, low_half(reg(DEPTH)), immediate(EXACT_NOTES));
  ASM(as, CMOVB, low_half(reg(CYCLE)), zero);
  ASM(as, MOV, low_half(new_field(offsetof(NoteFrame, cycle))), low_half(reg(CYCLE)));
  ASM(as, MOV, low_half(new_field(DEPTH_OFFSET)), low_half(reg(DEPTH)));
}

// Pushes a note on top of another, which already has the return that the CPU expects.
static void write_next_note(Assembler *as, const CodeLabel *make_room) {
  describe_next_note(as, RSP, make_room);
  ASM(as, MOV, new_field(offsetof(NoteFrame, caller)), reg(CALLER));
  ASM(as, MOV, reg(CALLER), memory(RSP, 0));
  ASM(as, MOV, new_field(offsetof(NoteFrame, return_address)), reg(CALLER));
  ASM(as, SUB, reg(RSP), immediate(sizeof(NoteFrame)));
  ASM(as, JMP, reg(TARGET));
}

// Points BENEATH at the newest frame when the active part is empty, as it is after each `call/cc`.
static void look_into_segment(Assembler *as, const CodeLabel *otherwise) {
  ASM(as, MOV, reg(DEPTH), VM_FIELD(stack));
  ASM(as, CMP, memory(DEPTH, offsetof(Stack, seals.count)), immediate(0));
  ASM(as, JNZ, to_label(otherwise));
  ASM(as, MOV, reg(BENEATH), memory(DEPTH, offsetof(Stack, captured.segment)));
  ASM(as, CMP, memory(BENEATH, -TAG_OBJECT), immediate((int64_t)borrower_header()));
  ASM(as, JZ, to_label(otherwise));
  ASM(as, ADD, reg(BENEATH), memory(DEPTH, offsetof(Stack, captured.offset)));
  ASM(as, ADD, reg(BENEATH), immediate((int)offsetof(Segment, words) - TAG_OBJECT));
}

// Pushes a note on top of a frame of another kind. `first` and `call` are ways into it.
static void write_first_note(Assembler *as, const CodeLabel *on_base, CodeLabel *first,
                             CodeLabel *call) {
  compare_return_address(as, RSP, SITE_UNDERFLOW);
  ASM(as, JZ, to_label(on_base));
  bind_label(as, first);
  ASM(as, MOV, new_field(offsetof(NoteFrame, cycle)), immediate(0)); // And its depth.
  bind_label(as, call);
  ASM(as, MOV, new_field(offsetof(NoteFrame, caller)), reg(CALLER));
  ASM(as, SUB, reg(RSP), immediate(BODY_BYTES));
  as->shape = FRAME_BUILT;
  ASM(as, CALL, reg(TARGET));
}

// Each stub pushes a note as note_tail_call() does, and then goes to TARGET.
void write_note_stubs(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  CodeLabel *on_base = new_label(as);
  CodeLabel *first = new_label(as);
  CodeLabel *call = new_label(as);
  CodeLabel *make_room = new_label(as);

  // The stub ends in a call whose return address must be that of SITE_NOTE.
  const size_t end = (size_t)SITE_NOTE * FIXED_SITE_SPACING;
  Assembler trial = {.vm = as->vm};
  write_first_note(&trial, on_base, first, call);
  pad_to(as, end - trial.sections[false].bytes.count);
  as->shape = FRAME_NONE;
  begin_stub(writer, &stubs->push_first_note);
  write_first_note(as, on_base, first, call);
  write_note_return(writer);

  pad_to_cache_line(as);
  const CodeLabel *next = begin_stub(writer, &stubs->push_next_note);
  write_next_note(as, make_room);

  bind_label(as, on_base);
  look_into_segment(as, make_room);
  compare_return_address(as, BENEATH, SITE_NOTE);
  ASM(as, JNZ, to_label(first));
  load_cycle(as);
  describe_next_note(as, BENEATH, make_room);
  ASM(as, JMP, to_label(call));

  bind_label(as, make_room);
  call_keeping_registers(as, make_room_for_note);
  load_cycle(as);
  compare_return_address(as, RSP, SITE_NOTE);
  ASM(as, JZ, to_label(next));
  ASM(as, JMP, to_label(first));
}
