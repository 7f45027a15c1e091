// A generational copying collector, after Cheney.
//
// A minor collection appends what survives of the nursery to the old space. A major one copies
// both into the spare space, and also frees unreachable code. Either leaves the nursery empty.
// Large objects are marked instead; see large.h.
#include "vm/object/collector.h"

#include "vm/exec/native.h"
#include "vm/exec/registry.h"
#include "vm/exec/sample.h"
#include "vm/exec/stack.h"
#include "vm/object/clock.h"
#include "vm/object/spaces.h"

#include <sys/mman.h>

enum {
  // A copied object's first word is its new value, shifted over this byte, which no header has.
  FORWARDED = LOW_BYTE,
  POISON = 0xDB,
  CHUNK_BYTES = 2 * sizeof(Value),
  MANY_CHUNKS = 12,
  MINIMUM_GROWTH = 16 * MEGABYTE,
  STRESS_MAJOR_PERIOD = 257,
  NURSERY_TRIAL_PERIOD = 256,
};
_Static_assert(OBJECT_TYPE_COUNT <= FORWARDED >> TAG_BITS, "a header could look forwarded");

// All that copying needs. The scan loop keeps its own, so that it can stay in registers.
typedef struct Copier {
  Space to;
  // Pointers at or above `nursery` are to be copied, and those in [from, from + from_bytes).
  uintptr_t nursery;
  uintptr_t from;
  size_t from_bytes;
  LargeSpace *large; // In a major collection, that range takes it in.
} Copier;

struct Collection {
  Vm *vm;
  bool major;
  Copier copier;
  ARRAY(Code *) pending_codes;
  ARRAY(Weak *) weaks; // Those that have been copied.
};

bool collection_is_major(const Collection *collection) {
  return collection->major;
}

static inline bool is_condemned(const Copier *copier, Value value) {
  return is_pointer(value) &&
         (value >= copier->nursery || value - copier->from < copier->from_bytes);
}

static inline Value *first_word(Value value) {
  return (Value *)(uintptr_t)(value & ~(Value)TAG_MASK);
}

static inline bool is_forwarded(Value word) {
  return (word & LOW_BYTE) == FORWARDED;
}

static inline __attribute__((always_inline)) Value copy(Copier *copier, Value value) {
  Space *to = &copier->to;
  Value *source = first_word(value);
  Value first = source[0];
  if (is_forwarded(first))
    return first >> HEADER_LENGTH_SHIFT;

  Value *target = (Value *)to->top;
  size_t bytes = sizeof(Pair);
  if (!is_pair(value)) {
    if (UNLIKELY(large_space_contains(copier->large, value))) {
      large_mark(copier->large, value);
      return value;
    }
    bytes = size_of_object(source);
  }
  to->top += bytes;
  if (UNLIKELY(to->top + CHUNK_BYTES > to->end))
    fatal("live data has kept growing past the heap limit");
  if (LIKELY(bytes <= MANY_CHUNKS * CHUNK_BYTES)) {
    size_t done = 0; // Writing a few words too many is quicker than counting them.
    do {
      memcpy((char *)target + done, (char *)source + done, CHUNK_BYTES);
    } while ((done += CHUNK_BYTES) < bytes);
  } else {
    memcpy(target, source, bytes);
  }
  Value moved = (uintptr_t)target + tag_of(value);
  source[0] = moved << HEADER_LENGTH_SHIFT | FORWARDED;
  return moved;
}

static inline __attribute__((always_inline)) void forward(Copier *copier, Value *slot) {
  if (is_condemned(copier, *slot))
    *slot = copy(copier, *slot);
}

void trace_slot(Collection *collection, Value *slot) {
  forward(&collection->copier, slot);
}

void trace_slots(Collection *collection, Value *slots, size_t count) {
  Copier copier = collection->copier;
  for (size_t i = 0; i < count; i++)
    forward(&copier, &slots[i]);
  collection->copier.to.top = copier.to.top;
}

void trace_code(Collection *collection, Code *code) {
  if (collection->major && code && !code->reached) {
    code->reached = true;
    ARRAY_PUSH(collection->pending_codes, code);
  }
}

static void scan_bytevector(Collection *collection, Bytevector *bytevector) {
  if (bytevector->owner == VALUE_FALSE)
    bytevector->bytes = bytevector->own_bytes;
  trace_slot(collection, &bytevector->owner);
}

// Traces what a copied object refers to other than through its slots.
static void scan_special(Collection *collection, ObjectType type, Value *object) {
  if (type == TYPE_SEGMENT)
    segment_trace(collection->vm, collection, (Segment *)object);
  else if (type == TYPE_BYTEVECTOR)
    scan_bytevector(collection, (Bytevector *)object);
  else if (type == TYPE_WEAK)
    ARRAY_PUSH(collection->weaks, (Weak *)object);
}

// Scans the copies from `scan` on, and those that it makes. Returns where they end.
static uintptr_t scan_copies(Collection *collection, uintptr_t scan) {
  Copier copier = collection->copier;
  while (scan < copier.to.top) {
    Value *object = (Value *)scan;
    if (tag_of(object[0]) != TAG_HEADER) {
      forward(&copier, &object[0]);
      forward(&copier, &object[1]);
      scan += sizeof(Pair);
      continue;
    }
    ObjectType type = header_type(object[0]);
    scan += size_of_object(object);
    if (type == TYPE_CLOSURE)
      trace_code(collection, ((Closure *)object)->code);
    if (object_layouts[type].traced) {
      for (Value *slot = object + 1; slot < (Value *)scan; slot++)
        forward(&copier, slot);
    } else {
      collection->copier.to.top = copier.to.top;
      scan_special(collection, type, object);
      copier.to.top = collection->copier.to.top;
    }
  }
  collection->copier.to.top = scan;
  return scan;
}

static void scan_from(Collection *collection, uintptr_t scan) {
  for (;;) {
    scan = scan_copies(collection, scan);
    if (collection->pending_codes.count > 0)
      code_trace(collection, collection->pending_codes.items[--collection->pending_codes.count]);
    else if (!large_scan(collection->copier.large, collection))
      return;
  }
}

static void trace_roots(Vm *vm, Collection *collection) {
  Heap *heap = vm->heap;
  trace_slot(collection, &vm->procedure);
  trace_slot(collection, &vm->result);
  trace_slots(collection, vm->arguments, vm->argument_count);
  trace_slots(collection, (Value *)&vm->dynamic, sizeof vm->dynamic / sizeof(Value));
  trace_code(collection, vm->callee);
  for (size_t i = 0; i < heap->roots.count; i++)
    trace_slot(collection, heap->roots.items[i]);
  if (!collection->major) {
    for (Value **slot = heap->remembered; slot < vm->remembered_top; slot++)
      trace_slot(collection, *slot);
  }
  stack_trace(vm, collection);
  registry_trace(vm, collection);
  jit_trace(vm, collection);
}

// Where a condemned object now is, or VALUE_UNBOUND if nothing reached it.
static Value fate_of(const Copier *copier, Value value) {
  if (large_space_contains(copier->large, value))
    return large_object_at(copier->large, value)->reached ? value : VALUE_UNBOUND;
  Value first = *first_word(value);
  return is_forwarded(first) ? first >> HEADER_LENGTH_SHIFT : VALUE_UNBOUND;
}

static void update_weaks(const Collection *collection) {
  for (size_t i = 0; i < collection->weaks.count; i++) {
    Weak *weak = collection->weaks.items[i];
    if (is_condemned(&collection->copier, weak->target))
      weak->target = fate_of(&collection->copier, weak->target);
  }
}

static void finalize_unreached(Vm *vm, const Collection *collection) {
  Heap *heap = vm->heap;
  size_t kept = collection->major ? 0 : heap->old_resources;
  for (size_t i = kept; i < heap->resources.count; i++) {
    Resource *resource = as_resource(heap->resources.items[i]);
    if (is_forwarded(resource->header))
      heap->resources.items[kept++] = resource->header >> HEADER_LENGTH_SHIFT;
    else
      resource->class->finalize(vm, resource->data);
  }
  heap->old_resources = heap->resources.count = kept;
}

// The heap may grow by as much as a major collection has to trace, or the time for them all would
// go as the square of that; but not far past the limit.
static void plan_next_major(Vm *vm, size_t traced_elsewhere) {
  Heap *heap = vm->heap;
  size_t live = old_bytes(heap);
  size_t traced = live + traced_elsewhere;
  size_t limit = vm->options.heap_limit;
  size_t threshold = live + (traced > MINIMUM_GROWTH ? traced : MINIMUM_GROWTH);
  size_t ceiling = live + live / 4 > limit ? live + live / 4 : limit;
  heap->major_threshold = live > limit ? live : threshold < ceiling ? threshold : ceiling;
  heap->external_bytes = 0;
}

static void swap_old_spaces(Vm *vm) {
  Heap *heap = vm->heap;
  Space emptied = heap->old;
  heap->old = heap->spare;

  // Pages that the next major collection is likely to need again stay mapped.
  size_t kept = (space_used(&heap->old) / MINIMUM_GROWTH + 2) * MINIMUM_GROWTH;
  if (space_used(&emptied) > kept)
    madvise((void *)(emptied.start + kept), emptied.end - emptied.start - kept, MADV_DONTNEED);
  if (vm->options.stress & STRESS_COLLECT)
    memset((void *)emptied.start, POISON, space_used(&emptied));
  emptied.top = emptied.start;
  heap->spare = emptied;
}

// Where most objects survive, a large nursery saves no copying, and only makes the pauses long. It
// is tried again now and then, since objects may live just too long for the small one.
static void size_nursery(Vm *vm, size_t survivors) {
  Heap *heap = vm->heap;
  bool most_survive = survivors > heap->nursery_bytes / 2;
  bool is_trial = heap->statistics.minor_collections % NURSERY_TRIAL_PERIOD == 0;
  heap->nursery_bytes = most_survive && !is_trial ? SMALL_NURSERY_BYTES : NURSERY_BYTES;
}

static Copier start_copying(Vm *vm, bool major) {
  Heap *heap = vm->heap;
  LargeSpace *large = &heap->large;
  if (!major)
    return (Copier){heap->old, vm->nursery, .large = large};
  large_begin_marking(large);
  uintptr_t from = heap->old.start < large->start ? heap->old.start : large->start;
  size_t from_bytes = heap->old.end - heap->old.start + large->capacity;
  return (Copier){heap->spare, vm->nursery, from, from_bytes, large};
}

static void collect(Vm *vm, bool major) {
  Heap *heap = vm->heap;
  Space *to = major ? &heap->spare : &heap->old;
  Collection collection = {vm, major, .copier = start_copying(vm, major)};
  trace_roots(vm, &collection);
  scan_from(&collection, to->top);
  if (!major)
    size_nursery(vm, collection.copier.to.top - to->top);
  to->top = collection.copier.to.top;
  free(collection.pending_codes.items);
  update_weaks(&collection);
  free(collection.weaks.items);
  finalize_unreached(vm, &collection);
  if (major) {
    jit_sweep(vm);
    size_t code_bytes = registry_sweep(vm);
    large_sweep(&heap->large);
    swap_old_spaces(vm);
    plan_next_major(vm, code_bytes + stack_bytes(vm));
  }
  if (vm->options.stress & STRESS_COLLECT)
    memset((void *)vm->nursery, POISON, vm->heap_top - vm->nursery);
  heap_reset_nursery(vm);
  if (major && vm->options.stress & STRESS_COLLECT)
    verify_heap(vm);
}

static void collect_and_report(Vm *vm, bool major) {
  HeapStatistics *statistics = &vm->heap->statistics;
  Activity before = stack_begin_change(vm, ACTIVITY_COLLECTING);
  uint64_t start = cpu_nanoseconds();
  CollectionNotice notice = {clock_nanoseconds(CLOCK_MONOTONIC), major,
                             heap_statistics(vm).bytes_in_use, 0};
  collect(vm, major);
  notice.bytes_after = heap_statistics(vm).bytes_in_use;
  if (vm->sample_listener && vm->sample_listener->collected)
    vm->sample_listener->collected(vm, vm->sample_listener, notice);
  statistics->collection_nanoseconds += cpu_nanoseconds() - start;
  if (major)
    statistics->major_collections++;
  else
    statistics->minor_collections++;
  atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_COLLECT);
  stack_end_change(vm, before);
}

static bool is_within_limit(const Vm *vm) {
  return old_bytes(vm->heap) <= vm->options.heap_limit;
}

void heap_collect(Vm *vm, bool major) {
  ASSERT(vm->collection_bans == 0);
  if (vm->heap->pauses > 0)
    return;
  collect_and_report(vm, major);
  if (major && !is_within_limit(vm))
    vm_request(vm, REQUEST_COLLECT); // A safepoint can raise the error.
}

static bool major_is_due(const Vm *vm) {
  const Heap *heap = vm->heap;
  const HeapStatistics *counts = &heap->statistics;
  if (vm->options.stress & STRESS_COLLECT && space_used(&heap->old) < MEGABYTE &&
      (counts->minor_collections + counts->major_collections) % STRESS_MAJOR_PERIOD == 0)
    return true;
  return old_bytes(heap) + heap->external_bytes >= heap->major_threshold ||
         vm->heap_top - vm->nursery > heap->old.end - heap->old.top;
}

bool collect_as_needed(Vm *vm) {
  Heap *heap = vm->heap;
  if (heap->pauses > 0)
    return heap_has_room_while_paused(vm);
  bool major = major_is_due(vm);
  collect_and_report(vm, major);
  return !major || is_within_limit(vm);
}
