// Lowering IR_GENERIC: a built-in's common case in place, and on a rare path the call.
#include "vm/base/unicode.h"
#include "vm/exec/builtin.h"
#include "vm/io/port.h"
#include "vm/jit/x64/lower.h"

typedef struct Generic {
  Operand left;
  Operand right;
  Operand result;
  CodeLabel *slow;
  CodeLabel *done;
} Generic;

static void try_identity(Assembler *as, const Generic *generic, Shortcut shortcut) {
  ASM(as, MOV, generic->result, immediate(VALUE_TRUE));
  ASM(as, CMP, generic->left, generic->right);
  ASM(as, JZ, to_label(generic->done));
  ASM(as, MOV, generic->result, immediate(VALUE_FALSE));
  ASM(as, MOV, reg(RAX), generic->left);
  ASM(as, XOR, reg(RAX), generic->right);
  test_tag(as, RAX, 0);
  ASM(as, JNZ, to_label(generic->done));
  if (shortcut == SHORTCUT_IS_EQV)
    jump_unless_eq_is_eqv(as, generic->left.base, generic->slow);
  else
    jump_unless_unique(as, generic->left.base, generic->slow);
}

// A walk can take any time, so vm->callee has a profile give that to the built-in.
static void try_walk(Assembler *as, const Generic *generic, Shortcut shortcut, const Code *code) {
  ASM(as, MOV, reg(RAX), immediate((intptr_t)code));
  ASM(as, MOV, VM_FIELD(callee), reg(RAX));
  walk_list(
      as, shortcut,
      &(ListWalk){generic->left.base, generic->right.base, generic->result.base, generic->slow});
  ASM(as, MOV, VM_FIELD(callee), immediate(0));
}

// A shift to the left is a multiplication, which tells of overflow.
static void shift_fixnum(Assembler *as, const Generic *generic) {
  const int64_t longest = 60;
  CodeLabel *leftwards = new_label(as);
  ASM(as, MOV, reg(R11), generic->right);
  ASM(as, SAR, reg(R11), immediate(TAG_BITS));
  ASM(as, LEA, reg(RAX), memory(R11, longest));
  ASM(as, CMP, reg(RAX), immediate(2 * longest));
  ASM(as, JNBE, to_label(generic->slow));
  ASM(as, TEST, reg(R11), reg(R11));
  ASM(as, JNLE, to_label(leftwards));
  ASM(as, NEG, reg(R11));
  ASM(as, MOV, reg(RAX), generic->left);
  ASM(as, XCHG, reg(R11), reg(RCX)); // The count must be there.
  ASM(as, SAR, reg(RAX), low_byte(reg(RCX)));
  ASM(as, MOV, reg(RCX), reg(R11));
  ASM(as, AND, reg(RAX), immediate(~TAG_MASK));
  ASM(as, MOV, generic->result, reg(RAX));
  ASM(as, JMP, to_label(generic->done));
  bind_label(as, leftwards);
  ASM(as, XOR, low_half(generic->result), low_half(generic->result));
  ASM(as, BTS, generic->result, reg(R11));
  ASM(as, IMUL, generic->result, generic->left);
  ASM(as, JO, to_label(generic->slow));
}

static void try_fixnums(Assembler *as, const Generic *generic, Shortcut shortcut) {
  static const ZydisMnemonic mnemonics[] = {
      [SHORTCUT_ADD] = ZYDIS_MNEMONIC_ADD,
      [SHORTCUT_SUBTRACT] = ZYDIS_MNEMONIC_SUB,
      [SHORTCUT_MULTIPLY] = ZYDIS_MNEMONIC_IMUL,
      [SHORTCUT_LESS] = ZYDIS_MNEMONIC_CMOVL,
      [SHORTCUT_LESS_OR_EQUAL] = ZYDIS_MNEMONIC_CMOVLE,
      [SHORTCUT_GREATER] = ZYDIS_MNEMONIC_CMOVNLE,
      [SHORTCUT_GREATER_OR_EQUAL] = ZYDIS_MNEMONIC_CMOVNL,
      [SHORTCUT_EQUAL] = ZYDIS_MNEMONIC_CMOVZ,
  };
  ASM(as, MOV, reg(RAX), generic->left);
  ASM(as, OR, reg(RAX), generic->right);
  test_tag(as, RAX, TAG_FIXNUM);
  ASM(as, JNZ, to_label(generic->slow));
  if (shortcut == SHORTCUT_SHIFT)
    return shift_fixnum(as, generic);
  if (shortcut >= SHORTCUT_LESS) {
    ASM(as, MOV, generic->result, immediate(VALUE_FALSE));
    ASM(as, MOV, reg(RAX), immediate(VALUE_TRUE));
    ASM(as, CMP, generic->left, generic->right);
    assemble(as, mnemonics[shortcut], (Operand[3]){generic->result, reg(RAX)});
    return;
  }
  ASM(as, MOV, generic->result, generic->left);
  if (shortcut == SHORTCUT_MULTIPLY)
    ASM(as, SAR, generic->result, immediate(TAG_BITS));
  assemble(as, mnemonics[shortcut], (Operand[3]){generic->result, generic->right});
  ASM(as, JO, to_label(generic->slow));
}

// Characters.

typedef struct AsciiTable {
  const Builtin *builtin;
  Value results[ASCII_LIMIT];
} AsciiTable;

static const Value *results_for_ascii(Vm *vm, const Builtin *builtin) {
  Jit *jit = vm->jit;
  for (size_t i = 0; i < jit->ascii_tables.count; i++) {
    if (jit->ascii_tables.items[i]->builtin == builtin)
      return jit->ascii_tables.items[i]->results;
  }
  AsciiTable *table = must_allocate(sizeof(AsciiTable));
  table->builtin = builtin;
  for (uint32_t code_point = 0; code_point < ASCII_LIMIT; code_point++)
    table->results[code_point] = builtin->function(vm, 1, (Value[]){make_char(code_point)});
  ARRAY_PUSH(jit->ascii_tables, table);
  return table->results;
}

static void require_ascii(Assembler *as, const Generic *generic) {
  ASM(as, MOV, generic->result, generic->left);
  ASM(as, AND, generic->result, immediate(~((ASCII_LIMIT - 1) << IMMEDIATE_SHIFT)));
  ASM(as, CMP, generic->result, immediate(CHAR_BYTE));
  ASM(as, JNZ, to_label(generic->slow));
}

static void try_table(Assembler *as, const Generic *generic, const Builtin *builtin) {
  require_ascii(as, generic);
  ASM(as, MOV, reg(RAX), generic->left);
  ASM(as, SHR, reg(RAX), immediate(IMMEDIATE_SHIFT));
  ASM(as, SHL, reg(RAX), immediate(TAG_BITS));
  ASM(as, MOV, reg(R11), immediate((intptr_t)results_for_ascii(as->vm, builtin)));
  ASM(as, MOV, generic->result, indexed(R11, RAX, 0));
}

// Ports. These use RAX, and keep the Port in R11.

#define PORT_FIELD(field) memory(R11, offsetof(Port, field))

static void load_open_port(Assembler *as, Register value, unsigned flags,
                           const CodeLabel *otherwise) {
  jump_unless_object(as, value, TYPE_RESOURCE, otherwise);
  ASM(as, MOV, reg(RAX), immediate((intptr_t)&port_class));
  ASM(as, CMP, reg(RAX), memory(value, (int)offsetof(Resource, class) - TAG_OBJECT));
  ASM(as, JNZ, to_label(otherwise));
  ASM(as, MOV, reg(R11), memory(value, (int)offsetof(Resource, data) - TAG_OBJECT));
  ASM(as, MOV, low_half(reg(RAX)), low_half(PORT_FIELD(flags)));
  ASM(as, XOR, low_half(reg(RAX)), immediate(flags | PORT_OPEN));
  ASM(as, TEST, low_half(reg(RAX)), immediate(PORT_FAST_PATH_FLAGS));
  ASM(as, JNZ, to_label(otherwise));
}

// As port_peek_char() and port_read_char() do for ASCII within a line.
static void try_input(Assembler *as, const Generic *generic, bool advances) {
  Operand result = generic->result;
  load_open_port(as, generic->left.base, PORT_INPUT, generic->slow);
  ASM(as, MOV, reg(RAX), PORT_FIELD(start));
  ASM(as, CMP, reg(RAX), PORT_FIELD(end));
  ASM(as, JNB, to_label(generic->slow));
  ASM(as, MOV, result, PORT_FIELD(buffer));
  ASM(as, MOVSX, result, low_byte(indexed(result.base, RAX, 0)));
  ASM(as, CMP, result, immediate('\r')); // Other bytes than ASCII's are negative.
  ASM(as, JLE, to_label(generic->slow));
  if (advances) {
    ASM(as, INC, reg(RAX));
    ASM(as, MOV, PORT_FIELD(start), reg(RAX));
    ASM(as, INC, PORT_FIELD(column));
  }
  ASM(as, SHL, result, immediate(IMMEDIATE_SHIFT));
  ASM(as, OR, result, immediate(CHAR_BYTE));
}

// As port_write_char() does for ASCII.
static void try_output(Assembler *as, const Generic *generic) {
  Operand result = generic->result;
  CodeLabel *has_turn = new_label(as);
  require_ascii(as, generic);
  load_open_port(as, generic->right.base, PORT_OUTPUT, generic->slow);
  ASM(as, CMP, low_half(PORT_FIELD(buffering)), immediate(BUFFER_BLOCKS));
  ASM(as, JNZ, to_label(generic->slow));
  ASM(as, MOV, reg(RAX), PORT_FIELD(partner));
  ASM(as, TEST, reg(RAX), reg(RAX));
  ASM(as, JZ, to_label(has_turn));
  ASM(as, CMP, memory(RAX, offsetof(Port, end)), immediate(0));
  ASM(as, JNZ, to_label(generic->slow));
  bind_label(as, has_turn);
  ASM(as, MOV, reg(RAX), PORT_FIELD(end));
  ASM(as, CMP, reg(RAX), PORT_FIELD(capacity));
  ASM(as, JNB, to_label(generic->slow));
  ASM(as, LEA, result, memory(RAX, 1));
  ASM(as, MOV, PORT_FIELD(end), result);
  ASM(as, ADD, reg(RAX), PORT_FIELD(buffer));
  ASM(as, MOV, result, generic->left);
  ASM(as, SHR, result, immediate(IMMEDIATE_SHIFT));
  ASM(as, MOV, low_byte(memory(RAX, 0)), low_byte(result));
  ASM(as, MOV, result, immediate(VALUE_UNSPECIFIED));
}

void lower_generic(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Generic generic = {.done = new_label(as)};
  generic.left = reg(input_register(lowering, node, 1));
  generic.right = reg(input_register(lowering, node, node->input_count - 1));
  generic.result = reg(result_register(lowering, node));

  generic.slow = begin_cold(as);
  Bits spilled = save_registers(&lowering->allocator, node);
  pass_operands(lowering, node, false);
  pass_count(as, node->input_count - 1);
  call_with_state(lowering, to_address(lowering->stubs->call_builtin), node, spilled);
  ASM(as, MOV, generic.result, reg(RAX));
  restore_registers(&lowering->allocator, node);
  ASM(as, JMP, to_label(generic.done));
  end_cold(as);

  if (node->shortcut >= SHORTCUT_MEMQ)
    try_walk(as, &generic, node->shortcut, procedure_code(node->inputs[0]->value));
  else if (node->shortcut == SHORTCUT_IS_EQV || node->shortcut == SHORTCUT_IS_EQUAL)
    try_identity(as, &generic, node->shortcut);
  else if (node->shortcut == SHORTCUT_TABLE)
    try_table(as, &generic, procedure_code(node->inputs[0]->value)->builtin);
  else if (node->shortcut == SHORTCUT_WRITE_CHAR)
    try_output(as, &generic);
  else if (node->shortcut >= SHORTCUT_PEEK_CHAR)
    try_input(as, &generic, node->shortcut == SHORTCUT_READ_CHAR);
  else
    try_fixnums(as, &generic, node->shortcut);
  bind_label(as, generic.done);
}
