// The heap's spaces, shared by the allocator and the collector.
//
// In order of address: the fixed space, the remembered set, the mark blocks, the large objects, the
// spare space, the old space and the nursery. Each reserves enough addresses for its worst case and
// touches only what it needs. So the nursery can take any allocation without collecting.
#pragma once

#include "vm/object/fixed.h"
#include "vm/object/heap.h"
#include "vm/object/large.h"
#include "vm/object/references.h"

#include <setjmp.h>

enum {
  MEGABYTE = 1 << 20,
  NURSERY_BYTES = 8 * MEGABYTE,       // A collection is requested at this point;
  SMALL_NURSERY_BYTES = 2 * MEGABYTE, // or at this, while most objects survive.
  POISON = 0xDB,                      // What STRESS_COLLECT fills freed memory with.
};

typedef struct Space {
  uintptr_t start;
  uintptr_t top;
  uintptr_t end;
} Space;

enum {
  MARK_BLOCK_WORDS = 64
};

// What a major collection knows about that many words of the heap; see compactor.h.
typedef struct MarkBlock {
  uint64_t live;         // A bit for each.
  uintptr_t destination; // Of the first that is live.
} MarkBlock;

static inline size_t mark_block_bytes(size_t heap_bytes) {
  return heap_bytes / (MARK_BLOCK_WORDS * sizeof(Value)) * sizeof(MarkBlock);
}

// See shelter.h.
typedef struct Shelter {
  struct Shelter *outer;
  uintptr_t end;      // Of the objects that stay where they are.
  Value **remembered; // The first of the stores that were made since it began.
  size_t due_bytes;   // The size of newer objects and stores at which to collect them.
} Shelter;

// See heap_guard().
typedef struct Guarded {
  Value object; // Weak in a major collection.
  Value box;
  Value pair; // The one that will hold the object in the box's list.
  bool is_lost;
} Guarded;

typedef struct Heap {
  const Mutator *mutator;
  FixedSpace fixed;
  Space old;
  Space spare; // A collection's working space. It holds nothing between them.
  MarkBlock *mark_blocks;
  LargeSpace large;
  Value **remembered;
  Value **remembered_end;
  Shelter *shelter; // The innermost, or null.

  size_t nursery_bytes;   // One of the two sizes above.
  size_t major_threshold; // The value of old_bytes() at which to collect everything.
  size_t scratch_bytes;   // Of the nursery.
  size_t external_bytes;  // Noted since the last major collection.
  bool refusing;          // The nursery hit the limit; the error may use the reserve above it.
  bool needs_major;       // Only a major collection will do.
  bool forgot_stores;     // The remembered set has overflowed, and is incomplete.
  uint64_t sample_at;     // The count of allocated bytes at which to tell the sampler, or 0.
  unsigned pauses;
  jmp_buf *abandon; // Set inside heap_with_scratch().

  ARRAY(Value *) roots;
  ARRAY(Value) resources; // Weak, oldest first.
  size_t old_resources;
  ARRAY(Guarded) guarded; // Oldest first.
  size_t old_guarded;
  ARRAY(FollowedObject) followed; // Weak, oldest first.
  size_t old_followed;
  bool requests_visits;
  HeapStatistics statistics; // Up to the last collection.
} Heap;

static inline bool space_contains(const Space *space, uintptr_t address) {
  return address >= space->start && address < space->top;
}

static inline size_t space_used(const Space *space) {
  return space->top - space->start;
}

static inline size_t old_bytes(const Heap *heap) {
  return space_used(&heap->old) + heap->large.used;
}

// Besides live data up to the limit, the spaces have headroom for garbage: as much again, or where
// addresses are short, a quarter of that. These give the addresses that heap_create() needs, and
// the highest limit that fits some addresses.
size_t heap_reservation(size_t limit, bool is_tight);
size_t heap_limit_for_reservation(size_t bytes);

void heap_create(Vm *vm, const Mutator *mutator, uintptr_t start, bool is_tight);
void heap_finalize_all(Vm *vm);
void heap_destroy(Vm *vm);

// Makes `top` the nursery's next free byte, once a collection has copied what lives above it.
void heap_cut_nursery(Vm *vm, uintptr_t top);

// Ends the remembered set at `top`.
void heap_cut_remembered(Vm *vm, Value **top);

// Gives back the pages of a space from `kept` bytes on, up to `used`.
void release_pages(uintptr_t start, size_t kept, size_t used);

// Collects what is newer than the innermost shelter.
void collect_above_shelter(Vm *vm);

// The same if enough has been allocated or stored there. Returns false if what lives there
// has filled the nursery.
bool collect_above_shelter_if_due(Vm *vm);

// Called once allocation has passed vm->heap_check, or stores vm->remembered_check. It asks for a
// collection or tells the sampler, as is due.
void heap_passed_check(Vm *vm);

// Whether data has gone on growing so far past the limit that there is little room left to copy it.
bool heap_is_exhausted(const Vm *vm);

// Whether it holds as much as the heap limit allows.
bool nursery_is_full(const Vm *vm);

// Native code only asks for a collection, so where the nursery is not emptied, this must stop it.
bool nursery_is_within_limit(Vm *vm);
