// The commonest primitives, for calls that cannot be open-coded because they have many callees, as
// in an evaluator made of closures.
//
// Each stub does the usual case in a few instructions, and leaves any other to C. As when it is
// open-coded, its time counts towards its caller.
#include "vm/exec/records.h"
#include "vm/jit/x64/lower.h"
#include "vm/jit/x64/stubs.h"

enum {
  FIRST = RSI, // The arguments.
  SECOND = RDX,
  RESULT = RBX, // RAX keeps the count until the stub can finish.
};

static void begin_primitive(Writer *writer, const void **field, uint32_t count) {
  begin_stub(writer, field);
  ASM(&writer->as, CMP, low_half(reg(RAX)), immediate(count));
  ASM(&writer->as, JNZ, to_label(writer->builtin_entry));
}

static void return_operand(Assembler *as, Operand result) {
  ASM(as, MOV, reg(RAX), result);
  ASM(as, RET, {0});
}

// `move_if_true` is a conditional move on the flags as they stand.
static void return_condition(Assembler *as, ZydisMnemonic move_if_true) {
  ASM(as, MOV, reg(RAX), immediate(VALUE_FALSE));
  ASM(as, MOV, reg(RESULT), immediate(VALUE_TRUE));
  assemble(as, move_if_true, (Operand[3]){reg(RAX), reg(RESULT)});
  ASM(as, RET, {0});
}

// Sets the zero flag if the value has the tag.
static void compare_tag(Assembler *as, Register value, unsigned tag) {
  ASM(as, LEA, low_half(reg(R11)), memory(value, -(int)tag));
  ASM(as, TEST, low_byte(reg(R11)), immediate(TAG_MASK));
}

static void require_tag(Writer *writer, Register value, unsigned tag) {
  compare_tag(&writer->as, value, tag);
  ASM(&writer->as, JNZ, to_label(writer->builtin_entry));
}

// Fixnums.

static void begin_on_fixnums(Writer *writer, const void **field) {
  begin_primitive(writer, field, 2);
  ASM(&writer->as, MOV, reg(RESULT), reg(FIRST));
  ASM(&writer->as, OR, reg(RESULT), reg(SECOND));
  require_tag(writer, RESULT, TAG_FIXNUM);
}

static void write_arithmetic(Writer *writer, const void **field, ZydisMnemonic operation) {
  Assembler *as = &writer->as;
  begin_on_fixnums(writer, field);
  ASM(as, MOV, reg(RESULT), reg(FIRST));
  if (operation == ZYDIS_MNEMONIC_IMUL)
    ASM(as, SAR, reg(RESULT), immediate(TAG_BITS));
  assemble(as, operation, (Operand[3]){reg(RESULT), reg(SECOND)});
  ASM(as, JO, to_label(writer->builtin_entry));
  return_operand(as, reg(RESULT));
}

static void write_comparison(Writer *writer, const void **field, ZydisMnemonic move_if_true) {
  begin_on_fixnums(writer, field);
  ASM(&writer->as, CMP, reg(FIRST), reg(SECOND));
  return_condition(&writer->as, move_if_true);
}

// Pairs.

static void write_pair_field(Writer *writer, const void **field, size_t offset) {
  begin_primitive(writer, field, 1);
  require_tag(writer, FIRST, TAG_PAIR);
  return_operand(&writer->as, memory(FIRST, (int)offset - TAG_PAIR));
}

static void write_cons(Writer *writer, const void **field) {
  Assembler *as = &writer->as;
  begin_primitive(writer, field, 2);
  ASM(as, LEA, reg(RESULT), memory(HEAP_TOP, sizeof(Pair)));
  ASM(as, CMP, reg(RESULT), VM_FIELD(heap_check));
  ASM(as, JNBE, to_label(writer->builtin_entry));
  ASM(as, MOV, memory(HEAP_TOP, offsetof(Pair, car)), reg(FIRST));
  ASM(as, MOV, memory(HEAP_TOP, offsetof(Pair, cdr)), reg(SECOND));
  ASM(as, LEA, reg(RAX), memory(HEAP_TOP, TAG_PAIR));
  ASM(as, MOV, reg(HEAP_TOP), reg(RESULT));
  ASM(as, RET, {0});
}

// Predicates.

static void write_is_pair(Writer *writer, const void **field) {
  begin_primitive(writer, field, 1);
  compare_tag(&writer->as, FIRST, TAG_PAIR);
  return_condition(&writer->as, ZYDIS_MNEMONIC_CMOVZ);
}

static void write_is_constant(Writer *writer, const void **field, Operand value, int64_t constant) {
  begin_primitive(writer, field, 1);
  ASM(&writer->as, CMP, value, immediate(constant));
  return_condition(&writer->as, ZYDIS_MNEMONIC_CMOVZ);
}

static void write_is_eq(Writer *writer, const void **field) {
  Assembler *as = &writer->as;
  CodeLabel *by_word = new_label(as);
  begin_primitive(writer, field, 2);
  compare_tag(as, FIRST, TAG_OBJECT);
  ASM(as, JNZ, to_label(by_word));
  ASM(as, CMP, low_byte(memory(FIRST, -TAG_OBJECT)),
      immediate((int8_t)make_header(TYPE_FLONUM, 0)));
  ASM(as, JZ, to_label(writer->builtin_entry));
  bind_label(as, by_word);
  ASM(as, CMP, reg(FIRST), reg(SECOND));
  return_condition(as, ZYDIS_MNEMONIC_CMOVZ);
}

// Records.

static Operand record_detail(size_t index) {
  return memory(CLOSURE_REGISTER,
                (int)(offsetof(Closure, free) + index * sizeof(Value)) - TAG_CLOSURE);
}

static void write_record_accessor(Writer *writer, const void **field) {
  Assembler *as = &writer->as;
  begin_primitive(writer, field, 1);
  require_tag(writer, FIRST, TAG_OBJECT);
  ASM(as, CMP, low_byte(memory(FIRST, -TAG_OBJECT)),
      immediate((int8_t)make_header(TYPE_RECORD, 0)));
  ASM(as, JNZ, to_label(writer->builtin_entry));
  ASM(as, MOV, reg(R11), record_detail(RECORD_PROCEDURE_TYPE));
  ASM(as, CMP, reg(R11), memory(FIRST, (int)offsetof(Record, type) - TAG_OBJECT));
  ASM(as, JNZ, to_label(writer->builtin_entry));
  ASM(as, MOV, reg(R11), record_detail(RECORD_PROCEDURE_FIELD)); // A fixnum is also an offset.
  return_operand(as, indexed(FIRST, R11, (int)offsetof(Record, fields) - TAG_OBJECT));
}

// Parameters.

static Operand found_field(size_t offset) {
  return indexed(VM_REGISTER, R11, (int64_t)(offsetof(Vm, found_parameters) + offset));
}

// As parameter_value(), for a parameter that has been found under the same bindings before.
static void write_parameter(Writer *writer, const void **field) {
  _Static_assert(sizeof(FoundParameter) == 4 * sizeof(Value), "a mask gives an entry's offset");
  Assembler *as = &writer->as;
  begin_primitive(writer, field, 0);
  ASM(as, MOV, reg(R11), reg(CLOSURE_REGISTER));
  ASM(as, AND, reg(R11), immediate((FOUND_PARAMETER_COUNT - 1) * sizeof(FoundParameter)));
  ASM(as, CMP, reg(CLOSURE_REGISTER), found_field(offsetof(FoundParameter, parameter)));
  ASM(as, JNZ, to_label(writer->builtin_entry));
  ASM(as, MOV, reg(RESULT), VM_FIELD(dynamic.parameters));
  ASM(as, CMP, reg(RESULT), found_field(offsetof(FoundParameter, bindings)));
  ASM(as, JNZ, to_label(writer->builtin_entry));
  ASM(as, MOV, reg(RESULT), found_field(offsetof(FoundParameter, slot)));
  ASM(as, MOV, reg(RESULT), memory(RESULT, 0));
  ASM(as, CMP, reg(RESULT), immediate(VALUE_UNBOUND));
  ASM(as, JZ, to_label(writer->builtin_entry));
  return_operand(as, reg(RESULT));
}

void write_primitive_stubs(Writer *writer, Stubs *stubs) {
  write_arithmetic(writer, &stubs->add, ZYDIS_MNEMONIC_ADD);
  write_arithmetic(writer, &stubs->subtract, ZYDIS_MNEMONIC_SUB);
  write_arithmetic(writer, &stubs->multiply, ZYDIS_MNEMONIC_IMUL);
  write_comparison(writer, &stubs->equal, ZYDIS_MNEMONIC_CMOVZ);
  write_comparison(writer, &stubs->less, ZYDIS_MNEMONIC_CMOVL);
  write_comparison(writer, &stubs->greater, ZYDIS_MNEMONIC_CMOVNLE);
  write_comparison(writer, &stubs->less_or_equal, ZYDIS_MNEMONIC_CMOVLE);
  write_comparison(writer, &stubs->greater_or_equal, ZYDIS_MNEMONIC_CMOVNL);
  write_pair_field(writer, &stubs->car, offsetof(Pair, car));
  write_pair_field(writer, &stubs->cdr, offsetof(Pair, cdr));
  write_cons(writer, &stubs->cons);
  write_is_pair(writer, &stubs->is_pair);
  write_is_constant(writer, &stubs->is_null, reg(FIRST), VALUE_NULL);
  write_is_constant(writer, &stubs->is_false, low_byte(reg(FIRST)), FALSE_BYTE);
  write_is_eq(writer, &stubs->is_eq);
  write_record_accessor(writer, &stubs->record_accessor);
  write_parameter(writer, &stubs->parameter);
}
