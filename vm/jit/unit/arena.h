// Memory for native code. It is mapped twice, to write and to run, and never for both at once.
// The child of a fork gets a copy of its own, at the same addresses.
#pragma once

#include "vm/exec/process/fork.h"
#include "vm/exec/stack.h"

enum {
  ARENA_GRANULE = 64,
};

typedef struct Hole {
  size_t start;
  size_t end;
} Hole;

typedef struct Arena {
  ForkListener listener; // First, so that a pointer to it is one to the arena.
  size_t bytes;
  const uint8_t *code;
  uint8_t *writable;
  const Site **sites;   // For each SITE_SPACING bytes,
  struct Unit **owners; // and for each granule.
  ARRAY(Hole) holes;    // In order of address.
  uint8_t *snapshot;    // A copy of the code, during a fork.
} Arena;

// Returns false, with errno set, if the system refuses.
bool arena_create(Vm *vm, Arena *arena);
void arena_destroy(Arena *arena);

// Returns null when it is full.
const uint8_t *arena_allocate(Arena *arena, size_t bytes);
void arena_release(Arena *arena, const uint8_t *start, size_t bytes);

static inline uint8_t *arena_writable(const Arena *arena, const uint8_t *address) {
  return arena->writable + (address - arena->code);
}
