// Copying the young objects that live, after Cheney.
#pragma once

#include "vm/object/spaces.h"

enum {
  // A copied object's first word is its new value, shifted over this byte, which no header has.
  FORWARDED = LOW_BYTE,
  CHUNK_BYTES = 2 * sizeof(Value), // Copying may write this much past the last copy.
  MANY_CHUNKS = 12,
};
_Static_assert(OBJECT_TYPE_COUNT <= FORWARDED >> TAG_BITS, "a header could look forwarded");

// A loop keeps its own, so that it can stay in registers. The copies must be sure to fit.
typedef struct Copier {
  uintptr_t from; // Objects in this range are to be copied.
  size_t from_bytes;
  uintptr_t scanned; // Copies from here on still point to originals.
  uintptr_t top;
} Copier;

static inline bool is_to_be_copied(const Copier *copier, Value value) {
  return is_pointer(value) && value - copier->from < copier->from_bytes;
}

static inline bool is_forwarded(Value word) {
  return (word & LOW_BYTE) == FORWARDED;
}

// Or VALUE_UNBOUND, if it has none.
static inline Value existing_copy(Value value) {
  Value first = *first_word(value);
  return is_forwarded(first) ? first >> HEADER_LENGTH_SHIFT : VALUE_UNBOUND;
}

static ALWAYS_INLINE Value copy_of(Copier *copier, Value value) {
  Value *source = first_word(value);
  if (is_forwarded(source[0]))
    return source[0] >> HEADER_LENGTH_SHIFT;

  char *target = (char *)copier->top;
  size_t bytes = is_pair(value) ? sizeof(Pair) : size_of_object(source);
  copier->top += bytes;
  if (LIKELY(bytes <= MANY_CHUNKS * CHUNK_BYTES)) {
    size_t done = 0; // Writing a few words too many is quicker than counting them.
    do {
      memcpy(target + done, (char *)source + done, CHUNK_BYTES);
    } while ((done += CHUNK_BYTES) < bytes);
  } else {
    memcpy(target, source, bytes);
  }
  Value moved = (uintptr_t)target + tag_of(value);
  source[0] = moved << HEADER_LENGTH_SHIFT | FORWARDED;
  return moved;
}

static ALWAYS_INLINE void forward(Copier *copier, Value *slot) {
  if (is_to_be_copied(copier, *slot))
    *slot = copy_of(copier, *slot);
}

// Scans the copies that have yet to be, and those that this makes.
void scan_copies(Collection *collection);
