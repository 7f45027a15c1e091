// Free lists by size: one for each number of words up to a point, and then for each power of two.
#include "vm/object/fixed.h"

#include "vm/object/make.h"
#include "vm/object/spaces.h"

enum {
  EXACT_WORDS = 32,
  RESERVE_BYTES = 2 * MEGABYTE, // For reporting that the space is full.
};

typedef struct SizeClass {
  size_t index;
  size_t bytes;
} SizeClass;

static SizeClass size_class(size_t bytes) {
  size_t words = round_to_words(bytes) / sizeof(Value);
  ASSERT(words > 0);
  if (words <= EXACT_WORDS)
    return (SizeClass){words - 1, words * sizeof(Value)};
  unsigned doublings = 64 - __builtin_clzl((words - 1) / EXACT_WORDS);
  ASSERT(EXACT_WORDS + doublings <= FIXED_SIZE_CLASSES);
  return (SizeClass){EXACT_WORDS - 1 + doublings, (sizeof(Value) * EXACT_WORDS) << doublings};
}

static size_t capacity(const FixedSpace *space) {
  return space->end - space->start;
}

bool fixed_is_crowded(const FixedSpace *space) {
  return space->used > capacity(space) / 4 * 3;
}

static void *take_new(Vm *vm, size_t bytes) {
  Heap *heap = vm->heap;
  FixedSpace *space = &heap->fixed;
  if (bytes + (heap->refusing ? 0 : RESERVE_BYTES) > space->end - space->top) {
    if (heap->refusing && bytes < RESERVE_BYTES / 2)
      fatal("symbols and top-level variables fill their space, and cannot be collected here");
    heap->refusing = heap->needs_major = true;
    vm_request(vm, REQUEST_COLLECT);
    heap->mutator->raise_full(vm);
  }
  space->top += bytes;
  return (void *)(space->top - bytes);
}

void *fixed_allocate(Vm *vm, size_t bytes) {
  SizeClass class = size_class(bytes);
  void **list = &vm->heap->fixed.free_lists[class.index];
  void *memory = *list;
  heap_note_external(vm, class.bytes);
  if (vm->heap->fixed.used > capacity(&vm->heap->fixed) / 8 * 7) {
    vm->heap->needs_major = true;
    vm_request(vm, REQUEST_COLLECT);
  }
  if (memory)
    *list = *(void **)memory;
  memory = memory ? memset(memory, 0, class.bytes) : take_new(vm, class.bytes);
  vm->heap->fixed.used += class.bytes;
  return memory;
}

void fixed_free(Vm *vm, void *memory, size_t bytes) {
  SizeClass class = size_class(bytes);
  void **list = &vm->heap->fixed.free_lists[class.index];
  if (vm->options.stress & STRESS_COLLECT)
    memset(memory, POISON, class.bytes);
  *(void **)memory = *list;
  *list = memory;
  vm->heap->fixed.used -= class.bytes;
}

// The barrier remembers the resource, so only a major collection can find it unreachable.
void *owner_create(Vm *vm, const ResourceClass *class, size_t bytes) {
  ASSERT(class->trace && class->finalize);
  Owner *owner = fixed_allocate(vm, bytes);
  heap_store(vm, &owner->resource, make_resource(vm, class, owner));
  return owner;
}
