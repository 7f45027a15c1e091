// The space for large vectors, strings and bytevectors, which are never copied.
//
// They are old from the start, so only a major collection frees them. A new vector is scanned by
// the next minor one, so that it too can be filled in without a barrier.
#pragma once

#include "vm/base/memory.h"
#include "vm/object/collector.h"

typedef struct LargeObject {
  uintptr_t start;
  size_t bytes;
  bool reached;   // By the major collection in progress.
  bool unscanned; // It is new, or has just been reached.
} LargeObject;

typedef struct LargeSpace {
  uintptr_t start;
  size_t capacity;
  size_t used;
  ARRAY(LargeObject) objects; // By rising address.
  bool has_unscanned;
} LargeSpace;

static inline bool large_space_contains(const LargeSpace *space, uintptr_t address) {
  return address - space->start < space->capacity;
}

// Uninitialised memory; or null if no gap is wide enough.
void *large_allocate(LargeSpace *space, size_t bytes);

// The object that a pointer into the space is to; null if it has been freed.
LargeObject *large_object_at(const LargeSpace *space, uintptr_t address);

// For a major collection: before it, for each pointer that it meets, and after it.
void large_begin_marking(LargeSpace *space);
void large_mark(LargeSpace *space, uintptr_t address);
void large_sweep(LargeSpace *space);

// Traces what the unscanned objects hold. Returns whether there were any.
bool large_scan(LargeSpace *space, Collection *collection);

// Traces again what the marked objects hold.
void large_scan_reached(LargeSpace *space, Collection *collection);
