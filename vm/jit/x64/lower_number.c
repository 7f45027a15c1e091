// Lowering arithmetic. A fixnum is its number times eight, so most operations need no untagging.
#include "vm/jit/lower/target.h"
#include "vm/jit/x64/lower.h"

static const ZydisMnemonic mnemonics[OPERATION_COUNT] = {
    [IR_ADD] = ZYDIS_MNEMONIC_ADD,
    [IR_SUBTRACT] = ZYDIS_MNEMONIC_SUB,
    [IR_BIT_AND] = ZYDIS_MNEMONIC_AND,
    [IR_BIT_OR] = ZYDIS_MNEMONIC_OR,
    [IR_BIT_XOR] = ZYDIS_MNEMONIC_XOR,
    [IR_MINIMUM] = ZYDIS_MNEMONIC_CMOVNLE,
    [IR_MAXIMUM] = ZYDIS_MNEMONIC_CMOVL,
    [IR_FLOAT_ADD] = ZYDIS_MNEMONIC_ADDSD,
    [IR_FLOAT_SUBTRACT] = ZYDIS_MNEMONIC_SUBSD,
    [IR_FLOAT_MULTIPLY] = ZYDIS_MNEMONIC_MULSD,
    [IR_FLOAT_DIVIDE] = ZYDIS_MNEMONIC_DIVSD,
    [IR_FLOAT_MINIMUM] = ZYDIS_MNEMONIC_MINSD,
    [IR_FLOAT_MAXIMUM] = ZYDIS_MNEMONIC_MAXSD,
};

static void leave_on_overflow(Lowering *lowering, const Node *node) {
  if (node->state)
    ASM(&lowering->as, JO, to_label(exit_label(lowering, node)));
}

// The exit needs the input, which the opposite operation brings back.
static void add_in_place(Lowering *lowering, Node *node, Operand left, Operand right) {
  Assembler *as = &lowering->as;
  const CodeLabel *exit = begin_cold(as);
  assemble(as, mnemonics[node->operation == IR_ADD ? IR_SUBTRACT : IR_ADD],
           (Operand[3]){left, right});
  leave_at(lowering, node, FOR_GUARD);
  end_cold(as);
  define_in(&lowering->allocator, node, left.base);
  assemble(as, mnemonics[node->operation], (Operand[3]){left, right});
  ASM(as, JO, to_label(exit));
}

void lower_fixnum_operation(Lowering *lowering, Node *node) {
  Operand left = input_operand(lowering, node, 0);
  Operand right = input_operand(lowering, node, 1);
  if (!node->state) {
    assemble(&lowering->as, mnemonics[node->operation],
             (Operand[3]){result_from_input(lowering, node, left), right});
  } else if (can_take_over(&lowering->allocator, node, node->inputs[0]) &&
             node->inputs[0] != node->inputs[1]) {
    add_in_place(lowering, node, left, right);
  } else {
    Operand result = reg(result_register(lowering, node));
    ASM(&lowering->as, MOV, result, left);
    assemble(&lowering->as, mnemonics[node->operation], (Operand[3]){result, right});
    leave_on_overflow(lowering, node);
  }
}

void lower_multiply(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand left = reg(input_register(lowering, node, 0));
  Operand right = input_operand(lowering, node, 1);
  Operand result = reg(result_register(lowering, node));
  if (right.kind == OPERAND_IMMEDIATE) {
    ASM(as, IMUL, result, left, immediate(fixnum_value(right.value)));
  } else {
    ASM(as, MOV, result, left);
    ASM(as, SAR, result, immediate(TAG_BITS));
    ASM(as, IMUL, result, right);
  }
  leave_on_overflow(lowering, node);
}

// Rounding towards zero is a mask, once a negative dividend has been raised by the divisor less 1.
static void divide_by_power_of_two(Lowering *lowering, Node *node, int64_t divisor) {
  Assembler *as = &lowering->as;
  Operand dividend = reg(input_register(lowering, node, 0));
  Operand result = reg(result_register(lowering, node));
  ASM(as, MOV, result, dividend);
  if (node->operation == IR_MODULO) {
    ASM(as, AND, result, immediate(divisor - 1));
    return;
  }
  ASM(as, LEA, reg(RAX), memory(dividend.base, divisor - 1));
  ASM(as, TEST, dividend, dividend);
  ASM(as, CMOVS, result, reg(RAX));
  ASM(as, AND, result, immediate(-divisor));
  if (node->operation == IR_QUOTIENT) {
    ASM(as, SAR, result, immediate(__builtin_ctzll(divisor) - TAG_BITS));
  } else {
    ASM(as, NEG, result);
    ASM(as, ADD, result, dividend);
  }
}

// Multiplies by a reciprocal, after Granlund and Montgomery. With `bits` the divisor's length, one
// of 60 + `bits` binary places gives the exact quotient of every fixnum. Leaves that in RAX.
static void multiply_by_reciprocal(Assembler *as, Register dividend, int64_t divisor) {
  int bits = 64 - __builtin_clzll(divisor);
  int64_t reciprocal = (int64_t)(((unsigned __int128)1 << (60 + bits)) / (uint64_t)divisor + 1);
  ASM(as, MOV, reg(R11), reg(RDX)); // The product's upper half goes there.
  ASM(as, MOV, reg(RAX), immediate(reciprocal));
  ASM(as, IMUL, reg(dividend));
  ASM(as, MOV, reg(RAX), reg(RDX));
  ASM(as, MOV, reg(RDX), reg(R11));
  ASM(as, SAR, reg(RAX), immediate(60 + bits + TAG_BITS - 64));
  ASM(as, MOV, reg(R11), reg(dividend));
  ASM(as, SAR, reg(R11), immediate(63));
  ASM(as, SUB, reg(RAX), reg(R11)); // It was rounded down, and not towards zero.
}

// For a divisor above 1.
static void divide_by_constant(Lowering *lowering, Node *node, int64_t divisor) {
  Assembler *as = &lowering->as;
  Operand dividend = reg(input_register(lowering, node, 0));
  Operand result = result_from_input(lowering, node, dividend);
  multiply_by_reciprocal(as, result.base, divisor);
  if (node->operation == IR_QUOTIENT) {
    ASM(as, SHL, reg(RAX), immediate(TAG_BITS));
    ASM(as, MOV, result, reg(RAX));
    return;
  }
  ASM(as, MOV, reg(R11), immediate((int64_t)make_fixnum(divisor)));
  ASM(as, IMUL, reg(RAX), reg(R11));
  ASM(as, SUB, result, reg(RAX));
  if (node->operation == IR_MODULO) {
    ASM(as, LEA, reg(RAX), indexed(result.base, R11, 0));
    ASM(as, CMOVS, result, reg(RAX));
  }
}

void lower_division(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  const Node *by = node->inputs[1];
  if (is_constant(by) && is_fixnum(by->value) && fixnum_value(by->value) > 0) {
    if (by->value < INT32_MAX && __builtin_popcountll(by->value) == 1)
      divide_by_power_of_two(lowering, node, (int64_t)by->value);
    else
      divide_by_constant(lowering, node, fixnum_value(by->value));
    return;
  }
  Register dividend = input_register(lowering, node, 0);
  Register divisor = input_register(lowering, node, 1);
  Operand result = reg(result_register(lowering, node));
  ASM(as, MOV, reg(R11), reg(RDX)); // `idiv` takes RDX.
  ASM(as, MOV, reg(RAX), reg(dividend));
  ASM(as, CQO, {0});
  ASM(as, IDIV, reg(divisor == RDX ? R11 : divisor));
  if (node->operation != IR_QUOTIENT)
    ASM(as, MOV, reg(RAX), reg(RDX));
  ASM(as, MOV, reg(RDX), reg(R11));
  if (node->operation == IR_QUOTIENT) {
    ASM(as, IMUL, result, reg(RAX), immediate((int64_t)make_fixnum(1)));
    leave_on_overflow(lowering, node);
    return;
  }
  ASM(as, MOV, result, reg(RAX));
  if (node->operation == IR_MODULO) {
    CodeLabel *done = new_label(as);
    ASM(as, TEST, result, result);
    ASM(as, JZ, to_label(done));
    ASM(as, XOR, reg(RAX), reg(divisor));
    ASM(as, JNS, to_label(done));
    ASM(as, ADD, result, reg(divisor));
    bind_label(as, done);
  }
}

void lower_extremum(Lowering *lowering, Node *node) {
  Operand left = input_operand(lowering, node, 0);
  Operand right = reg(input_register(lowering, node, 1));
  Operand result = reg(result_register(lowering, node));
  ASM(&lowering->as, MOV, result, left);
  ASM(&lowering->as, CMP, result, right);
  assemble(&lowering->as, mnemonics[node->operation], (Operand[3]){result, right});
}

void lower_shift(Lowering *lowering, Node *node) {
  Operand result = result_from_input(lowering, node, input_operand(lowering, node, 0));
  ASM(&lowering->as, SAR, result, immediate(node->number));
  ASM(&lowering->as, AND, result, immediate(~TAG_MASK));
}

void lower_char_conversion(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand result = result_from_input(lowering, node, input_operand(lowering, node, 0));
  _Static_assert(CHAR_BYTE >> (IMMEDIATE_SHIFT - TAG_BITS) == 0, "shifting must clear the tag");
  if (node->operation == IR_CHAR_TO_FIXNUM) {
    ASM(as, SHR, result, immediate(IMMEDIATE_SHIFT - TAG_BITS));
  } else {
    ASM(as, SHL, result, immediate(IMMEDIATE_SHIFT - TAG_BITS));
    ASM(as, OR, result, immediate(CHAR_BYTE));
  }
}

// Floats. See flonum_encode() for the immediate form.

static void convert_fixnum(Assembler *as, Operand result, Register value) {
  ASM(as, MOV, reg(RAX), reg(value));
  ASM(as, SAR, reg(RAX), immediate(TAG_BITS));
  ASM(as, XORPS, result, result); // Or the conversion would wait for the register's last value.
  ASM(as, CVTSI2SD, result, reg(RAX));
}

// The rare forms of number, which `to_float` jumps to.
static CodeLabel *convert_other_forms(Lowering *lowering, const Node *node, Operand result,
                                      Register value, const CodeLabel *done) {
  Assembler *as = &lowering->as;
  CodeLabel *exit = node->state ? exit_label(lowering, node) : NULL;
  CodeLabel *start = begin_cold(as);
  if (node->number & IS_FIXNUM) {
    CodeLabel *not_fixnum = new_label(as);
    test_tag(as, value, TAG_FIXNUM);
    ASM(as, JNZ, to_label(not_fixnum));
    convert_fixnum(as, result, value);
    ASM(as, JMP, to_label(done));
    bind_label(as, not_fixnum);
  }
  if (exit)
    jump_unless_object(as, value, TYPE_FLONUM, exit);
  ASM(as, MOVQ, result, memory(value, (int)offsetof(Flonum, number) - TAG_OBJECT));
  ASM(as, JMP, to_label(done));
  end_cold(as);
  return start;
}

void lower_to_float(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Register value = input_register(lowering, node, 0);
  Operand result = reg(result_register(lowering, node));
  if (node->number == IS_FIXNUM) {
    if (node->state) {
      test_tag(as, value, TAG_FIXNUM);
      ASM(as, JNZ, to_label(exit_label(lowering, node)));
    }
    convert_fixnum(as, result, value);
    return;
  }
  CodeLabel *done = new_label(as);
  test_tag(as, value, TAG_FLONUM);
  ASM(as, JNZ, to_label(convert_other_forms(lowering, node, result, value, done)));
  ASM(as, MOV, reg(RAX), reg(value));
  ASM(as, ROR, reg(RAX), immediate(FLONUM_ROTATION));
  ASM(as, MOV, reg(R11), immediate((int64_t)FLONUM_BIAS));
  ASM(as, SUB, reg(RAX), reg(R11));
  ASM(as, MOVQ, result, reg(RAX));
  bind_label(as, done);
}

void lower_box_float(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand number = reg(input_register(lowering, node, 0));
  Operand result = reg(result_register(lowering, node));
  CodeLabel *done = new_label(as);
  CodeLabel *allocate = begin_cold(as);
  ASM(as, MOV, memory(HEAP_TOP, 0), immediate(make_header(TYPE_FLONUM, FIELD_COUNT(Flonum))));
  ASM(as, MOVQ, memory(HEAP_TOP, offsetof(Flonum, number)), number);
  ASM(as, LEA, result, memory(HEAP_TOP, TAG_OBJECT));
  ASM(as, ADD, reg(HEAP_TOP), immediate(sizeof(Flonum)));
  ASM(as, CMP, reg(HEAP_TOP), VM_FIELD(heap_check));
  ASM(as, JBE, to_label(done));
  ASM(as, MOV, VM_FIELD(object_bytes), immediate(sizeof(Flonum)));
  ASM(as, MOV, VM_FIELD(object_end), reg(HEAP_TOP));
  call_helper(lowering, lowering->stubs->notice_heap);
  ASM(as, JMP, to_label(done));
  end_cold(as);

  ASM(as, MOVQ, result, number);
  ASM(as, MOV, reg(R11), immediate((int64_t)FLONUM_BIAS));
  ASM(as, ADD, result, reg(R11));
  ASM(as, ROL, result, immediate(FLONUM_ROTATION));
  test_tag(as, result.base, TAG_FLONUM);
  ASM(as, JNZ, to_label(allocate));
  bind_label(as, done);
}

void lower_float_operation(Lowering *lowering, Node *node) {
  Operand left = reg(input_register(lowering, node, 0));
  Operand right = reg(input_register(lowering, node, 1));
  Operand result = result_from_input(lowering, node, left);
  assemble(&lowering->as, mnemonics[node->operation], (Operand[3]){result, right});
}

// MINSD and MAXSD give their second operand for a tie. Done in both orders, their results differ
// only in the sign of a zero, which is then settled by combining their bits.
void lower_float_extremum(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand left = reg(input_register(lowering, node, 0));
  Operand right = reg(input_register(lowering, node, 1));
  Operand result = reg(result_register(lowering, node));
  ASM(as, MOVAPS, reg(XMM15), right);
  assemble(as, mnemonics[node->operation], (Operand[3]){reg(XMM15), left});
  ASM(as, MOVAPS, result, left);
  assemble(as, mnemonics[node->operation], (Operand[3]){result, right});
  if (node->operation == IR_FLOAT_MINIMUM)
    ASM(as, ORPS, result, reg(XMM15));
  else
    ASM(as, ANDPS, result, reg(XMM15));
}

void lower_float_function(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand number = reg(input_register(lowering, node, 0));
  Operand result = reg(result_register(lowering, node));
  ASM(as, MOVAPS, result, number);
  if (node->operation == IR_FLOAT_SQRT) {
    ASM(as, SQRTSD, result, result);
  } else if (node->operation == IR_FLOAT_ROUND) {
    ASM(as, ROUNDSD, result, result, immediate(node->number));
  } else { // Shifts the sign out.
    ASM(as, PSLLQ, result, immediate(1));
    ASM(as, PSRLQ, result, immediate(1));
  }
}

bool target_can_round(void) {
  return __builtin_cpu_supports("sse4.1");
}

void lower_float_to_fixnum(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand number = reg(input_register(lowering, node, 0));
  Operand result = reg(result_register(lowering, node));
  const CodeLabel *exit = exit_label(lowering, node);
  ASM(as, CVTTSD2SI, reg(RAX), number); // A NaN or too large a number gives the least integer.
  ASM(as, XORPS, reg(XMM15), reg(XMM15));
  ASM(as, CVTSI2SD, reg(XMM15), reg(RAX));
  ASM(as, UCOMISD, reg(XMM15), number);
  ASM(as, JNZ, to_label(exit));
  ASM(as, IMUL, result, reg(RAX), immediate((int64_t)make_fixnum(1)));
  ASM(as, JO, to_label(exit));
}
