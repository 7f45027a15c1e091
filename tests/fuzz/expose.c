// Scratch memory and a record's messages are cut from large blocks, where AddressSanitizer would
// see no overrun. Here each piece is charged as usual, but comes from malloc(), and is freed once
// the next collection has passed.
#include "profiler/recording/format.h"
#include "tests/fuzz/fuzz.h"
#include "vm/object/heap.h"

WRAP(heap_scratch);
WRAP(sonde__record__unpack);

static ARRAY(void *) pieces;

static void *allocate_piece(size_t bytes) {
  void *piece = must_allocate(bytes);
  ARRAY_PUSH(pieces, piece);
  return piece;
}

void release_pieces(void) {
  while (pieces.count > 0)
    free(pieces.items[--pieces.count]);
}

void *wrapped_heap_scratch(Vm *vm, size_t bytes) {
  static uint64_t collections_seen;
  real_heap_scratch(vm, bytes);
  HeapStatistics statistics = heap_statistics(vm);
  uint64_t collections = statistics.minor_collections + statistics.major_collections;
  if (collections != collections_seen)
    release_pieces();
  collections_seen = collections;
  return allocate_piece(bytes);
}

static void *allocate_for_message(void *context, size_t bytes) {
  const ProtobufCAllocator *real = context;
  return real->alloc(real->allocator_data, bytes) ? allocate_piece(bytes) : NULL;
}

Sonde__Record *wrapped_sonde__record__unpack(ProtobufCAllocator *allocator, size_t length,
                                             const uint8_t *bytes) {
  ProtobufCAllocator exposed = {allocate_for_message, allocator->free, allocator};
  return real_sonde__record__unpack(&exposed, length, bytes);
}
