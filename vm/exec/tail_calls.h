// Keeping tail callers, while a sample listener wants them.
//
// A tail call then leaves a note on the stack, in place of the frame that it gives up. A note says
// only where the call was made, so it keeps no data alive, and it moves with continuations as
// frames do. A procedure's calls to itself, and inlined calls, need none.
//
// Loops of tail calls still take constant space. The first few notes on top of one frame are exact.
// When there are too many, the procedures that have come round again get a common label, their
// cycle. From then on, a tail call from that cycle overwrites a note of the same cycle.
#pragma once

#include "vm/exec/frame.h"

enum {
  EXACT_NOTES = 8,
  MOST_NOTES = 24, // On top of one frame.
};

// A tail call in native code.
typedef struct NativeTailCall {
  Code *procedure;      // The one that makes it, which may be inlined.
  const Origin *origin; // Its `tail_caller`s are the inlined calls that led there.
  struct Unit *unit;
  uint32_t unit_number;
  uint32_t jump;        // The offset of its jump in the unit,
  uint32_t noting;      // and of the code that the jump is patched to lead to.
  uint8_t unpatched[5]; // The bytes that the patch covers.
} NativeTailCall;

typedef struct NoteFrame {
  Value return_address; // Of SITE_NOTE.
  uint32_t cycle;       // The caller's Code.cycle; or 0, in a note that is to stay exact.
  uint32_t depth : 8;   // How many notes lie between it and the frame beneath.
  uint32_t pc : 24;     // Of an interpreted call.
  uintptr_t caller;     // A NativeTailCall; or an interpreted clause, plus 1.
} NoteFrame;

// Null for an interpreted call.
static inline const NativeTailCall *native_call_of(const NoteFrame *note) {
  return note->caller & 1 ? NULL : (const NativeTailCall *)note->caller;
}

static inline Code *clause_of(const NoteFrame *note) {
  return note->caller & 1 ? (Code *)(note->caller - 1) : native_call_of(note)->origin->clause;
}

// Whether users would want to see it as a tail caller. Top-level forms, which go from one to the
// next by tail calls, and Sonde's internal procedures are left out.
bool is_worth_noting(const Code *clause);

// Whether meeting it twice in a chain of tail calls shows a loop. Unrelated procedures pass through
// the same built-ins, such as call/cc.
static inline bool can_close_loop(const Code *clause) {
  return clause->origin != ORIGIN_BUILTIN;
}

// For the interpreter, which has just given up the frame that made a tail call at `pc`.
void note_tail_call(Vm *vm, Code *clause, uint32_t pc);

// Makes the newest frame active, with fewer than MOST_NOTES notes on top of it. It neither collects
// nor raises.
void make_room_for_note(Vm *vm);
