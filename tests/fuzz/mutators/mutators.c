// Choosing the mutator, and what all of them use.
#include "tests/fuzz/mutators/mutators.h"

#include "tests/fuzz/fuzz.h"
#include "vm/base/memory.h"

size_t choose(Mutant *mutant, size_t count) {
  return (size_t)rand_r(&mutant->seed) % count;
}

void replace_bytes(Mutant *mutant, size_t start, size_t end, const void *bytes, size_t length) {
  size_t size = start + length + mutant->size - end;
  if (size > mutant->capacity)
    return;
  void *copy = must_copy(bytes, length);
  memmove(mutant->bytes + start + length, mutant->bytes + end, mutant->size - end);
  memcpy(mutant->bytes + start, copy, length);
  free(copy);
  mutant->size = size;
}

void mutate_bytes(Mutant *mutant) {
  mutant->size = LLVMFuzzerMutate(mutant->bytes, mutant->size, mutant->capacity);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is changed through the Mutant.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
#define MUTATOR(name, inputs_per_vm, milliseconds, mutator) mutator,
  static void (*const mutators[])(Mutant *) = {FUZZ_TARGETS(MUTATOR)};
  Mutant mutant = {data, size, capacity, seed};
  if (size == 0 || size > capacity || choose(&mutant, 5) == 0)
    mutate_bytes(&mutant);
  else
    mutators[fuzz_target_index()](&mutant);
  return mutant.size;
}
