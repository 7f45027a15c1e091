// A generational copying collector, after Cheney.
//
// A minor collection appends what survives of the nursery to the old space. A major one copies
// both into the spare space, and also frees unreachable code. Either leaves the nursery empty.
// Large objects and symbols are marked instead; see large.h and symbol.h.
#include "vm/object/collector.h"

#include "vm/base/clock.h"
#include "vm/object/make.h"
#include "vm/object/spaces.h"
#include "vm/object/symbol.h"

enum {
  // A copied object's first word is its new value, shifted over this byte, which no header has.
  FORWARDED = LOW_BYTE,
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
  // Pointers in this range are left alone. It may wrap around the end of all addresses.
  uintptr_t spared;
  size_t spared_bytes;
  uintptr_t moving; // Objects beneath this address are marked, not copied.
  LargeSpace *large;
} Copier;

struct Collection {
  Vm *vm;
  const Mutator *mutator;
  CollectionKind kind;
  Copier copier;
  ARRAY(Code *) pending_codes;
  ARRAY(Weak *) weaks; // Those that have been copied.
  Surveyor *surveyor;  // Null but in a survey.
  Holder holder;
};

bool collection_is_major(const Collection *collection) {
  return collection->kind == COLLECT_MAJOR;
}

bool collection_promotes(const Collection *collection) {
  return collection->kind != COLLECT_ABOVE_SHELTER && !collection->surveyor;
}

bool collection_is_survey(const Collection *collection) {
  return collection->surveyor != NULL;
}

Holder name_holder(Collection *collection, Holder holder) {
  Holder before = collection->holder;
  collection->holder = holder;
  return before;
}

static __attribute__((cold)) void survey_slots(Collection *collection, const Value *slots,
                                               size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (is_pointer(slots[i]) && slots[i] >= collection->vm->heap->large.start)
      collection->surveyor->note(collection->surveyor, slots[i], &slots[i], &collection->holder);
  }
}

static inline bool is_condemned(const Copier *copier, Value value) {
  return is_pointer(value) && value - copier->spared >= copier->spared_bytes;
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
    if (UNLIKELY(value < copier->moving)) {
      if (large_space_contains(copier->large, value))
        large_mark(copier->large, value);
      else
        mark_symbol(value);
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
  if (UNLIKELY(collection->surveyor))
    return survey_slots(collection, slot, 1);
  forward(&collection->copier, slot);
}

void trace_slots(Collection *collection, Value *slots, size_t count) {
  if (UNLIKELY(collection->surveyor))
    return survey_slots(collection, slots, count);
  Copier copier = collection->copier;
  for (size_t i = 0; i < count; i++)
    forward(&copier, &slots[i]);
  collection->copier.to.top = copier.to.top;
}

void trace_code(Collection *collection, Code *code) {
  if (!collection_is_major(collection) || !code)
    return;
  if (UNLIKELY(collection->surveyor))
    collection->surveyor->note(collection->surveyor, (uintptr_t)code, NULL, &collection->holder);
  else if (collection->mutator->mark_code(code))
    ARRAY_PUSH(collection->pending_codes, code);
}

void trace_owner(Collection *collection, Owner *owner) {
  if (owner)
    trace_slot(collection, &owner->resource);
}

static void scan_resource(Collection *collection, Resource *resource) {
  trace_slot(collection, &resource->held);
  if (resource->class->trace && collection_is_major(collection))
    resource->class->trace(collection, resource->data);
}

static void scan_bytevector(Collection *collection, Bytevector *bytevector) {
  if (bytevector->owner == VALUE_FALSE)
    bytevector->bytes = bytevector->own_bytes;
  trace_slot(collection, &bytevector->owner);
}

// Traces what a copied object refers to other than through its slots.
static void scan_special(Collection *collection, ObjectType type, Value *object) {
  if (type == TYPE_SEGMENT)
    collection->mutator->trace_segment(collection->vm, collection, tag_object(object));
  else if (type == TYPE_BYTEVECTOR)
    scan_bytevector(collection, (Bytevector *)object);
  else if (type == TYPE_RESOURCE)
    scan_resource(collection, (Resource *)object);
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
      collection->mutator->scan_code(
          collection, collection->pending_codes.items[--collection->pending_codes.count]);
    else if (!collection_promotes(collection) || !large_scan(collection->copier.large, collection))
      return;
  }
}

static void trace_roots(Vm *vm, Collection *collection) {
  Heap *heap = vm->heap;
  name_holder(collection,
              (Holder){.kind = is_procedure(vm->procedure) ? HOLDER_FRAME : HOLDER_NONE});
  trace_slot(collection, &vm->procedure);
  trace_slots(collection, vm->arguments, vm->argument_count);
  name_holder(collection, (Holder){HOLDER_CACHE, .name = "<last result>"});
  trace_slot(collection, &vm->result);
  name_holder(collection, (Holder){HOLDER_RUNTIME, .name = "<dynamic state>"});
  trace_slots(collection, (Value *)&vm->dynamic, sizeof vm->dynamic / sizeof(Value));
  name_holder(collection, (Holder){.kind = HOLDER_NONE});
  trace_code(collection, vm->callee);
  for (size_t i = 0; i < heap->roots.count; i++)
    trace_slot(collection, heap->roots.items[i]);
  if (!collection_is_major(collection)) {
    for (Value **slot = heap->shelter ? heap->shelter->remembered : heap->remembered;
         slot < vm->remembered_top; slot++)
      trace_slot(collection, *slot);
  }
  heap->mutator->trace_roots(vm, collection);
}

// Where a condemned object now is, or VALUE_UNBOUND if nothing reached it.
static Value fate_of(const Copier *copier, Value value) {
  if (large_space_contains(copier->large, value))
    return large_object_at(copier->large, value)->reached ? value : VALUE_UNBOUND;
  if (value < copier->moving)
    return symbol_survives(value) ? value : VALUE_UNBOUND;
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

void heap_guard(Vm *vm, Value object, Value box) {
  ASSERT(is_box(box));
  ARRAY_PUSH(vm->heap->guarded, (Guarded){object, box, cons(vm, VALUE_FALSE, VALUE_NULL), false});
}

static void trace_guarded_entries(Heap *heap, Collection *collection, size_t first) {
  for (size_t i = first; i < heap->guarded.count; i++) {
    trace_slot(collection, &heap->guarded.items[i].object);
    trace_slot(collection, &heap->guarded.items[i].box);
    trace_slot(collection, &heap->guarded.items[i].pair);
  }
}

// The fate of every guarded object is read before any is traced, so that one which only another
// guarded object reaches is handed back too.
static void trace_guarded(Heap *heap, Collection *collection) {
  const Copier *copier = &collection->copier;
  size_t kept = collection_is_major(collection) ? 0 : heap->old_guarded;
  const size_t count = heap->guarded.count;
  if (kept == count)
    return;
  for (size_t i = 0; collection_is_major(collection) && i < count; i++) {
    Value object = heap->guarded.items[i].object;
    heap->guarded.items[i].is_lost =
        is_condemned(copier, object) && fate_of(copier, object) == VALUE_UNBOUND;
  }
  uintptr_t scan = copier->to.top;
  trace_guarded_entries(heap, collection, kept);
  scan_from(collection, scan);
  for (size_t i = kept; i < count; i++) {
    Guarded entry = heap->guarded.items[i];
    if (entry.is_lost) { // Nothing is young after a major collection, so this needs no barrier.
      *as_pair(entry.pair) = (Pair){entry.object, as_box(entry.box)->value};
      as_box(entry.box)->value = entry.pair;
    } else {
      heap->guarded.items[kept++] = entry;
    }
  }
  heap->guarded.count = kept;
  if (collection_promotes(collection))
    heap->old_guarded = kept;
}

__attribute__((nonnull)) void survey_roots(Vm *vm, Surveyor *surveyor) {
  Collection survey = {vm, vm->heap->mutator, COLLECT_MAJOR, .surveyor = surveyor};
  trace_roots(vm, &survey);
  name_holder(&survey, (Holder){HOLDER_CACHE, .name = "<guardians>"});
  trace_guarded_entries(vm->heap, &survey, 0);
}

__attribute__((nonnull)) void survey_references(Vm *vm, Value node, Surveyor *surveyor) {
  Collection survey = {vm, vm->heap->mutator, COLLECT_MAJOR, .surveyor = surveyor};
  if (is_code_node(node))
    survey.mutator->scan_code(&survey, as_code_node(node));
  else if (!is_weak(node))
    scan_special(&survey, header_type(object_header(node)), as_object(node));
}

// An error may have kept a sampled object from being filled in, and stale bytes in its place can
// look forwarded. So a fate counts only if it is the object's own place, or among the copies.
static void follow_sampled(Heap *heap, const Collection *collection, const Space *copies) {
  const Copier *copier = &collection->copier;
  size_t kept = collection_is_major(collection) ? 0 : heap->old_followed;
  for (size_t i = kept; i < heap->followed.count; i++) {
    FollowedObject object = heap->followed.items[i];
    Value fate =
        is_condemned(copier, object.address) ? fate_of(copier, object.address) : object.address;
    if (fate == object.address || space_contains(copies, fate)) {
      object.address = (uintptr_t)first_word(fate) + TAG_PAIR;
      heap->followed.items[kept++] = object;
    }
  }
  heap->followed.count = kept;
  if (collection_promotes(collection))
    heap->old_followed = kept;
}

static void finalize_unreached(Vm *vm, CollectionKind kind, Copier copier) {
  Heap *heap = vm->heap;
  size_t kept = kind == COLLECT_MAJOR ? 0 : heap->old_resources;
  for (size_t i = kept; i < heap->resources.count; i++) {
    Value value = heap->resources.items[i];
    Value fate = is_condemned(&copier, value) ? fate_of(&copier, value) : value;
    if (fate != VALUE_UNBOUND)
      heap->resources.items[kept++] = fate;
    else
      as_resource(value)->class->finalize(vm, as_resource(value)->data);
  }
  heap->resources.count = kept;
  if (kind != COLLECT_ABOVE_SHELTER)
    heap->old_resources = kept;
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
  heap->needs_major = heap->forgot_stores = false;
}

static void swap_old_spaces(Vm *vm) {
  Heap *heap = vm->heap;
  Space emptied = heap->old;
  heap->old = heap->spare;

  // Pages that the next major collection is likely to need again stay mapped.
  size_t kept = (space_used(&heap->old) / MINIMUM_GROWTH + 2) * MINIMUM_GROWTH;
  if (space_used(&emptied) > kept)
    release_pages(emptied.start, kept, emptied.end - emptied.start);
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

// Copies all that lives outside the range from `spared` to `spared_end`, to the top of `to`.
static Copier evacuate(Vm *vm, CollectionKind kind, Space *to, uintptr_t spared,
                       uintptr_t spared_end) {
  LargeSpace *large = &vm->heap->large;
  Copier copier = {*to, spared, spared_end - spared, large->start + large->capacity, large};
  Collection collection = {vm, vm->heap->mutator, kind, .copier = copier};
  trace_roots(vm, &collection);
  scan_from(&collection, to->top);
  trace_guarded(vm->heap, &collection);
  follow_sampled(vm->heap, &collection, &(Space){to->top, collection.copier.to.top, to->end});
  to->top = collection.copier.to.top;
  free(collection.pending_codes.items);
  update_weaks(&collection);
  free(collection.weaks.items);
  return copier;
}

static void empty_nursery(Vm *vm) {
  heap_cut_remembered(vm, vm->heap->remembered);
  heap_cut_nursery(vm, vm->nursery);
}

static void collect_minor(Vm *vm) {
  Heap *heap = vm->heap;
  uintptr_t top = heap->old.top;
  finalize_unreached(vm, COLLECT_MINOR, evacuate(vm, COLLECT_MINOR, &heap->old, 0, vm->nursery));
  size_nursery(vm, heap->old.top - top);
  empty_nursery(vm);
}

// Code goes first, since whatever is told of its freeing may still read its variables and names.
static void collect_major(Vm *vm) {
  Heap *heap = vm->heap;
  large_begin_marking(&heap->large);
  Copier copier = evacuate(vm, COLLECT_MAJOR, &heap->spare, heap->spare.start, heap->spare.end);
  size_t code_bytes = heap->mutator->sweep(vm);
  finalize_unreached(vm, COLLECT_MAJOR, copier);
  size_t symbol_bytes = symbols_sweep(vm);
  large_sweep(&heap->large);
  swap_old_spaces(vm);
  plan_next_major(vm, code_bytes + symbol_bytes);
  empty_nursery(vm);
  if (vm->options.stress & STRESS_COLLECT)
    verify_heap(vm);
}

// What lives goes to the spare space and back again.
static void compact_above_shelter(Vm *vm) {
  Heap *heap = vm->heap;
  Space spare = heap->spare;
  Space home = {heap->shelter->end, heap->shelter->end, vm->heap_top + MEGABYTE};
  const CollectionKind kind = COLLECT_ABOVE_SHELTER;
  finalize_unreached(vm, kind, evacuate(vm, kind, &spare, 0, home.start));
  finalize_unreached(vm, kind, evacuate(vm, kind, &home, spare.end, spare.start));
  release_pages(spare.start, MINIMUM_GROWTH, space_used(&spare));
  heap_cut_nursery(vm, home.top);
}

void heap_request_visits(Vm *vm) {
  vm->heap->requests_visits = true;
}

void collect_and_report(Vm *vm, CollectionKind kind) {
  HeapStatistics *statistics = &vm->heap->statistics;
  ASSERT(vm->heap->pauses == 0 && (kind == COLLECT_ABOVE_SHELTER) == (vm->heap->shelter != NULL));
  ASSERT(kind == COLLECT_MAJOR || !vm->heap->forgot_stores);
  Activity before = vm->heap->mutator->begin(vm);
  uint64_t start = cpu_nanoseconds();
  CollectionNotice notice = {clock_nanoseconds(CLOCK_MONOTONIC), kind == COLLECT_MAJOR,
                             heap_statistics(vm).bytes_in_use, 0};
  if (kind == COLLECT_MINOR)
    collect_minor(vm);
  else if (kind == COLLECT_MAJOR)
    collect_major(vm);
  else
    compact_above_shelter(vm);
  notice.bytes_after = heap_statistics(vm).bytes_in_use;
  statistics->collection_nanoseconds += cpu_nanoseconds() - start;
  if (kind == COLLECT_MAJOR)
    statistics->major_collections++;
  else
    statistics->minor_collections++;
  atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_COLLECT);
  if (kind != COLLECT_ABOVE_SHELTER && vm->heap->requests_visits)
    vm_request(vm, REQUEST_VISIT);
  vm->heap->mutator->end(vm, before, notice);
}

static bool is_within_limit(const Vm *vm) {
  return old_bytes(vm->heap) <= vm->options.heap_limit && !fixed_is_crowded(&vm->heap->fixed);
}

void heap_collect(Vm *vm, bool major) {
  ASSERT(vm->collection_bans == 0);
  if (vm->heap->pauses > 0)
    return;
  if (vm->heap->shelter)
    return collect_above_shelter(vm);
  major |= vm->heap->forgot_stores;
  collect_and_report(vm, major ? COLLECT_MAJOR : COLLECT_MINOR);
  if (major && !is_within_limit(vm))
    vm_request(vm, REQUEST_COLLECT); // A safepoint can raise the error.
}

static bool major_is_due(const Vm *vm) {
  const Heap *heap = vm->heap;
  const HeapStatistics *counts = &heap->statistics;
  if (vm->options.stress & STRESS_COLLECT && space_used(&heap->old) < MEGABYTE &&
      (counts->minor_collections + counts->major_collections) % STRESS_MAJOR_PERIOD == 0)
    return true;
  return heap->needs_major || heap->forgot_stores ||
         old_bytes(heap) + heap->external_bytes >= heap->major_threshold ||
         vm->heap_top - vm->nursery > heap->old.end - heap->old.top;
}

bool collect_as_needed(Vm *vm) {
  Heap *heap = vm->heap;
  if (heap->shelter && heap->pauses == 0 && !collect_above_shelter_if_due(vm))
    return false;
  if (heap->shelter || heap->pauses > 0)
    return nursery_is_within_limit(vm);
  bool major = major_is_due(vm);
  if (major && (old_bytes(heap) > MINIMUM_GROWTH * 3 / 2 || !is_within_limit(vm)))
    heap->mutator->shed(vm);
  collect_and_report(vm, major ? COLLECT_MAJOR : COLLECT_MINOR);
  return !major || is_within_limit(vm);
}
