#include "vm/exec/analysis/liveness.h"

#include "vm/base/map.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/probe.h"
#include "vm/exec/stack.h"

static bool falls_through(Word opcode) {
  return opcode != OP_JUMP && opcode != OP_RETURN;
}

// Sets `result` to what is live before the instruction at `pc`.
static void step_back(const Code *clause, const Bits *live, uint32_t pc, Bits result) {
  const Word *instruction = &clause->bytecode[pc];
  const char *kinds = opcode_table[instruction[0]].operands;
  const Word *operands = instruction + 1;
  memset(result.words, 0, result.count * sizeof(uint64_t));
  if (falls_through(instruction[0]))
    bits_unite(result, live[next_instruction(clause, pc)]);
  for (size_t i = 0; kinds[i]; i++) {
    if (kinds[i] == 'd')
      bits_remove(result, operands[i]);
    else if (kinds[i] == 't')
      bits_unite(result, live[operands[i]]);
    else if (kinds[i] == 'r')
      bits_add(result, operands[i]);
    else if (kinds[i] == 'f')
      bits_add(result, 0);
    for (Word j = 1; kinds[i] == '*' && j <= operands[i]; j++)
      bits_add(result, operands[i + j]);
  }
  // Whoever stops here may look at any variable.
  for (uint32_t i = 0;
       clause->info[pc].probes & PROBE_INSTRUCTION && i < clause->info[pc].registers; i++)
    bits_add(result, i);
}

Bits *find_live_registers(Vm *vm, const Code *clause) {
  Bits *live = SCRATCH(vm, Bits, clause->length);
  ARRAY(uint32_t) starts = {0};
  for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
    live[pc] = bits_create(vm, clause->register_count);
    SCRATCH_PUSH(vm, starts, pc);
  }
  Bits before = bits_create(vm, clause->register_count);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = starts.count; i-- > 0;) {
      uint32_t pc = starts.items[i];
      step_back(clause, live, pc, before);
      changed |= bits_unite(live[pc], before) && clause->bytecode[pc] == OP_LOOP;
    }
  }
  return live;
}

// Dead variables of interpreted frames.

static bool may_lead_to_more(Value value) {
  return is_pair(value) || is_procedure(value) ||
         (tag_of(value) == TAG_OBJECT && object_layouts[header_type(object_header(value))].traced);
}

static void clear_dead_registers(InterpretedFrame *frame, const Bits *live) {
  const Code *clause = frame->clause;
  uint32_t pc = interpreted_pc(frame);
  Bits needed = live[is_call(clause->bytecode[pc]) ? next_instruction(clause, pc) : pc];
  for (uint32_t i = 0; i < clause->info[pc].registers; i++) {
    if (!bits_have(needed, i) && may_lead_to_more(frame->registers[i]))
      frame->registers[i] = VALUE_OPTIMIZED_OUT;
  }
}

// The frames outside the innermost call from C may be stopped in the debugger, and keep theirs. So
// do those whose procedures are being stepped through.
static void clear_dead_in_frames(void *context) {
  Vm *vm = context;
  Map liveness = scratch_map(vm);
  StackCursor cursor;
  for (bool found = cursor_at_newest(vm, &cursor); found && cursor.site->kind != SITE_ENTRY;
       found = cursor_advance(vm, &cursor)) {
    InterpretedFrame *frame = (InterpretedFrame *)cursor.slot;
    if (cursor.site->kind != SITE_INTERPRETED || is_too_large_to_compile(frame->clause) ||
        frame->clause->first_clause->probes & (PROBE_INSTRUCTION | PROBE_LOOP))
      continue;
    if (!map_get(&liveness, (uintptr_t)frame->clause))
      map_set(&liveness, (uintptr_t)frame->clause, find_live_registers(vm, frame->clause));
    clear_dead_registers(frame, map_get(&liveness, (uintptr_t)frame->clause));
  }
}

void shed_dead_variables(Vm *vm) {
  if (vm->options.jit != JIT_OFF)
    heap_with_scratch(vm, clear_dead_in_frames, vm);
}
