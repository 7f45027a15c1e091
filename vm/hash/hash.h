// Quick hash functions that agree with the equivalence predicates. None allocates.
//
// All three agree on values that are compared by identity, so a symbol stored with hashq-set! is
// found by hash-ref.
#pragma once

#include "vm/hash/equal.h"

typedef enum Equivalence {
  BY_EQ,
  BY_EQV,
  BY_EQUAL
} Equivalence;

typedef struct Hash {
  uint32_t code;
  bool moves;   // It comes from an address, and is good only until that object is moved.
  bool partial; // It leaves out some of a structure, which hash_whole() would not.
} Hash;

// Every bit of the word affects the low bits of the result.
static inline uint32_t hash_word(uint64_t word) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  word *= golden_ratio;
  return (uint32_t)((word ^ word >> 32) * golden_ratio >> 32);
}

// The state of a hash after one more word. hash_word() makes a code of the last state.
static inline uint64_t hash_step(uint64_t state, uint64_t word) {
  const uint64_t multiplier = 0xD6E8FEB86659FD93;
  state = (state ^ word) * multiplier;
  return state ^ state >> 29;
}

// Neighbouring numbers, and objects that were made together, tend to be used together. So runs of
// them get neighbouring codes, which seldom collide, and the work on a large table stays within the
// cache.
static inline uint32_t hash_in_runs(Value value) {
  const Value run_bytes = 4096;
  return hash_word(value / run_bytes) + (uint32_t)(value % run_bytes / sizeof(Value));
}

static inline Hash hash_address(Value value) {
  return (Hash){hash_in_runs(value), .moves = true};
}

// Whether `equal?` compares it by the values that it holds.
static inline bool is_structure(Value value) {
  return is_pair(value) || is_vector(value) || is_record(value);
}

Hash hash_slowly(Value value, Equivalence equivalence);

// Its cost is bounded, but for the length of the strings and bytevectors that it meets.
static inline Hash hash_value(Value value, Equivalence equivalence) {
  if (is_fixnum(value))
    return (Hash){.code = hash_in_runs(value)};
  if (is_symbol(value))
    return (Hash){.code = as_symbol(value)->hash};
  if (equivalence != BY_EQUAL && (is_pair(value) || is_record(value)))
    return hash_address(value);
  return hash_slowly(value, equivalence);
}

static inline bool are_equivalent(Vm *vm, Value a, Value b, Equivalence equivalence) {
  if (a == b || equivalence == BY_EQ)
    return a == b;
  return equivalence == BY_EQV ? is_eqv(a, b) : is_equal(vm, a, b);
}
