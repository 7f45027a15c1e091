// Assembling one clause's bytecode.
#include "vm/front/compile/emit.h"

#include "vm/exec/error.h"
#include "vm/object/heap.h"

enum {
  MAX_REGISTERS = UINT16_MAX,
  SHARED_CONSTANT_WINDOW = 32, // How far back a constant is looked for before it is added again.
};

void emit_words(Emitter *emitter, const Word *words, size_t count) {
  if (emitter->unreachable)
    return;
  InstructionInfo info = {.position = emitter->position, .registers = (uint16_t)emitter->top};
  for (size_t i = 0; i < count; i++) {
    SCRATCH_PUSH(emitter->vm, emitter->words, words[i]);
    SCRATCH_PUSH(emitter->vm, emitter->info, info);
  }
}

void emit_variadic(Emitter *emitter, Variadic instruction) {
  uint32_t pc = here(emitter);
  EMIT(emitter, instruction.opcode, instruction.base, instruction.target, (Word)instruction.count);
  if (!emitter->unreachable)
    emitter->info.items[pc].takes_all_values = instruction.takes_all_values;
  emit_words(emitter, instruction.operands, instruction.count);
  release_registers(emitter, instruction.base);
}

void emit_move(Emitter *emitter, Word target, Word source) {
  if (target != source)
    EMIT(emitter, OP_MOVE, target, source);
}

static void emit_target(Emitter *emitter, Label *label) {
  if (!label->bound && !emitter->unreachable)
    SCRATCH_PUSH(emitter->vm, label->uses, here(emitter));
  EMIT(emitter, label->pc);
}

void emit_jump(Emitter *emitter, Label *label) {
  EMIT(emitter, OP_JUMP);
  emit_target(emitter, label);
  emitter->unreachable = true;
}

void emit_branch(Emitter *emitter, Opcode opcode, Word test, Label *label) {
  EMIT(emitter, opcode, test);
  emit_target(emitter, label);
}

void emit_label(Emitter *emitter, Label *label) {
  label->bound = true;
  label->pc = emitter->last_label = here(emitter);
  for (size_t i = 0; i < label->uses.count; i++) {
    emitter->words.items[label->uses.items[i]] = label->pc;
    emitter->unreachable = false;
  }
}

Word add_constant(Emitter *emitter, Value value) {
  Code *clause = emitter->clause;
  size_t count = clause->constants.count;
  for (size_t back = 1; back <= count && back <= SHARED_CONSTANT_WINDOW; back++) {
    if (clause->constants.items[count - back] == value)
      return (Word)(count - back);
  }
  ARRAY_PUSH(clause->constants, value);
  return (Word)count;
}

Word add_global(Emitter *emitter, Global *cell) {
  code_keep(emitter->clause, cell->owner);
  return add_constant(emitter, (uintptr_t)cell);
}

Word take_register(Emitter *emitter) {
  if (emitter->top + 1 >= MAX_REGISTERS)
    raise_error_at(emitter->vm, emitter->position, ERROR_SYNTAX, VALUE_NULL,
                   "a procedure can hold at most %d variables and operands at once", MAX_REGISTERS);
  emitter->top++;
  // The register above the top may be written without being taken.
  if (emitter->clause->register_count <= emitter->top)
    emitter->clause->register_count = emitter->top + 1;
  return emitter->top - 1;
}

void name_register(Emitter *emitter, Word index, Value name, bool boxed) {
  if (name == VALUE_FALSE)
    return;
  SCRATCH_PUSH(emitter->vm, emitter->open_names, emitter->clause->locals.count);
  ARRAY_PUSH(emitter->clause->locals,
             (LocalName){name, here(emitter), here(emitter), (uint16_t)index, boxed, false});
}

void release_registers(Emitter *emitter, uint32_t top) {
  emitter->top = top;
  while (emitter->open_names.count > 0) {
    size_t newest = emitter->open_names.items[emitter->open_names.count - 1];
    LocalName *local = &emitter->clause->locals.items[newest];
    if (local->index < top)
      return;
    local->end = here(emitter);
    emitter->open_names.count--;
  }
}

void emit_finish(Emitter *emitter) {
  release_registers(emitter, 0);
  Code *clause = emitter->clause;
  clause->length = here(emitter);
  clause->bytecode = must_copy(emitter->words.items, clause->length * sizeof(Word));
  clause->info = must_copy(emitter->info.items, clause->length * sizeof(InstructionInfo));
}
