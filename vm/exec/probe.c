// Setting and counting probes, and marking frames.
#include "vm/exec/probe.h"

#include "vm/exec/code_registry.h"
#include "vm/exec/native.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/stack.h"
#include "vm/object/heap.h"

void probe_set(Vm *vm, Code *code, unsigned points) {
  code = code->first_clause;
  if (code->probes == points)
    return;
  ASSERT(vm->probes || !(points & ~PROBE_COUNT));
  ASSERT(!(points & PROBE_REACH) && !(code->builtin && points & PROBE_COUNT));
  code->probes = points;
  code_patch(vm, code);
  if (primitive_is_assumed(code))
    code_patch_all(vm);
  jit_probes_changed(vm, code);
}

// `index` is `pc`, or that of an edge out of it.
static void set_inside(Vm *vm, Code *clause, uint32_t pc, uint32_t index, unsigned points) {
  if (clause->info[index].probes == points)
    return;
  if (!clause->hits)
    clause->hits = must_allocate(clause->length * sizeof *clause->hits);
  clause->info[index].probes = (uint8_t)points;
  patch_instruction(vm, clause, pc);
  jit_probes_changed(vm, clause->first_clause);
}

void probe_set_at(Vm *vm, Code *clause, uint32_t pc, unsigned points) {
  ASSERT(pc < clause->length && (clause->bytecode[pc] != OP_LOOP || points == 0));
  set_inside(vm, clause, pc, pc, points);
}

void probe_set_edge(Vm *vm, Code *clause, uint32_t pc, bool taken, unsigned points) {
  ASSERT(is_conditional_jump(clause->bytecode[pc]) && !(points & ~(PROBE_COUNT | PROBE_REACH)));
  set_inside(vm, clause, pc, edge_index(pc, taken), points);
}

// Native code that was made with PROBE_REACH keeps it, which costs less than compiling again.
void probe_count_hit(Vm *vm, Code *clause, uint32_t pc, uint32_t index) {
  InstructionInfo *info = &clause->info[index];
  if (!(info->probes & (PROBE_COUNT | PROBE_REACH)))
    return;
  clause->hits[index] += vm->count_step;
  if (info->probes & PROBE_REACH && vm->count_step) {
    info->probes &= ~PROBE_REACH;
    patch_instruction(vm, clause, pc);
  }
}

bool probe_frame_is_marked(Vm *vm) {
  if (LIKELY(site_of(vm, *vm->sp)->kind == SITE_NATIVE))
    return false;
  StackCursor cursor;
  bool found = cursor_at_newest(vm, &cursor);
  while (found && cursor.site->kind == SITE_NOTE)
    found = cursor_advance(vm, &cursor);
  return found && cursor.site->kind == SITE_MARK;
}

Value make_mark(Vm *vm, Value parent, Value data) {
  Mark *mark = allocate_object(vm, TYPE_MARK, FIELD_COUNT(Mark));
  mark->parent = parent;
  mark->depth = make_fixnum(is_mark(parent) ? fixnum_value(as_mark(parent)->depth) + 1 : 1);
  mark->data = data;
  return tag_object(mark);
}

void probe_mark_frame(Vm *vm) {
  ASSERT(vm->probes && !probe_frame_is_marked(vm));
  vm->dynamic.marks = make_mark(vm, vm->dynamic.marks, VALUE_FALSE);
  stack_push_mark(vm);
}
