// Pushing notes, and folding them when there are too many. Native code repeats the common cases.
#include "vm/exec/tail_calls.h"

#include "vm/exec/naming.h"
#include "vm/exec/stack.h"

enum {
  KEPT_NOTES = (EXACT_NOTES + MOST_NOTES) / 2 // At most this many are left by folding.
};

bool is_worth_noting(const Code *clause) {
  const Code *outermost = clause;
  while (outermost->parent && outermost->parent->origin == ORIGIN_BUILTIN)
    outermost = outermost->parent;
  return clause->origin != ORIGIN_TOPLEVEL && !code_is_internal(outermost);
}

// The newest frame, brought back to the active part, if it is a note; or null.
static NoteFrame *newest_note(Vm *vm) {
  while (site_of(vm, *vm->sp)->kind == SITE_UNDERFLOW)
    stack_refill(vm);
  return site_of(vm, *vm->sp)->kind == SITE_NOTE ? (NoteFrame *)vm->sp : NULL;
}

static uint32_t *cycle_of(const NoteFrame *note) {
  return &clause_of(note)->first_clause->cycle;
}

static void push_note(Vm *vm, NoteFrame note, uint32_t depth) {
  NoteFrame *frame = (NoteFrame *)vm->sp - 1;
  *frame = note;
  frame->depth = depth;
  frame->cycle = depth < EXACT_NOTES ? 0 : *cycle_of(&note);
  stack_publish(vm, frame);
}

// `notes` are newest first. All between two notes of one cycle are in that cycle too. They take the
// lowest label among them, so labels only fall, and repeated folding comes to an end.
static void find_cycles(const NoteFrame *notes, size_t count) {
  for (size_t first = 0; first < count; first++) {
    if (!can_close_loop(clause_of(&notes[first])))
      continue;
    size_t last = count - 1;
    while (*cycle_of(&notes[last]) != *cycle_of(&notes[first]))
      last--;
    uint32_t lowest = UINT32_MAX;
    for (size_t i = first; i <= last; i++)
      lowest = *cycle_of(&notes[i]) < lowest ? *cycle_of(&notes[i]) : lowest;
    for (size_t i = first; i <= last; i++)
      *cycle_of(&notes[i]) = lowest;
  }
}

void make_room_for_note(Vm *vm) {
  const NoteFrame *newest = newest_note(vm);
  if (!newest || newest->depth + 1 < MOST_NOTES)
    return;
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  NoteFrame notes[MOST_NOTES];
  size_t count = 0;
  for (; count < MOST_NOTES && (newest = newest_note(vm)); count++) {
    notes[count] = *newest;
    stack_publish(vm, (NoteFrame *)vm->sp + 1);
  }
  find_cycles(notes, count);
  // Past the exact ones, only the newest note of each cycle stays. A chain that is long without any
  // cycle loses its middle.
  uint32_t depth = 0;
  for (size_t i = count; i-- > 0;) {
    bool is_newest_of_cycle = i == 0 || *cycle_of(&notes[i]) != *cycle_of(&notes[i - 1]);
    if (depth < EXACT_NOTES || (is_newest_of_cycle && depth + i < KEPT_NOTES))
      push_note(vm, notes[i], depth++);
  }
  stack_end_change(vm, before);
}

void note_tail_call(Vm *vm, Code *clause, uint32_t pc) {
  if (procedure_code(vm->procedure) == clause->first_clause || !is_worth_noting(clause))
    return;
  make_room_for_note(vm);
  const NoteFrame *newest = newest_note(vm);
  uint32_t depth = newest ? newest->depth + 1 : 0;
  if (newest && newest->cycle == clause->first_clause->cycle) {
    depth--;
    stack_publish(vm, (NoteFrame *)vm->sp + 1);
  }
  NoteFrame note = {fixed_return_address(vm, SITE_NOTE), .pc = pc, .caller = (uintptr_t)clause + 1};
  push_note(vm, note, depth);
}
