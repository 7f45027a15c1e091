// The heap's spaces, shared by the allocator and the collector.
//
// In order of address: permanent memory, the remembered set, two old spaces with the large objects
// between them, and the nursery. Each reserves enough addresses for its worst case and touches only
// what it needs. So the nursery can take any allocation without collecting.
#pragma once

#include "vm/object/heap.h"
#include "vm/object/large.h"

#include <setjmp.h>

enum {
  MEGABYTE = 1 << 20,
  NURSERY_BYTES = 8 * MEGABYTE,       // A collection is requested at this point;
  SMALL_NURSERY_BYTES = 2 * MEGABYTE, // or at this, while most objects survive.
};

typedef struct Space {
  uintptr_t start;
  uintptr_t top;
  uintptr_t end;
} Space;

typedef struct Heap {
  Space permanent;
  Space old;
  Space spare; // The next major collection copies into it.
  LargeSpace large;
  Value **remembered;

  size_t nursery_bytes;   // One of the two sizes above.
  size_t major_threshold; // The value of old_bytes() at which to collect everything.
  size_t scratch_bytes;   // Of the nursery.
  size_t external_bytes;  // Noted since the last major collection.
  bool refusing;          // The nursery hit the limit; the error may use the reserve above it.
  uint64_t sample_at;     // The count of allocated bytes at which to tell the sampler, or 0.
  unsigned pauses;
  jmp_buf *abandon; // Set inside heap_with_scratch().

  ARRAY(Value *) roots;
  ARRAY(Value) resources; // Weak, oldest first.
  size_t old_resources;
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

// The addresses that heap_create() needs for a limit, and the limit that fits some addresses.
size_t heap_reservation(size_t limit);
size_t heap_limit_for_reservation(size_t bytes);

void heap_create(Vm *vm, uintptr_t start);
void heap_finalize_all(Vm *vm);
void heap_destroy(Vm *vm);

// Empties the nursery and the remembered set, once a collection has copied what lives.
void heap_reset_nursery(Vm *vm);

// Called once allocation has passed vm->heap_check, or stores vm->remembered_check. It asks for a
// collection or tells the sampler, as is due.
void heap_passed_check(Vm *vm);

// Whether data has gone on growing so far past the limit that there is little room left to copy it.
bool heap_is_exhausted(const Vm *vm);

// Native code and the barrier only ask for a collection, so without one this must stop them.
bool heap_has_room_while_paused(Vm *vm);
