// Mutators that know an input's shape. With libFuzzer's alone, most inputs would fail at the first
// bracket or length. Only libFuzzer's build has these.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Mutant {
  uint8_t *bytes;
  size_t size;
  size_t capacity;
  unsigned seed;
} Mutant;

void mutate_bytes(Mutant *mutant);
void mutate_forms(Mutant *mutant);
void mutate_records(Mutant *mutant);

// A number below `count`, which is not 0.
size_t choose(Mutant *mutant, size_t count);

// Puts bytes, which may be the mutant's own, in place of those from `start` to `end`, if they fit.
void replace_bytes(Mutant *mutant, size_t start, size_t end, const void *bytes, size_t length);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
