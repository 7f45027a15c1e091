// Assembling one clause's bytecode: instructions, labels, constants and registers.
//
// Registers are taken and given back like a stack. A register is taken only once it has been
// written, so at every instruction exactly the lowest `top` hold values.
#pragma once

#include "vm/exec/global.h"
#include "vm/exec/opcodes.h"

typedef struct Label {
  bool bound;
  uint32_t pc;
  ARRAY(uint32_t) uses; // Operands that wait for it.
} Label;

typedef struct Emitter {
  Vm *vm;
  Code *clause;
  ARRAY(Word) words;
  ARRAY(InstructionInfo) info;
  Position position; // For the next instruction.
  uint32_t top;
  ARRAY(size_t) open_names; // Indices in clause->locals of those in scope.
  uint32_t last_label;      // The pc of the latest.
  bool unreachable;         // Nothing is emitted until a label that has been jumped to.
} Emitter;

// The pc of the next instruction.
static inline uint32_t here(const Emitter *emitter) {
  return (uint32_t)emitter->words.count;
}

void emit_words(Emitter *emitter, const Word *words, size_t count);
#define EMIT(emitter, ...) \
  emit_words(emitter, (Word[]){__VA_ARGS__}, sizeof((Word[]){__VA_ARGS__}) / sizeof(Word))

// A call or a `closure`, which writes the first free register once `base` is the top again.
typedef struct Variadic {
  Opcode opcode;
  uint32_t base;
  Word target;
  const Word *operands;
  size_t count;
  bool takes_all_values; // For a call; see values.h.
} Variadic;

void emit_variadic(Emitter *emitter, Variadic instruction);
void emit_move(Emitter *emitter, Word target, Word source);
void emit_jump(Emitter *emitter, Label *label);
void emit_branch(Emitter *emitter, Opcode opcode, Word test, Label *label);
void emit_label(Emitter *emitter, Label *label);

Word add_constant(Emitter *emitter, Value value);
Word add_global(Emitter *emitter, Global *cell);

// Takes the register at the top, which has just been written.
Word take_register(Emitter *emitter);

// Names a register from here until it is given back.
void name_register(Emitter *emitter, Word index, Value name, bool boxed);
void release_registers(Emitter *emitter, uint32_t top);

// Moves the bytecode into the clause.
void emit_finish(Emitter *emitter);
