// Sets of small numbers, in scratch memory. Sets that meet must be of one size.
#pragma once

#include "vm/object/heap.h"

typedef struct Bits {
  uint64_t *words;
  size_t count;
} Bits;

enum {
  BITS_PER_WORD = 64
};

static inline Bits bits_create(Vm *vm, size_t capacity) {
  size_t count = capacity / BITS_PER_WORD + 1;
  return (Bits){SCRATCH(vm, uint64_t, count), count};
}

static inline void bits_assign(Bits target, Bits source) {
  memcpy(target.words, source.words, source.count * sizeof(uint64_t));
}

static inline Bits bits_copy(Vm *vm, Bits source) {
  Bits copy = {SCRATCH(vm, uint64_t, source.count), source.count};
  bits_assign(copy, source);
  return copy;
}

static inline bool bits_have(Bits bits, size_t member) {
  return bits.words[member / BITS_PER_WORD] >> member % BITS_PER_WORD & 1;
}

static inline void bits_add(Bits bits, size_t member) {
  bits.words[member / BITS_PER_WORD] |= (uint64_t)1 << member % BITS_PER_WORD;
}

static inline void bits_remove(Bits bits, size_t member) {
  bits.words[member / BITS_PER_WORD] &= ~((uint64_t)1 << member % BITS_PER_WORD);
}

// Returns whether `target` grew.
static inline bool bits_unite(Bits target, Bits source) {
  uint64_t added = 0;
  for (size_t i = 0; i < source.count; i++) {
    added |= source.words[i] & ~target.words[i];
    target.words[i] |= source.words[i];
  }
  return added != 0;
}

static inline void bits_intersect(Bits target, Bits source) {
  for (size_t i = 0; i < source.count; i++)
    target.words[i] &= source.words[i];
}

// The least member from `start` on, or SIZE_MAX.
static inline size_t bits_next(Bits bits, size_t start) {
  uint64_t mask = ~(uint64_t)0 << start % BITS_PER_WORD;
  for (size_t i = start / BITS_PER_WORD; i < bits.count; i++, mask = ~(uint64_t)0) {
    if (bits.words[i] & mask)
      return i * BITS_PER_WORD + __builtin_ctzll(bits.words[i] & mask);
  }
  return SIZE_MAX;
}

#define FOR_EACH_BIT(member, bits)                               \
  for (size_t member = bits_next(bits, 0); (member) != SIZE_MAX; \
       (member) = bits_next(bits, (member) + 1))
