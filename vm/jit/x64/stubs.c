// The hand-written code between native code and C.
//
// Native code runs on the Scheme stack, and C on its own. A stub pushes nothing but notes on the
// Scheme stack, and sets vm->sp before it leaves that, so a sample can be taken at any instruction.
#include "vm/jit/x64/stubs.h"

#include "vm/exec/builtin.h"
#include "vm/exec/driver.h"
#include "vm/jit/lower/target.h"
#include "vm/jit/x64/lower.h"
#include "vm/object/spaces.h"

static const Register kept_by_c[] = {RBX, RBP, R12, R13, R14, R15};

CodeLabel *begin_stub(Writer *writer, const void **field) {
  CodeLabel *label = new_label(&writer->as);
  bind_label(&writer->as, label);
  SCRATCH_PUSH(writer->as.vm, writer->fields, field);
  SCRATCH_PUSH(writer->as.vm, writer->labels, label);
  return label;
}

static void store_arguments(Assembler *as) {
  for (size_t i = 0; i < REGISTER_ARGUMENTS; i++)
    ASM(as, MOV, vm_argument(i), reg(argument_registers[i]));
}

void load_arguments(Assembler *as) {
  for (size_t i = 0; i < REGISTER_ARGUMENTS; i++)
    ASM(as, MOV, reg(argument_registers[i]), vm_argument(i));
}

static void store_callee(Assembler *as) {
  ASM(as, MOV, VM_FIELD(procedure), reg(CLOSURE_REGISTER));
  ASM(as, MOV, VM_FIELD(argument_count), reg(RAX));
}

static void load_call(Assembler *as) {
  ASM(as, MOV, reg(CLOSURE_REGISTER), VM_FIELD(procedure));
  ASM(as, MOV, reg(RAX), VM_FIELD(argument_count));
  load_arguments(as);
}

void load_code(Assembler *as) {
  ASM(as, MOV, reg(R11), memory(CLOSURE_REGISTER, (int)offsetof(Closure, code) - TAG_CLOSURE));
}

static void switch_to_c(Assembler *as) {
  ASM(as, MOV, VM_FIELD(heap_top), reg(HEAP_TOP));
  ASM(as, MOV, VM_FIELD(sp), reg(RSP));
  ASM(as, MOV, reg(RSP), VM_FIELD(c_stack));
}

static void switch_to_scheme(Assembler *as) {
  ASM(as, MOV, reg(HEAP_TOP), VM_FIELD(heap_top));
  ASM(as, MOV, reg(RSP), VM_FIELD(sp));
}

static void copy_registers(Assembler *as, bool save) {
  for (Register index = 0; index < REGISTER_COUNT; index++) {
    if (index == RSP || index == VM_REGISTER || index == HEAP_TOP)
      continue;
    Operand saved = VM_FIELD(saved_registers);
    saved.value += index * (int)sizeof(Value);
    assemble(as, index >= XMM0 ? ZYDIS_MNEMONIC_MOVQ : ZYDIS_MNEMONIC_MOV,
             (Operand[3]){save ? saved : reg(index), save ? reg(index) : saved});
  }
}

static void call_runtime(Assembler *as, intptr_t function) {
  switch_to_c(as);
  ASM(as, MOV, reg(RDI), reg(VM_REGISTER));
  ASM(as, MOV, reg(RAX), immediate(function));
  ASM(as, CALL, reg(RAX));
  switch_to_scheme(as);
}

void call_keeping_registers(Assembler *as, void (*function)(Vm *vm)) {
  copy_registers(as, true);
  call_runtime(as, (intptr_t)function);
  copy_registers(as, false);
}

static void depart(Writer *writer, Departure departure) {
  ASM(&writer->as, MOV, low_half(reg(RAX)), immediate(departure));
  ASM(&writer->as, JMP, to_label(writer->leave));
}

// Jumps to R11. If the newest return address is that of `kind`, it is pushed again by a call, so
// that the CPU predicts the return to it, and all the returns after that one.
static void write_call_from(Writer *writer, SiteKind kind, CodeLabel *label) {
  const size_t pop_and_call_bytes = 4;
  Assembler *as = &writer->as;
  CodeLabel *call = new_label(as);
  as->shape = FRAME_NONE;
  *label = *begin_cold(as);
  ASM(as, MOV, reg(RBX), immediate((int64_t)fixed_return_address(as->vm, kind)));
  ASM(as, CMP, reg(RBX), memory(RSP, 0));
  ASM(as, JZ, to_label(call));
  ASM(as, JMP, reg(R11));
  end_cold(as);
  pad_to(as, (size_t)kind * FIXED_SITE_SPACING - pop_and_call_bytes);
  bind_label(as, call);
  ASM(as, POP, reg(RBX));
  as->shape = FRAME_RETURNED;
  ASM(as, CALL, reg(R11));
  ASSERT(as->sections[false].bytes.count == (size_t)kind * FIXED_SITE_SPACING);
}

static void write_return_to_mark(Assembler *as) {
  ASM(as, SUB, reg(RSP), immediate(sizeof(Value)));
  as->shape = FRAME_NONE;
  ASM(as, MOV, VM_FIELD(result), reg(RAX));
  call_runtime(as, (intptr_t)return_past_mark);
  ASM(as, MOV, reg(RAX), VM_FIELD(result));
  ASM(as, RET, {0});
}

// Returning to anything else but live native code puts the return address back, and leaves it to C.
static void write_returns(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  CodeLabel *returned = new_label(as);
  CodeLabel *marked = new_label(as);
  const CodeLabel *targets[SITE_NOTE] = {[SITE_INTERPRETED] = returned,
                                         [SITE_UNDERFLOW] = writer->underflow,
                                         [SITE_MARK] = marked,
                                         [SITE_ENTRY] = returned};
  for (SiteKind kind = 0; kind < SITE_NOTE; kind++) {
    if (kind == SITE_MARK || kind == SITE_ENTRY)
      write_call_from(writer, kind, kind == SITE_MARK ? writer->on_mark : writer->on_entry);
    pad_to(as, (size_t)kind * FIXED_SITE_SPACING);
    as->shape = FRAME_RETURNED;
    ASM(as, JMP, to_label(targets[kind]));
  }
  write_note_stubs(writer, stubs);
  as->shape = FRAME_RETURNED;
  bind_label(as, marked);
  write_return_to_mark(as);
  as->shape = FRAME_RETURNED;
  bind_label(as, returned);
  begin_stub(writer, &stubs->leave_to_return);
  ASM(as, SUB, reg(RSP), immediate(sizeof(Value)));
  as->shape = FRAME_NONE;
  bind_label(as, writer->leave_with_result);
  ASM(as, MOV, VM_FIELD(result), reg(RAX));
  depart(writer, DEPART_RETURN);
}

void load_site(Assembler *as, Register site, Operand return_address) {
  _Static_assert(SITE_SPACING == sizeof(Site *), "an address is also an offset into the sites");
  ASM(as, MOV, reg(site), return_address);
  ASM(as, SUB, reg(site), VM_FIELD(code_base));
  ASM(as, AND, reg(site), immediate(-SITE_SPACING));
  ASM(as, ADD, reg(site), VM_FIELD(sites));
  ASM(as, MOV, reg(site), memory(site, 0));
}

// As give_result() for RAX, where the newest frame is native and can tell by itself.
static void write_return_values(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  CodeLabel *fits = new_label(as);
  CodeLabel *in_c = new_label(as);
  begin_stub(writer, &stubs->return_values);
  bind_label(as, writer->return_values);
  ASM(as, MOV, reg(RSI), reg(RAX));
  load_site(as, R11, memory(RSP, 0));
  ASM(as, CMP, low_half(memory(R11, offsetof(Site, receiver))), immediate(RECEIVER_ALL));
  ASM(as, JZ, to_label(fits));
  jump_unless_object(as, RSI, TYPE_VALUES, fits);
  ASM(as, CMP, low_half(memory(R11, offsetof(Site, receiver))), immediate(RECEIVER_ONE));
  ASM(as, JNZ, to_label(in_c));
  ASM(as, CMP, memory(RSI, -TAG_OBJECT), immediate((int64_t)make_header(TYPE_VALUES, 0)));
  ASM(as, JZ, to_label(in_c));
  ASM(as, MOV, reg(RSI), memory(RSI, (int)offsetof(Vector, items) - TAG_OBJECT));
  bind_label(as, fits);
  ASM(as, MOV, reg(RAX), reg(RSI));
  ASM(as, RET, {0});

  bind_label(as, in_c);
  ASM(as, MOV, VM_FIELD(result), reg(RSI));
  depart(writer, DEPART_RETURN_VALUES);
}

static void write_enter_and_leave(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  begin_stub(writer, (const void **)&stubs->enter);
  for (size_t i = 0; i < COUNT_OF(kept_by_c); i++)
    ASM(as, PUSH, reg(kept_by_c[i]));
  ASM(as, PUSH, reg(RAX)); // To align the stack for calls to C.
  ASM(as, MOV, reg(VM_REGISTER), reg(RDI));
  ASM(as, MOV, reg(R11), reg(RSI));
  ASM(as, MOV, VM_FIELD(c_stack), reg(RSP));
  load_call(as);
  switch_to_scheme(as);
  ASM(as, JMP, to_label(writer->on_entry));

  begin_stub(writer, &stubs->resume);
  ASM(as, MOV, reg(RAX), VM_FIELD(result));
  ASM(as, RET, {0});

  bind_label(as, writer->leave);
  switch_to_c(as);
  ASM(as, POP, reg(RCX));
  for (size_t i = COUNT_OF(kept_by_c); i-- > 0;)
    ASM(as, POP, reg(kept_by_c[i]));
  ASM(as, RET, {0});
}

static void write_departures(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  begin_stub(writer, &stubs->leave_to_call);
  store_arguments(as);
  bind_label(as, writer->leave_with_arguments_stored);
  store_callee(as);
  depart(writer, DEPART_CALL);

  begin_stub(writer, &stubs->leave_to_call_unprobed);
  store_arguments(as);
  store_callee(as);
  depart(writer, DEPART_CALL_UNPROBED);

  begin_stub(writer, &stubs->leave_to_poll);
  depart(writer, DEPART_POLL);

  begin_stub(writer, &stubs->leave_to_deoptimize);
  copy_registers(as, true);
  depart(writer, DEPART_DEOPTIMIZE);
}

// A tail call finds its mark already there, and the CPU already expecting the return to that.
static void write_probed_call(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  begin_stub(writer, &stubs->call_probed);
  store_arguments(as);
  store_callee(as);
  ASM(as, MOV, reg(RBX), reg(RSP));
  call_runtime(as, (intptr_t)fire_call_probe);
  ASM(as, MOV, reg(R11), reg(RAX));
  load_call(as);
  ASM(as, CMP, reg(RSP), reg(RBX));
  ASM(as, JB, to_label(writer->on_mark));
  ASM(as, JMP, reg(R11));
}

// `builtin_entry` follows the calling convention. `call_builtin` takes a count that is known to
// be right, and all the arguments in vm->arguments. A control built-in may have changed the stack.
static void write_builtin_calls(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  writer->builtin_entry = begin_stub(writer, &stubs->builtin_entry);
  store_arguments(as);
  load_code(as);
  ASM(as, MOV, reg(R11), memory(R11, offsetof(Code, builtin)));
  ASM(as, CMP, low_half(reg(RAX)), low_half(memory(R11, offsetof(Builtin, minimum))));
  ASM(as, JB, to_label(writer->leave_with_arguments_stored));
  ASM(as, CMP, low_half(reg(RAX)), low_half(memory(R11, offsetof(Builtin, maximum))));
  ASM(as, JNBE, to_label(writer->leave_with_arguments_stored));

  begin_stub(writer, &stubs->call_builtin);
  store_callee(as);
  load_code(as);
  ASM(as, MOV, VM_FIELD(callee), reg(R11));
  switch_to_c(as);
  ASM(as, MOV, reg(RDI), reg(VM_REGISTER));
  ASM(as, MOV, reg(RSI), reg(RAX));
  ASM(as, LEA, reg(RDX), vm_argument(0));
  ASM(as, MOV, reg(R11), memory(R11, offsetof(Code, builtin)));
  ASM(as, CALL, memory(R11, offsetof(Builtin, function)));
  switch_to_scheme(as);
  ASM(as, MOV, VM_FIELD(callee), immediate(0));
  CodeLabel *tail_call = new_label(as);
  ASM(as, CMP, reg(RAX), immediate(VALUE_TAIL_CALL));
  ASM(as, JZ, to_label(tail_call));
  CodeLabel *poll = new_label(as);
  ASM(as, CMP, reg(RSP), VM_FIELD(stack_check));
  ASM(as, JB, to_label(poll));
  ASM(as, RET, {0});

  bind_label(as, poll);
  ASM(as, MOV, VM_FIELD(result), reg(RAX));
  depart(writer, DEPART_POLL_AND_RETURN);

  bind_label(as, tail_call);
  load_call(as);
  ASM(as, LEA, reg(R11), memory(CLOSURE_REGISTER, -TAG_CLOSURE));
  ASM(as, TEST, low_byte(reg(R11)), immediate(TAG_MASK));
  ASM(as, JNZ, to_label(writer->leave_with_arguments_stored));
  load_code(as);
  ASM(as, JMP, memory(R11, offsetof(Code, native_entry)));
}

// Replaces the arguments from number R11 on with one list of them.
static void write_collect_rest(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  CodeLabel *next = new_label(as);
  CodeLabel *done = new_label(as);
  const int64_t arguments = offsetof(Vm, arguments);
  begin_stub(writer, &stubs->collect_rest);
  store_arguments(as);
  ASM(as, MOV, VM_FIELD(argument_count), immediate(0));
  ASM(as, SHL, reg(RAX), immediate(TAG_BITS));
  ASM(as, SHL, reg(R11), immediate(TAG_BITS));
  ASM(as, MOV, reg(RSI), immediate(VALUE_NULL));
  bind_label(as, next);
  ASM(as, CMP, reg(RAX), reg(R11));
  ASM(as, JZ, to_label(done));
  ASM(as, SUB, reg(RAX), immediate(sizeof(Value)));
  ASM(as, MOV, reg(RDX), indexed(VM_REGISTER, RAX, arguments));
  ASM(as, MOV, memory(HEAP_TOP, offsetof(Pair, car)), reg(RDX));
  ASM(as, MOV, memory(HEAP_TOP, offsetof(Pair, cdr)), reg(RSI));
  ASM(as, LEA, reg(RSI), memory(HEAP_TOP, TAG_PAIR));
  ASM(as, ADD, reg(HEAP_TOP), immediate(sizeof(Pair)));
  ASM(as, JMP, to_label(next));
  bind_label(as, done);
  ASM(as, MOV, indexed(VM_REGISTER, R11, arguments), reg(RSI));
  load_arguments(as);
  ASM(as, RET, {0});
}

static void write_notice_heap(Writer *writer, Stubs *stubs) {
  Assembler *as = &writer->as;
  begin_stub(writer, &stubs->notice_heap);
  call_keeping_registers(as, heap_passed_check);
  ASM(as, RET, {0});
}

Unit *target_make_stubs(Vm *vm, Jit *jit) {
  Writer writer = {.as = {.vm = vm}};
  writer.leave = new_label(&writer.as);
  writer.leave_with_arguments_stored = new_label(&writer.as);
  writer.leave_with_result = new_label(&writer.as);
  writer.on_mark = new_label(&writer.as);
  writer.on_entry = new_label(&writer.as);
  writer.underflow = new_label(&writer.as);
  writer.return_values = new_label(&writer.as);
  write_returns(&writer, &jit->stubs);
  write_return_values(&writer, &jit->stubs);
  write_enter_and_leave(&writer, &jit->stubs);
  write_departures(&writer, &jit->stubs);
  write_probed_call(&writer, &jit->stubs);
  write_builtin_calls(&writer, &jit->stubs);
  write_collect_rest(&writer, &jit->stubs);
  write_notice_heap(&writer, &jit->stubs);
  write_primitive_stubs(&writer, &jit->stubs);
  write_list_stubs(&writer, &jit->stubs);
  write_continuation_stubs(&writer, &jit->stubs);
  // The only frame that a stub builds is a note.
  Unit *unit = assembler_finish(&writer.as, NULL, FIELD_COUNT(NoteFrame));
  for (size_t i = 0; i < writer.fields.count; i++)
    *writer.fields.items[i] = label_address(&writer.as, unit, writer.labels.items[i]);
  return unit;
}
