// Allocation, the write barrier and roots.
//
// Objects move, but only at safepoints, which lie in Scheme code. Allocating from C never
// collects: a Value in a C variable stays good until that code calls vm_call() or
// heap_collect(), or returns. Allocation raises an error at the heap limit.
#pragma once

#include "vm/base/map.h"
#include "vm/base/memory.h"
#include "vm/object/state.h"

void *heap_allocate_slowly(Vm *vm, size_t bytes);

// Uninitialised young memory. `bytes` is a whole number of words, below 2^62.
static inline void *heap_allocate(Vm *vm, size_t bytes) {
  ASSERT(bytes % sizeof(Value) == 0 && bytes < (size_t)1 << 62);
  uintptr_t start = vm->heap_top;
  if (UNLIKELY(start + bytes > vm->heap_check))
    return heap_allocate_slowly(vm, bytes);
  vm->heap_top = start + bytes;
  return (void *)start;
}

enum {
  LARGE_BYTES = 1 << 20 // See large.h.
};

// The same for an object of at least LARGE_BYTES. `length` may be any number.
void *heap_allocate_large(Vm *vm, ObjectType type, size_t length);

// Quicker than make_vector() at that size, but any later store to it needs the barrier.
Value heap_make_large_vector(Vm *vm, size_t length, Value fill);

// An object with its header set. The caller fills in the rest; tag_object() makes it a value.
static inline void *allocate_object(Vm *vm, ObjectType type, size_t length) {
  Header *object = LIKELY(length < LARGE_BYTES / object_layouts[type].unit)
                       ? heap_allocate(vm, object_bytes(type, length))
                       : heap_allocate_large(vm, type, length);
  *object = make_header(type, length);
  if (type == TYPE_BYTEVECTOR) {
    Bytevector *bytevector = (Bytevector *)object;
    bytevector->bytes = bytevector->own_bytes;
    bytevector->owner = VALUE_FALSE;
    bytevector->kind = ELEMENT_BYTE;
  }
  return object;
}

// An internal object with its header set. `length` is as FIELD_COUNT() gives it.
static inline void *allocate_internal(Vm *vm, const InternalKind *kind, size_t length) {
  InternalHeader *object = allocate_object(vm, TYPE_INTERNAL, length);
  object->kind = kind;
  return object;
}

// The same for a fixed layout that needs no test of its kind.
#define NEW_INTERNAL(vm, Layout)                                  \
  ({                                                              \
    static const InternalKind kind_ = {#Layout};                  \
    (Layout *)allocate_internal(vm, &kind_, FIELD_COUNT(Layout)); \
  })

// The same, filled in from a structure whose fields may have been allocated. Gives the value.
#define COPY_TO_INTERNAL(vm, Layout, structure) \
  ({                                            \
    Layout *copy_ = NEW_INTERNAL(vm, Layout);   \
    (structure).header = copy_->header;         \
    *copy_ = (structure);                       \
    tag_object(copy_);                          \
  })

// Zeroed working memory that lasts until the next collection. It is never freed by hand, so an
// error cannot leak it, and it does not count as the program's allocation.
void *heap_scratch(Vm *vm, size_t bytes);
#define SCRATCH(vm, Type, count) ((Type *)heap_scratch(vm, sizeof(Type) * (count)))

// As ARRAY_PUSH, for an array that lives in scratch memory, and so is never freed.
#define SCRATCH_PUSH(vm, array, ...)                                                         \
  do {                                                                                       \
    if ((array).count == (array).capacity) {                                                 \
      (array).capacity = (array).capacity * 2 + 4;                                           \
      (array).items = scratch_grow(vm, (array).items, (array).count * sizeof *(array).items, \
                                   (array).capacity * sizeof *(array).items);                \
    }                                                                                        \
    (array).items[(array).count] = (__VA_ARGS__);                                            \
    (array).count++;                                                                         \
  } while (0)

void *scratch_grow(Vm *vm, const void *old, size_t old_bytes, size_t new_bytes);

static inline void *allocate_for_scratch_map(void *vm, size_t bytes) {
  return heap_scratch(vm, bytes);
}

// An empty map that grows in scratch memory, and so is never freed.
static inline Map scratch_map(Vm *vm) {
  return (Map){.allocate = allocate_for_scratch_map, .arena = vm};
}

// Runs `work`, which allocates nothing but scratch memory, and then takes that memory back. Returns
// false if the work was abandoned at the heap limit.
bool heap_with_scratch(Vm *vm, void (*work)(void *context), void *context);

static inline bool is_young(const Vm *vm, Value value) {
  return is_pointer(value) && value >= vm->nursery;
}

// Called when the remembered set has passed vm->remembered_check.
void heap_note_many_stores(Vm *vm);

// Assigns to a slot of a heap object or of a top-level variable.
static inline void heap_store(Vm *vm, Value *slot, Value value) {
  ASSERT((uintptr_t)slot > (uintptr_t)vm && (uintptr_t)slot - (uintptr_t)vm < vm->reserved_bytes);
  ASSERT(tag_of(value) != TAG_HEADER && (!is_young(vm, value) || value < vm->heap_top));
  *slot = value;
  if (is_young(vm, value) && (uintptr_t)slot < vm->fresh) {
    *vm->remembered_top++ = slot;
    if (UNLIKELY(vm->remembered_top > vm->remembered_check))
      heap_note_many_stores(vm);
  }
}

// The barrier alone, for slots that were just written in bulk.
void heap_note_stores(Vm *vm, Value *slots, size_t count);

// Has the sample listener told, once, when the program has allocated this many more bytes.
void heap_sample_after(Vm *vm, size_t bytes);

// Counts memory that a resource holds outside the heap towards the next collection.
void heap_note_external(Vm *vm, size_t bytes);

// The resources that are yet to be finalized, oldest first.
size_t heap_resource_count(const Vm *vm);
Value heap_resource_at(const Vm *vm, size_t index);

// Makes a C variable a root, which collections keep alive and update, until it is removed.
// Removing the newest root is quickest.
void heap_add_root(Vm *vm, Value *root);
void heap_remove_root(Vm *vm, Value *root);

// While paused, safepoints do not collect, so C code can keep values and scratch memory across
// vm_call(). Pauses nest; an error that unwinds the C code ends its pauses. They suit only short
// work; see shelter.h for the rest.
void heap_pause(Vm *vm);
void heap_resume(Vm *vm);

// These bracket code that holds values without rooting them. With assertions on, whatever could
// collect in between fails, whether or not a collection is due. An error lifts the bans of the C
// code that it unwinds.
static inline void ban_collection(Vm *vm) {
  if (ASSERTING)
    vm->collection_bans++;
}

static inline void allow_collection(Vm *vm) {
  if (ASSERTING)
    vm->collection_bans--;
}

// Collects now. For code outside any call, and for control built-ins.
void heap_collect(Vm *vm, bool major);

typedef struct HeapStatistics {
  uint64_t bytes_allocated;
  uint64_t bytes_in_use;
  uint64_t minor_collections;
  uint64_t major_collections;
  uint64_t collection_nanoseconds; // Of CPU time.
} HeapStatistics;

HeapStatistics heap_statistics(const Vm *vm);
