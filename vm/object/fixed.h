// The space for small things that never move: symbols, top-level variables and environments.
//
// It lies beneath the nursery and near the Vm, so the barrier takes its slots for old ones, and
// native code reaches them at a 32-bit offset. Each owner frees its own, in a major collection.
#pragma once

#include "vm/object/state.h"

enum {
  FIXED_SIZE_CLASSES = 64
};

typedef struct FixedSpace {
  uintptr_t start;
  uintptr_t top;
  uintptr_t end;
  size_t used;
  void *free_lists[FIXED_SIZE_CLASSES]; // Linked through each block's first word.
} FixedSpace;

// Zeroed memory, which is not a root. When the space is full, this raises as at the heap limit.
void *fixed_allocate(Vm *vm, size_t bytes);
void fixed_free(Vm *vm, void *memory, size_t bytes);

// Whether so much lives there, after a major collection, that the heap counts as past its limit.
bool fixed_is_crowded(const FixedSpace *space);

// The start of a structure that lives for as long as its resource does. The resource's class traces
// what the structure holds, and frees it. Assign to its slots with heap_store().
typedef struct Owner {
  Value resource;
} Owner;

// A zeroed structure of that kind, and its resource.
void *owner_create(Vm *vm, const ResourceClass *class, size_t bytes);
