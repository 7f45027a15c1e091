// Patching: what a procedure runs is always its original bytecode, its probes and the present
// values of the globals that it calls, put together here. Only opcodes change, so a frame can be
// anywhere in the code when they do.
#include "vm/exec/builtin.h"
#include "vm/exec/code_registry.h"
#include "vm/exec/native.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/probe.h"

typedef struct Primitive {
  Intrinsic intrinsic;
  Opcode opcode;
  Word argument_count;
} Primitive;

static const Primitive primitives[] = {
#define X(opcode, intrinsic, count, ...) {INTRINSIC_##intrinsic, OP_##opcode, count},
    PRIMITIVES(X)
#undef X
};

// Or 0.
static Word primitive_for(const Builtin *builtin) {
  for (size_t i = 0; i < COUNT_OF(primitives); i++) {
    if (builtin->intrinsic == primitives[i].intrinsic)
      return primitives[i].opcode;
  }
  return 0;
}

bool primitive_is_assumed(const Code *code) {
  return code->primitive && code->primitive != OP_FIELD_REF && code->primitive != OP_FIELD_SET &&
         code->primitive != OP_IS_RECORD;
}

Word unprobed_opcode(const Code *clause, uint32_t pc) {
  const Word *instruction = &clause->bytecode[pc];
  if (!is_call_to_global(instruction[0]))
    return instruction[0];
  Global *cell = global_operand(clause, instruction[CALL_TARGET]);
  if (!global_is_steady(cell) || !is_procedure(cell->value))
    return instruction[0];
  const Code *callee = procedure_code(cell->value);
  if (!callee->primitive ||
      primitives[callee->primitive - primitives[0].opcode].argument_count !=
          instruction[CALL_COUNT] ||
      (callee->entry == ENTRY_PROBED && primitive_is_assumed(callee) &&
       !is_internal_call(instruction[0])))
    return instruction[0];
  return callee->primitive;
}

static bool code_exists(const Vm *vm, uint64_t serial) {
  return code_with_serial(vm, serial) != NULL;
}

// The clause has a primitive in place of the call at `pc`.
static void note_primitive(Vm *vm, const Code *clause, uint32_t pc) {
  Global *cell = global_operand(clause, clause->bytecode[pc + CALL_TARGET]);
  if (primitive_is_assumed(procedure_code(cell->value)))
    dependents_add(vm, &cell->patched_codes, clause->first_clause->serial, code_exists);
}

void patch_instruction(Vm *vm, Code *clause, uint32_t pc) {
  unsigned points = clause->first_clause->probes;
  bool probed = clause->info[pc].probes || points & PROBE_INSTRUCTION ||
                (points & PROBE_LOOP && clause->bytecode[pc] == OP_LOOP);
  if (is_conditional_jump(clause->bytecode[pc]))
    probed |=
        clause->info[edge_index(pc, false)].probes || clause->info[edge_index(pc, true)].probes;
  clause->patched[pc] = probed ? OP_PROBE : unprobed_opcode(clause, pc);
  if (!probed && clause->patched[pc] != clause->bytecode[pc])
    note_primitive(vm, clause, pc);
}

void code_patch(Vm *vm, Code *code) {
  if (code->builtin)
    code->primitive = primitive_for(code->builtin);
  else
    code->unprobed_entry = code->probes & PROBE_COUNT ? ENTRY_COUNTED : ENTRY_BYTECODE;
  code->entry = code->probes & PROBE_CALL ? ENTRY_PROBED : code->unprobed_entry;
  bool is_plain = code->entry == ENTRY_BYTECODE && !code->has_rest;
  code->plain_count = is_plain ? code->required : UINT32_MAX;
  for (Code *clause = code; clause; clause = clause->next_clause) {
    jit_update_entry(vm, clause);
    for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc))
      patch_instruction(vm, clause, pc);
  }
}

static void patch_visited(Vm *vm, Code *code, UNUSED void *context) {
  code_patch(vm, code);
}

void code_patch_all(Vm *vm) {
  code_for_each(vm, patch_visited, NULL);
}
