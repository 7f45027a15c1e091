// Compacting the whole heap in place: marking what lives, and sliding it to the old space's start.
//
// Marking sets a bit for each word of each live object. An object's new address then follows from
// the count of bits before it, so one walk both updates pointers and moves objects. They keep their
// order, and the heap never holds two copies of its data.
#pragma once

#include "vm/object/spaces.h"
#include "vm/object/symbol.h"

// A loop keeps its own, so that it can stay in registers.
typedef struct Compactor {
  uintptr_t start;    // Of the old space. Objects beneath this are marked, but never move.
  uintptr_t settled;  // Once the moves are planned, no object beneath this moves either.
  MarkBlock *blocks;  // For the addresses from `start` on, the nursery's too.
  Value *pending;     // A stack of the objects that are marked but not scanned: its top,
  Value *pending_end; // and the end of its room.
  LargeSpace *large;
} Compactor;

static inline size_t word_index(const Compactor *compactor, uintptr_t address) {
  return (address - compactor->start) / sizeof(Value);
}

static inline bool is_word_live(const Compactor *compactor, uintptr_t address) {
  size_t word = word_index(compactor, address);
  return compactor->blocks[word / MARK_BLOCK_WORDS].live >> word % MARK_BLOCK_WORDS & 1;
}

_Noreturn void refuse_live_data(void);

// Sets the bits for an object's first word, and for a pair's second if that is in the same block.
// The others are set when it is scanned.
static ALWAYS_INLINE void mark_value(Compactor *compactor, Value value) {
  if (!is_pointer(value))
    return;
  if (value < compactor->start) {
    if (large_space_contains(compactor->large, value))
      large_mark(compactor->large, value);
    else
      mark_symbol(value);
    return;
  }
  if (is_word_live(compactor, value))
    return;
  size_t word = word_index(compactor, value);
  uint64_t bits = is_pair(value) ? 3 : 1;
  compactor->blocks[word / MARK_BLOCK_WORDS].live |= bits << word % MARK_BLOCK_WORDS;
  if (UNLIKELY(compactor->pending == compactor->pending_end))
    refuse_live_data();
  *compactor->pending++ = value;
}

// The compiler's own would be a call, where the build may not assume an instruction for it.
static inline unsigned count_bits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return (unsigned)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

// Where a marked object is going.
static ALWAYS_INLINE Value relocated(const Compactor *compactor, Value value) {
  if (!is_pointer(value) || value < compactor->settled)
    return value;
  size_t word = word_index(compactor, value);
  const MarkBlock *block = &compactor->blocks[word / MARK_BLOCK_WORDS];
  if (block->live == UINT64_MAX)
    return block->destination + value % (MARK_BLOCK_WORDS * sizeof(Value));
  uint64_t before = ((uint64_t)1 << word % MARK_BLOCK_WORDS) - 1;
  return block->destination + count_bits(block->live & before) * sizeof(Value) + tag_of(value);
}

// The steps, in order.

Compactor begin_marking(Vm *vm);

// Scans the objects that are pending, and those that this marks.
void scan_marked(Collection *collection);

// Makes relocated() work. Gives what is to be the old space's top.
uintptr_t plan_moves(Collection *collection);

// Updates the pointers in the marked objects, and moves those objects.
void slide_marked(Collection *collection);
