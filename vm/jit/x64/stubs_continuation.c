// The common cases of capturing a continuation, calling one, and returning into captured frames.
//
// Each does just what stack.c and continuation.c do, and leaves every other case to them: it
// changes nothing until it knows that it can finish.
#include "vm/exec/continuation.h"
#include "vm/exec/driver.h"
#include "vm/exec/sample.h"
#include "vm/jit/x64/stubs.h"

enum {
  STACK = RBX,  // vm->stack.
  SEGMENT = R8, // A Captured: its segment,
  OFFSET = R9,  // and its offset, which as a fixnum is also in bytes.
  OLD_ACTIVITY = RBP,
  WORD = sizeof(Value),
};

#define STACK_FIELD(field) memory(STACK, offsetof(Stack, field))
#define SEGMENT_FIELD(field) memory(SEGMENT, (int)offsetof(Segment, field) - TAG_OBJECT)
#define CALLED_FIELD(field) \
  memory(CLOSURE_REGISTER, (int)offsetof(Continuation, field) - TAG_CLOSURE)

static void require_no_seals(Assembler *as, const CodeLabel *otherwise) {
  ASM(as, MOV, reg(STACK), VM_FIELD(stack));
  ASM(as, CMP, STACK_FIELD(seals.count), immediate(0));
  ASM(as, JNZ, to_label(otherwise));
}

static void restore_activity(Assembler *as) {
  ASM(as, MOV, low_half(VM_FIELD(activity)), low_half(reg(OLD_ACTIVITY)));
}

// As stack_begin_change(), but any request is left to C.
static void begin_change(Assembler *as, const CodeLabel *otherwise) {
  CodeLabel *refuse = begin_cold(as);
  restore_activity(as);
  ASM(as, JMP, to_label(otherwise));
  end_cold(as);
  ASM(as, MOV, low_half(reg(OLD_ACTIVITY)), low_half(VM_FIELD(activity)));
  ASM(as, MOV, low_half(VM_FIELD(activity)), immediate(ACTIVITY_SWITCHING));
  ASM(as, CMP, low_half(VM_FIELD(requests)), immediate(0));
  ASM(as, JNZ, to_label(refuse));
}

// As stack_end_change(). Left for the next safepoint, a tick would go to whatever is called next.
static void end_change(Assembler *as) {
  CodeLabel *drained = new_label(as);
  CodeLabel *drain = begin_cold(as);
  call_keeping_registers(as, sample_drain);
  ASM(as, JMP, to_label(drained));
  end_cold(as);
  restore_activity(as);
  ASM(as, TEST, low_half(VM_FIELD(requests)), immediate(REQUEST_DRAIN));
  ASM(as, JNZ, to_label(drain));
  bind_label(as, drained);
}

static void load_captured(Assembler *as, Operand captured) {
  ASM(as, MOV, reg(SEGMENT), captured);
  captured.value += offsetof(Captured, offset);
  ASM(as, MOV, reg(OFFSET), captured);
}

static void store_captured(Assembler *as, Operand captured) {
  ASM(as, MOV, captured, reg(SEGMENT));
  captured.value += offsetof(Captured, offset);
  ASM(as, MOV, captured, reg(OFFSET));
}

// These two use R11.
static void copy_fields(Assembler *as, Operand to, Operand from, size_t bytes) {
  for (size_t i = 0; i < bytes; i += WORD, to.value += WORD, from.value += WORD) {
    ASM(as, MOV, reg(R11), from);
    ASM(as, MOV, to, reg(R11));
  }
}

// Copies the words at the offsets from RCX down to 0, which index both operands.
static void copy_words_down(Assembler *as, Operand to, Operand from) {
  CodeLabel *next = new_label(as);
  bind_label(as, next);
  copy_fields(as, to, from, WORD);
  ASM(as, SUB, reg(RCX), immediate(WORD));
  ASM(as, JNB, to_label(next));
}

// Capturing.

// Gives captured_words() in RDX, as bytes.
static void count_captured_words(Assembler *as) {
  CodeLabel *done = new_label(as);
  ASM(as, XOR, low_half(reg(RDX)), low_half(reg(RDX)));
  ASM(as, CMP, reg(SEGMENT), immediate(VALUE_FALSE));
  ASM(as, JZ, to_label(done));
  ASM(as, MOV, reg(RDX), SEGMENT_FIELD(depth));
  ASM(as, SHL, reg(RDX), immediate(TAG_BITS));
  ASM(as, SUB, reg(RDX), reg(OFFSET));
  bind_label(as, done);
}

// Writes the RCX bytes of the active part as a segment at the heap's top, on top of the Captured,
// which then becomes that. R10 is left at its end.
static void write_segment(Assembler *as, const CodeLabel *otherwise) {
  count_captured_words(as);
  ASM(as, ADD, reg(RDX), reg(RCX));
  ASM(as, CMP, reg(RDX), VM_FIELD(options.stack_limit));
  ASM(as, JNBE, to_label(otherwise));
  ASM(as, SHR, reg(RDX), immediate(TAG_BITS));
  store_captured(as, memory(HEAP_TOP, offsetof(Segment, beneath)));
  ASM(as, MOV, memory(HEAP_TOP, offsetof(Segment, depth)), reg(RDX));
  ASM(as, MOV, memory(HEAP_TOP, offsetof(Segment, identity_epoch)), immediate(0));

  ASM(as, MOV, reg(RDX), reg(RCX));
  ASM(as, SHL, reg(RDX), immediate(HEADER_LENGTH_SHIFT - TAG_BITS));
  ASM(as, ADD, reg(RDX), immediate((int64_t)make_header(TYPE_SEGMENT, FIELD_COUNT(Segment) + 1)));
  ASM(as, MOV, memory(HEAP_TOP, 0), reg(RDX));
  ASM(as, LEA, reg(R10), indexed(HEAP_TOP, RCX, sizeof(Segment) + WORD));
  copy_words_down(as, indexed(HEAP_TOP, RCX, sizeof(Segment)), indexed(RSP, RCX, 0));
  ASM(as, LEA, reg(SEGMENT), memory(HEAP_TOP, TAG_OBJECT));
  ASM(as, XOR, low_half(reg(OFFSET)), low_half(reg(OFFSET)));
}

// At R10.
static void write_continuation(Assembler *as, const CodeLabel *otherwise) {
  ASM(as, MOV, reg(RDX), STACK_FIELD(continuation_code));
  ASM(as, TEST, reg(RDX), reg(RDX));
  ASM(as, JZ, to_label(otherwise));
  ASM(as, MOV, memory(R10, 0), immediate(make_header(TYPE_CLOSURE, FIELD_COUNT(Continuation))));
  ASM(as, MOV, memory(R10, offsetof(Continuation, code)), reg(RDX));
  store_captured(as, memory(R10, offsetof(Continuation, frames)));
  copy_fields(as, memory(R10, offsetof(Continuation, dynamic)), VM_FIELD(dynamic),
              sizeof(DynamicState));
  ASM(as, MOV, reg(RDX), VM_FIELD(run));
  copy_fields(as, memory(R10, offsetof(Continuation, run)), memory(RDX, offsetof(Run, serial)),
              WORD);
}

static void write_capture(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  const Register receiver = argument_registers[0];
  const CodeLabel *in_c = writer->builtin_entry;
  CodeLabel *captured = new_label(as);
  begin_stub(writer, &stubs->call_cc);
  ASM(as, CMP, low_half(reg(RAX)), immediate(1));
  ASM(as, JNZ, to_label(in_c));
  ASM(as, LEA, reg(R11), memory(receiver, -TAG_CLOSURE));
  ASM(as, TEST, low_byte(reg(R11)), immediate(TAG_MASK));
  ASM(as, JNZ, to_label(in_c));
  require_no_seals(as, in_c);
  load_code(as);
  ASM(as, MOV, VM_FIELD(callee), reg(R11));

  load_captured(as, STACK_FIELD(captured));
  ASM(as, MOV, reg(R10), reg(HEAP_TOP));
  ASM(as, MOV, reg(RCX), STACK_FIELD(bottom));
  ASM(as, SUB, reg(RCX), reg(RSP));
  ASM(as, JZ, to_label(captured));
  write_segment(as, in_c);
  bind_label(as, captured);
  write_continuation(as, in_c);
  ASM(as, LEA, reg(RDX), memory(R10, sizeof(Continuation)));
  ASM(as, CMP, reg(RDX), VM_FIELD(heap_check));
  ASM(as, JNBE, to_label(in_c));

  begin_change(as, in_c);
  store_captured(as, STACK_FIELD(captured));
  ASM(as, MOV, reg(RSP), STACK_FIELD(bottom));
  ASM(as, MOV, reg(HEAP_TOP), reg(RDX));
  end_change(as);
  ASM(as, MOV, reg(CLOSURE_REGISTER), reg(receiver));
  ASM(as, LEA, reg(receiver), memory(R10, TAG_CLOSURE));
  load_code(as);
  ASM(as, MOV, VM_FIELD(callee), immediate(0));
  ASM(as, JMP, memory(R11, offsetof(Code, native_entry)));
}

// Resuming.

// To the address at the stack pointer, which is also in RDX. No `call` has told the CPU to expect
// that return.
static void return_by_jump(Assembler *as) {
  ASM(as, ADD, reg(RSP), immediate(WORD));
  as->shape = FRAME_RETURNED;
  ASM(as, JMP, reg(RDX));
  as->shape = FRAME_NONE;
}

// Moves the Captured past the frames at RSI, which have RCX bytes above the first return address.
static void pass_frames(Assembler *as) {
  CodeLabel *passed = new_label(as);
  ASM(as, LEA, reg(OFFSET), indexed(OFFSET, RCX, WORD));
  ASM(as, MOV, reg(R11), memory(RSP, 0));
  ASM(as, CMP, reg(R11), indexed(RSI, RCX, WORD)); // A segment ends as the stack does.
  ASM(as, JNZ, to_label(passed));
  ASM(as, MOV, reg(OFFSET), SEGMENT_FIELD(beneath.offset));
  ASM(as, MOV, reg(SEGMENT), SEGMENT_FIELD(beneath.segment));
  bind_label(as, passed);
}

// Takes the newest frame's Site in RCX and the segment's header in R10, and gives what
// pass_frames() takes. That is one frame, unless it would leave fewer than REFILL_WORDS.
static void choose_resumed_bytes(Assembler *as) {
  CodeLabel *chosen = new_label(as);
  ASM(as, SHR, reg(R10), immediate(HEADER_LENGTH_SHIFT));
  ASM(as, SHL, reg(R10), immediate(TAG_BITS));
  ASM(as, SUB, reg(R10), immediate((FIELD_COUNT(Segment) + 2) * WORD));
  ASM(as, SUB, reg(R10), reg(OFFSET));
  ASM(as, MOV, low_half(reg(RCX)), low_half(memory(RCX, offsetof(Site, words))));
  ASM(as, SHL, reg(RCX), immediate(TAG_BITS));
  ASM(as, LEA, reg(R11), memory(RCX, (int64_t)REFILL_WORDS * WORD));
  ASM(as, CMP, reg(R10), reg(R11));
  ASM(as, JNB, to_label(chosen));
  ASM(as, MOV, reg(RCX), reg(R10));
  bind_label(as, chosen);
}

// The stack is empty, and the Captured is its base. If the newest frame there but for notes is
// native, this brings it back and gives it RAX.
static void resume_newest_frame(Writer *writer) {
  Assembler *as = &writer->as;
  CodeLabel *newest = new_label(as);
  CodeLabel *not_native = begin_cold(as);
  ASM(as, CMP, low_half(memory(RCX, offsetof(Site, kind))), immediate(SITE_NOTE));
  ASM(as, JNZ, to_label(writer->leave_with_result));
  ASM(as, MOV, low_half(reg(RCX)), immediate(sizeof(NoteFrame) - WORD));
  pass_frames(as);
  ASM(as, JMP, to_label(newest));
  end_cold(as);

  bind_label(as, newest);
  ASM(as, MOV, reg(R10), SEGMENT_FIELD(header));
  ASM(as, CMP, reg(R10), immediate((int64_t)borrower_header()));
  ASM(as, JZ, to_label(writer->leave_with_result));
  ASM(as, LEA, reg(RSI), indexed(SEGMENT, OFFSET, (int)offsetof(Segment, words) - TAG_OBJECT));
  ASM(as, MOV, reg(RDX), memory(RSI, 0));
  load_site(as, RCX, reg(RDX));
  ASM(as, CMP, low_half(memory(RCX, offsetof(Site, kind))), immediate(SITE_NATIVE));
  ASM(as, JNZ, to_label(not_native));
  choose_resumed_bytes(as);
  pass_frames(as);

  begin_change(as, writer->leave_with_result);
  store_captured(as, STACK_FIELD(captured));
  ASM(as, SUB, reg(RSP), reg(RCX));
  ASM(as, SUB, reg(RSP), immediate(WORD));
  copy_words_down(as, indexed(RSP, RCX, 0), indexed(RSI, RCX, 0));
  end_change(as);
  return_by_jump(as);
}

static void write_throw(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  const CodeLabel *in_c = writer->builtin_entry;
  begin_stub(writer, &stubs->call_continuation);
  ASM(as, CMP, low_half(reg(RAX)), immediate(1));
  ASM(as, JNZ, to_label(in_c));
  ASM(as, CMP, low_byte(VM_FIELD(transfers_observed)), immediate(0));
  ASM(as, JNZ, to_label(in_c));
  require_no_seals(as, in_c);
  ASM(as, MOV, reg(R11), VM_FIELD(run));
  ASM(as, MOV, reg(R11), memory(R11, offsetof(Run, serial)));
  ASM(as, CMP, reg(R11), CALLED_FIELD(run));
  ASM(as, JNZ, to_label(in_c));
  ASM(as, MOV, reg(R11), VM_FIELD(dynamic.winders));
  ASM(as, CMP, reg(R11), CALLED_FIELD(dynamic.winders));
  ASM(as, JNZ, to_label(in_c));

  begin_change(as, in_c);
  load_captured(as, CALLED_FIELD(frames));
  store_captured(as, STACK_FIELD(captured));
  ASM(as, MOV, reg(RSP), STACK_FIELD(bottom));
  copy_fields(as, VM_FIELD(dynamic), CALLED_FIELD(dynamic), sizeof(DynamicState));
  restore_activity(as); // The next change looks for requests at once.
  ASM(as, MOV, reg(RAX), reg(argument_registers[0]));
  resume_newest_frame(writer);
}

static void lower_to_seal_count(Assembler *as, Operand count) {
  ASM(as, MOV, reg(R11), count);
  ASM(as, CMP, reg(R11), reg(RCX));
  ASM(as, CMOVNBE, reg(R11), reg(RCX));
  ASM(as, MOV, count, reg(R11));
}

// Calls into C would leave their return addresses in the CPU's ring of predictions, to be
// mispredicted once each time round as a deep recursion unwinds. The oldest seal is left to C.
static void unseal(Writer *writer) {
  Assembler *as = &writer->as;
  CodeLabel *checked = new_label(as);
  ASM(as, MOV, reg(RCX), STACK_FIELD(seals.count));
  ASM(as, DEC, reg(RCX));
  ASM(as, JZ, to_label(writer->leave_with_result));
  ASM(as, CMP, reg(RSP), VM_FIELD(stack_check));
  ASM(as, JB, to_label(writer->leave_with_result));
  ASM(as, IMUL, reg(RSI), reg(RCX), immediate(sizeof(Seal)));
  ASM(as, ADD, reg(RSI), STACK_FIELD(seals.items));
  ASM(as, MOV, reg(RDX), memory(RSI, offsetof(Seal, return_address)));
  begin_change(as, writer->leave_with_result);
  ASM(as, MOV, memory(RSP, 0), reg(RDX));
  ASM(as, MOV, STACK_FIELD(seals.count), reg(RCX));
  lower_to_seal_count(as, STACK_FIELD(old_seals));
  lower_to_seal_count(as, STACK_FIELD(identified_seals));
  end_change(as);

  // As stack_set_check() does.
  ASM(as, IMUL, reg(R11), STACK_FIELD(active_words), immediate(-WORD));
  ASM(as, ADD, reg(R11), memory(RSI, (int)offsetof(Seal, slot) - (int)sizeof(Seal)));
  ASM(as, CMP, reg(R11), reg(RSP));
  ASM(as, CMOVNBE, reg(R11), reg(RSP));
  ASM(as, MOV, VM_FIELD(stack_check), reg(R11));
  ASM(as, CMP, low_half(VM_FIELD(requests)), immediate(0));
  ASM(as, JZ, to_label(checked));
  ASM(as, MOV, VM_FIELD(stack_check), immediate(-1));
  bind_label(as, checked);
  return_by_jump(as);
}

static void write_underflow(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  begin_stub(writer, &stubs->underflow);
  bind_label(as, writer->underflow);
  as->shape = FRAME_RETURNED;
  ASM(as, SUB, reg(RSP), immediate(WORD));
  as->shape = FRAME_NONE;
  CodeLabel *sealed = new_label(as);
  require_no_seals(as, sealed);
  load_captured(as, STACK_FIELD(captured));
  resume_newest_frame(writer);
  bind_label(as, sealed);
  unseal(writer);
}

void write_continuation_stubs(Writer *writer, Stubs *stubs) {
  write_capture(writer, stubs);
  write_throw(writer, stubs);
  write_underflow(writer, stubs);
}
