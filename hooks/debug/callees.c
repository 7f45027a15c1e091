// Following a register back to the constant, the variable or the `lambda` that gave it its value.
#include "hooks/debug/callees.h"

#include "vm/api/values.h"

static Code *code_in_register(const Code *clause, uint32_t pc, Word index, uint64_t since);

static Code *code_of_value(Value value) {
  return is_procedure(value) ? procedure_code(value) : NULL;
}

static Code *code_in_global(const Global *cell, uint64_t since) {
  return cell->assigned || cell->redefined_at >= since ? NULL : code_of_value(cell->value);
}

static bool writes_register(const Word *instruction, Word index) {
  if (instruction[0] == OP_LOOP)
    return instruction[1] <= index && index < instruction[1] + instruction[2];
  return opcode_table[instruction[0]].operands[0] == 'd' && instruction[1] == index;
}

// The one instruction whose value a register has at `pc`. There is none for a parameter, nor for
// the value of a conditional, one of whose arms jumps over the other.
static const Word *only_writer(const Code *clause, uint32_t pc, Word index) {
  const Word *writer = NULL;
  uint32_t landing = 0; // The furthest that a jump so far goes, short of passing `pc`.
  for (uint32_t at = 0; at < pc; at = next_instruction(clause, at)) {
    const Word *instruction = &clause->bytecode[at];
    if (writes_register(instruction, index))
      writer = landing <= at ? instruction : NULL;
    Word target = instruction[0] == OP_JUMP             ? instruction[1]
                  : is_conditional_jump(instruction[0]) ? instruction[2]
                                                        : 0;
    if (landing < target && target <= pc)
      landing = target;
  }
  return writer;
}

// What the `closure` instruction at `pc` captures, unless a `set-free` then ties a knot there.
static Code *code_captured(const Code *clause, uint32_t pc, Word slot, uint64_t since) {
  const Word *closure = &clause->bytecode[pc];
  for (uint32_t at = next_instruction(clause, pc);
       at < clause->length && clause->info[at].registers > closure[CALL_RESULT];
       at = next_instruction(clause, at)) {
    const Word *knot = &clause->bytecode[at];
    if (knot[0] == OP_SET_FREE && knot[1] == closure[CALL_RESULT] && knot[2] == slot)
      return code_in_register(clause, at, knot[3], since);
  }
  return code_in_register(clause, pc, closure[CALL_ARGUMENTS + slot], since);
}

// A closure may be as old as its code, so a variable that it captured was read no earlier.
static Code *code_in_free_variable(const Code *code, Word slot) {
  for (const Code *clause = code->parent; clause; clause = clause->next_clause) {
    for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
      const Word *instruction = &clause->bytecode[pc];
      if (instruction[0] == OP_CLOSURE && clause->children.items[instruction[CALL_TARGET]] == code)
        return code_captured(clause, pc, slot, code->serial);
    }
  }
  return NULL;
}

static Code *code_in_register(const Code *clause, uint32_t pc, Word index, uint64_t since) {
  if (index == 0)
    return clause->first_clause;
  const Word *writer = only_writer(clause, pc, index);
  if (!writer)
    return NULL;
  switch (writer[0]) {
  case OP_CONSTANT:
    return code_of_value(clause->constants.items[writer[2]]);
  case OP_MOVE:
    return code_in_register(clause, (uint32_t)(writer - clause->bytecode), writer[2], since);
  case OP_FREE:
    return code_in_free_variable(clause->first_clause, writer[2]);
  case OP_GLOBAL:
    return code_in_global(global_operand(clause, writer[2]), since);
  case OP_CLOSURE:
    return clause->children.items[writer[CALL_TARGET]];
  default:
    return NULL;
  }
}

Code *known_callee(const Code *clause, uint32_t pc, uint64_t since) {
  const Word *call = &clause->bytecode[pc];
  ASSERT(is_call(call[0]));
  return is_call_to_global(call[0])
             ? code_in_global(global_operand(clause, call[CALL_TARGET]), since)
             : code_in_register(clause, pc, call[CALL_TARGET], since);
}

Code *known_first_argument(const Code *clause, uint32_t pc, uint64_t since) {
  const Word *call = &clause->bytecode[pc];
  ASSERT(is_call(call[0]));
  return call[CALL_COUNT] > 0 ? code_in_register(clause, pc, call[CALL_ARGUMENTS], since) : NULL;
}
