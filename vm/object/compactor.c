// Marking, planning the moves, and sliding.
#include "vm/object/collection.h"

enum {
  BLOCK_BYTES = MARK_BLOCK_WORDS * sizeof(Value),
  BATCH_COUNT = 256,
};

void refuse_live_data(void) {
  fatal("live data has kept growing past the heap limit");
}

// The blocks for the objects of one space.
typedef struct BlockRange {
  MarkBlock *first;
  MarkBlock *end;
} BlockRange;

// There is one more than the objects need, so that a run of live words ends in the range.
static BlockRange blocks_for(const Compactor *compactor, uintptr_t start, uintptr_t top) {
  return (BlockRange){compactor->blocks + word_index(compactor, start) / MARK_BLOCK_WORDS,
                      compactor->blocks + word_index(compactor, top) / MARK_BLOCK_WORDS + 1};
}

static BlockRange old_blocks(const Vm *vm, const Compactor *compactor) {
  ASSERT(vm->heap->old.top < vm->nursery);
  return blocks_for(compactor, vm->heap->old.start, vm->heap->old.top);
}

static BlockRange young_blocks(const Vm *vm, const Compactor *compactor) {
  return blocks_for(compactor, vm->nursery, vm->heap_top);
}

static uintptr_t address_of_block(const Compactor *compactor, const MarkBlock *block) {
  return compactor->start + (size_t)(block - compactor->blocks) * BLOCK_BYTES;
}

// Marking.

static void clear_blocks(BlockRange range) {
  memset(range.first, 0, (size_t)(range.end - range.first) * sizeof(MarkBlock));
}

Compactor begin_marking(Vm *vm) {
  Heap *heap = vm->heap;
  Compactor compactor = {.start = heap->old.start,
                         .settled = UINTPTR_MAX,
                         .blocks = heap->mark_blocks,
                         .pending = (Value *)heap->spare.start,
                         .pending_end = (Value *)heap->spare.end,
                         .large = &heap->large};
  clear_blocks(old_blocks(vm, &compactor));
  clear_blocks(young_blocks(vm, &compactor));
  large_begin_marking(&heap->large);
  return compactor;
}

static ALWAYS_INLINE void mark_words(const Compactor *compactor, const Value *first, size_t count) {
  size_t word = word_index(compactor, (uintptr_t)first);
  MarkBlock *block = &compactor->blocks[word / MARK_BLOCK_WORDS];
  uint64_t bits = UINT64_MAX << word % MARK_BLOCK_WORDS;
  size_t last = word % MARK_BLOCK_WORDS + count - 1;
  for (; last >= MARK_BLOCK_WORDS; last -= MARK_BLOCK_WORDS, bits = UINT64_MAX)
    block++->live |= bits;
  block->live |= bits & UINT64_MAX >> (MARK_BLOCK_WORDS - 1 - last);
}

static ALWAYS_INLINE void scan_object(Collection *collection, Compactor *compactor, Value value) {
  Value *object = first_word(value);
  if (is_pair(value)) {
    if (UNLIKELY(word_index(compactor, value) % MARK_BLOCK_WORDS == MARK_BLOCK_WORDS - 1))
      mark_words(compactor, object + 1, 1);
    mark_value(compactor, object[0]);
    mark_value(compactor, object[1]);
    return;
  }
  ObjectType type = header_type(object[0]);
  size_t words = size_of_object(object) / sizeof(Value);
  mark_words(compactor, object, words);
  if (type == TYPE_CLOSURE)
    trace_code(collection, ((Closure *)object)->code);
  if (holds_only_values(object[0])) {
    for (size_t i = 1; i < words; i++)
      mark_value(compactor, object[i]);
  } else if (type != TYPE_STRING) {
    collection->compactor.pending = compactor->pending;
    trace_special(collection, object);
    compactor->pending = collection->compactor.pending;
  }
}

// Objects lie in the breadth-first order in which they were copied, so a depth-first walk would
// miss the cache at each. Batches are breadth-first enough to avoid that, and still keep the stack
// short.
void scan_marked(Collection *collection) {
  Compactor compactor = collection->compactor;
  const Value *bottom = (Value *)collection->vm->heap->spare.start;
  Value batch[BATCH_COUNT];
  while (compactor.pending > bottom) {
    size_t count = (size_t)(compactor.pending - bottom);
    count = count < BATCH_COUNT ? count : BATCH_COUNT;
    compactor.pending -= count;
    for (size_t i = 0; i < count; i++)
      __builtin_prefetch(first_word(batch[i] = compactor.pending[i]));
    for (size_t i = 0; i < count; i++)
      scan_object(collection, &compactor, batch[i]);
  }
  collection->compactor.pending = compactor.pending;
}

// Planning.

static uintptr_t plan_blocks(BlockRange range, uintptr_t destination) {
  for (MarkBlock *block = range.first; block < range.end; block++) {
    block->destination = destination;
    destination += count_bits(block->live) * sizeof(Value);
  }
  return destination;
}

// The first word from `address` on whose bit is `live`; or else the end of the range.
static ALWAYS_INLINE uintptr_t next_word(const Compactor *compactor, BlockRange range,
                                         uintptr_t address, bool live) {
  const uint64_t flip = live ? 0 : UINT64_MAX;
  size_t word = word_index(compactor, address);
  const MarkBlock *block = &compactor->blocks[word / MARK_BLOCK_WORDS];
  uint64_t bits = (block->live ^ flip) & UINT64_MAX << word % MARK_BLOCK_WORDS;
  while (bits == 0 && ++block < range.end)
    bits = block->live ^ flip;
  return address_of_block(compactor, block) + (bits ? __builtin_ctzll(bits) * sizeof(Value) : 0);
}

uintptr_t plan_moves(Collection *collection) {
  Compactor *compactor = &collection->compactor;
  const Vm *vm = collection->vm;
  BlockRange old = old_blocks(vm, compactor);
  uintptr_t top = plan_blocks(young_blocks(vm, compactor), plan_blocks(old, compactor->start));
  if (top >= vm->heap->old.end)
    refuse_live_data();
  compactor->settled = next_word(compactor, old, compactor->start, false);
  return top;
}

// Sliding.

// Updates the pointers in a run of live objects.
static ALWAYS_INLINE void relocate_run(Collection *collection, const Compactor *compactor,
                                       Value *word, const Value *end) {
  for (; word < end; word++) {
    Value value = *word;
    if (UNLIKELY(tag_of(value) == TAG_HEADER && !holds_only_values(value))) {
      trace_special(collection, word);
      word += size_of_object(word) / sizeof(Value) - 1;
    } else if (value >= compactor->settled && is_pointer(value) && tag_of(value) != TAG_HEADER) {
      *word = relocated(compactor, value);
    }
  }
}

static void slide_blocks(Collection *collection, BlockRange range) {
  const Compactor compactor = collection->compactor;
  const uintptr_t range_end = address_of_block(&compactor, range.end);
  uintptr_t destination = range.first->destination;
  uintptr_t end = address_of_block(&compactor, range.first);
  for (uintptr_t start; (start = next_word(&compactor, range, end, true)) < range_end;) {
    end = next_word(&compactor, range, start, false);
    relocate_run(collection, &compactor, (Value *)start, (Value *)end);
    if (destination != start)
      memmove((void *)destination, (void *)start, end - start);
    destination += end - start;
  }
}

void slide_marked(Collection *collection) {
  slide_blocks(collection, old_blocks(collection->vm, &collection->compactor));
  slide_blocks(collection, young_blocks(collection->vm, &collection->compactor));
}
