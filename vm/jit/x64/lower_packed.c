// Lowering the loads and stores of numbers in bytevectors.
#include "vm/array/root.h"
#include "vm/jit/x64/lower.h"

static Operand sized(Operand operand, const Node *node) {
  operand.size = (uint8_t)element_types[node->number].size;
  return operand;
}

// Where the number is. Its address is left in R11.
static Operand packed_operand(Lowering *lowering, const Node *node, Register object,
                              Operand start) {
  Assembler *as = &lowering->as;
  ASM(as, MOV, reg(R11), start);
  ASM(as, SHR, reg(R11), immediate(TAG_BITS));
  ASM(as, ADD, reg(R11), memory(object, (int)offsetof(Bytevector, bytes) - TAG_OBJECT));
  return sized(memory(R11, 0), node);
}

// An integer of 64 bits leaves unless it is a fixnum.
void lower_load_integer(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Register object = input_register(lowering, node, 0);
  Operand start = input_operand(lowering, node, 1);
  Operand result = reg(result_register(lowering, node));
  Operand source = packed_operand(lowering, node, object, start);
  bool is_signed = element_types[node->number].encoding == ENCODING_SIGNED;
  if (source.size == sizeof(uint64_t)) {
    const CodeLabel *exit = exit_label(lowering, node);
    ASM(as, IMUL, result, source, immediate((int64_t)make_fixnum(1)));
    ASM(as, JO, to_label(exit));
    if (!is_signed) {
      ASM(as, TEST, result, result);
      ASM(as, JS, to_label(exit));
    }
    return;
  }
  if (source.size < sizeof(uint32_t))
    assemble(as, is_signed ? ZYDIS_MNEMONIC_MOVSX : ZYDIS_MNEMONIC_MOVZX,
             (Operand[3]){result, source});
  else if (is_signed)
    ASM(as, MOVSXD, result, source);
  else
    ASM(as, MOV, low_half(result), source);
  ASM(as, SHL, result, immediate(TAG_BITS));
}

void lower_load_float(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Register object = input_register(lowering, node, 0);
  Operand start = input_operand(lowering, node, 1);
  Operand result = reg(result_register(lowering, node));
  Operand source = packed_operand(lowering, node, object, start);
  if (node->number == ELEMENT_F64) {
    ASM(as, MOVQ, result, source);
  } else {
    ASM(as, MOVD, result, source);
    ASM(as, CVTSS2SD, result, result);
  }
}

void lower_store_integer(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Register object = input_register(lowering, node, 0);
  Operand start = input_operand(lowering, node, 1);
  Operand integer = input_operand(lowering, node, 2);
  Operand target = packed_operand(lowering, node, object, start);
  ASM(as, MOV, reg(RAX), integer);
  ASM(as, SAR, reg(RAX), immediate(TAG_BITS));
  ASM(as, MOV, target, sized(reg(RAX), node));
}

void lower_store_float(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Register object = input_register(lowering, node, 0);
  Operand start = input_operand(lowering, node, 1);
  Operand number = reg(input_register(lowering, node, 2));
  Operand target = packed_operand(lowering, node, object, start);
  if (node->number == ELEMENT_F64) {
    ASM(as, MOVQ, target, number);
  } else {
    ASM(as, CVTSD2SS, reg(XMM15), number);
    ASM(as, MOVD, target, reg(XMM15));
  }
}
