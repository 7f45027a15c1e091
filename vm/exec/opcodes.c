// The shape of each instruction.
#include "vm/exec/opcodes.h"

const OpcodeInfo opcode_table[] = {
#define X(opcode, name, operands) {name, operands},
    OPCODES(X)
#undef X
};

uint32_t next_instruction(const Code *clause, uint32_t pc) {
  for (const char *kind = opcode_table[clause->bytecode[pc++]].operands; *kind; kind++)
    pc += *kind == '*' ? 1 + clause->bytecode[pc] : 1;
  return pc;
}
