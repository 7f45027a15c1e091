// A collector with two generations: when to collect, the steps of each kind of collection, and what
// is weak.
//
// A minor collection copies what survives of the nursery to the top of the old space. A major one
// compacts both into the old space, and also frees unreachable code. Either leaves the nursery
// empty. Large objects and symbols never move; see large.h and symbol.h.
#include "vm/object/collector.h"

#include "vm/base/clock.h"
#include "vm/object/collection.h"
#include "vm/object/make.h"

enum {
  MINIMUM_GROWTH = 16 * MEGABYTE,
  STRESS_MAJOR_PERIOD = 257,
  NURSERY_TRIAL_PERIOD = 256,
};

// Guardians.

void heap_guard(Vm *vm, Value object, Value box) {
  ASSERT(is_box(box));
  ARRAY_PUSH(vm->heap->guarded, (Guarded){object, box, cons(vm, VALUE_FALSE, VALUE_NULL), false});
}

static void trace_guarded_entries(Heap *heap, Collection *collection, size_t first) {
  for (size_t i = first; i < heap->guarded.count; i++) {
    trace_fields(collection, &heap->guarded.items[i].object, 1);
    trace_fields(collection, &heap->guarded.items[i].box, 1);
    trace_fields(collection, &heap->guarded.items[i].pair, 1);
  }
}

// The fate of every guarded object is read before any is traced, so that one which only another
// guarded object reaches is handed back too.
static void trace_guarded(Heap *heap, Collection *collection) {
  size_t kept = collection_is_major(collection) ? 0 : heap->old_guarded;
  const size_t count = heap->guarded.count;
  for (size_t i = 0; collection_is_major(collection) && i < count; i++) {
    Guarded *entry = &heap->guarded.items[i];
    entry->is_lost = fate_of(collection, entry->object) == VALUE_UNBOUND;
  }
  trace_guarded_entries(heap, collection, kept);
  trace_onwards(collection);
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

// Surveys.

static Collection new_survey(Vm *vm, Surveyor *surveyor) {
  return (Collection){vm, vm->heap->mutator, COLLECT_MAJOR, PASS_SURVEYING, .surveyor = surveyor};
}

__attribute__((nonnull)) void survey_roots(Vm *vm, Surveyor *surveyor) {
  Collection survey = new_survey(vm, surveyor);
  trace_roots(&survey);
  name_holder(&survey, (Holder){HOLDER_CACHE, .name = "<guardians>"});
  trace_guarded_entries(vm->heap, &survey, 0);
}

__attribute__((nonnull)) void survey_references(Vm *vm, Value node, Surveyor *surveyor) {
  Collection survey = new_survey(vm, surveyor);
  if (is_code_node(node))
    survey.mutator->scan_code(&survey, as_code_node(node));
  else
    trace_special(&survey, as_object(node));
}

// Weak tables.

// An error may have kept a sampled object from being filled in, and stale bytes in its place can
// look forwarded. So a fate counts only if it is the object's own place, or among the survivors.
static void follow_sampled(Heap *heap, const Collection *collection, const Space *survivors) {
  size_t kept = collection_is_major(collection) ? 0 : heap->old_followed;
  for (size_t i = kept; i < heap->followed.count; i++) {
    FollowedObject object = heap->followed.items[i];
    Value fate = fate_of(collection, object.address);
    if (fate == object.address || space_contains(survivors, fate)) {
      object.address = (uintptr_t)first_word(fate) + TAG_PAIR;
      heap->followed.items[kept++] = object;
    }
  }
  heap->followed.count = kept;
  if (collection_promotes(collection))
    heap->old_followed = kept;
}

typedef ARRAY(Resource) Resources;

// Gives copies of the resources that were not reached, since sliding will overwrite those.
static Resources follow_resources(Heap *heap, const Collection *collection) {
  Resources unreached = {0};
  size_t kept = collection_is_major(collection) ? 0 : heap->old_resources;
  for (size_t i = kept; i < heap->resources.count; i++) {
    Value fate = fate_of(collection, heap->resources.items[i]);
    if (fate != VALUE_UNBOUND)
      heap->resources.items[kept++] = fate;
    else
      ARRAY_PUSH(unreached, *as_resource(heap->resources.items[i]));
  }
  heap->resources.count = kept;
  if (collection_promotes(collection))
    heap->old_resources = kept;
  return unreached;
}

static void finalize_resources(Vm *vm, Resources resources) {
  for (size_t i = 0; i < resources.count; i++)
    resources.items[i].class->finalize(vm, resources.items[i].data);
  free(resources.items);
}

// Sizes.

// The heap may grow by as much as a major collection has to trace, or the time for them all would
// go as the square of that; but not far past the limit. While little is found dead, the data itself
// is growing, and twice as long a wait costs no memory.
static void plan_next_major(Vm *vm, size_t bytes_before, size_t traced_elsewhere) {
  Heap *heap = vm->heap;
  size_t live = old_bytes(heap);
  size_t growth = (live > bytes_before / 4 * 3 ? 2 * live : live) + traced_elsewhere;
  size_t limit = vm->options.heap_limit;
  size_t threshold = live + (growth > MINIMUM_GROWTH ? growth : MINIMUM_GROWTH);
  size_t ceiling = live + live / 4 > limit ? live + live / 4 : limit;
  heap->major_threshold = live > limit ? live : threshold < ceiling ? threshold : ceiling;
  heap->external_bytes = 0;
  heap->needs_major = heap->forgot_stores = false;
}

static void cut_old_space(Vm *vm, uintptr_t top) {
  Heap *heap = vm->heap;
  if (vm->options.stress & STRESS_COLLECT && top < heap->old.top)
    memset((void *)top, POISON, heap->old.top - top);
  heap->old.top = top;
}

// Pages that the heap is expected to grow into before the next major collection stay mapped.
static void release_unneeded_pages(const Heap *heap) {
  size_t kept = heap->major_threshold - heap->large.used + MINIMUM_GROWTH;
  size_t room = heap->old.end - heap->old.start;
  release_pages(heap->old.start, kept, room);
  release_pages((uintptr_t)heap->mark_blocks, mark_block_bytes(kept), mark_block_bytes(room));
  release_pages(heap->spare.start, MEGABYTE, heap->spare.end - heap->spare.start);
}

// Where most objects survive, a large nursery saves no copying, and only makes the pauses long. It
// is tried again now and then, since objects may live just too long for the small one.
static void size_nursery(Vm *vm, size_t survivors) {
  Heap *heap = vm->heap;
  bool most_survive = survivors > heap->nursery_bytes / 2;
  bool is_trial = heap->statistics.minor_collections % NURSERY_TRIAL_PERIOD == 0;
  heap->nursery_bytes = most_survive && !is_trial ? SMALL_NURSERY_BYTES : NURSERY_BYTES;
}

// The kinds of collection.

static void trace_all(Collection *collection) {
  trace_roots(collection);
  trace_onwards(collection);
  trace_guarded(collection->vm->heap, collection);
}

// Copies what lives between two addresses to the top of `to`.
static void evacuate(Vm *vm, CollectionKind kind, uintptr_t start, uintptr_t end, Space *to) {
  ASSERT(end - start + CHUNK_BYTES <= to->end - to->top);
  Collection collection = {vm, vm->heap->mutator, kind, PASS_COPYING,
                           .copier = {start, end - start, to->top, to->top}};
  trace_all(&collection);
  follow_sampled(vm->heap, &collection, &(Space){to->top, collection.copier.top, to->end});
  to->top = collection.copier.top;
  for (size_t i = 0; i < collection.weaks.count; i++)
    collection.weaks.items[i]->target = fate_of(&collection, collection.weaks.items[i]->target);
  free(collection.weaks.items);
  finalize_resources(vm, follow_resources(vm->heap, &collection));
}

static void empty_nursery(Vm *vm) {
  heap_cut_remembered(vm, vm->heap->remembered);
  heap_cut_nursery(vm, vm->nursery);
}

static void collect_minor(Vm *vm) {
  Heap *heap = vm->heap;
  uintptr_t top = heap->old.top;
  evacuate(vm, COLLECT_MINOR, vm->nursery, vm->heap_top, &heap->old);
  size_nursery(vm, heap->old.top - top);
  empty_nursery(vm);
}

// Updates the pointers that are not in the objects that will slide.
static void relocate_roots(Collection *collection) {
  Heap *heap = collection->vm->heap;
  collection->pass = PASS_RELOCATING;
  for (size_t i = 0; i < collection->outer_slots.count; i++) {
    OuterSlot outer = collection->outer_slots.items[i];
    *outer.slot = relocated(&collection->compactor, outer.value);
  }
  heap->mutator->trace_stack(collection->vm, collection);
  trace_guarded_entries(heap, collection, 0);
  large_scan_reached(&heap->large, collection);
}

// Gives the resources that are to be finalized.
static Resources compact_heap(Vm *vm) {
  Heap *heap = vm->heap;
  Collection collection = {vm, heap->mutator, COLLECT_MAJOR, PASS_MARKING,
                           .compactor = begin_marking(vm)};
  trace_all(&collection);
  uintptr_t top = plan_moves(&collection);
  relocate_roots(&collection);
  follow_sampled(heap, &collection, &(Space){heap->old.start, top, heap->old.end});
  Resources unreached = follow_resources(heap, &collection);
  slide_marked(&collection);
  cut_old_space(vm, top);
  free(collection.pending_codes.items);
  free(collection.outer_slots.items);
  return unreached;
}

// Code goes first, since whatever is told of its freeing may still read its variables and names.
static void collect_major(Vm *vm) {
  Heap *heap = vm->heap;
  size_t bytes_before = old_bytes(heap);
  Resources unreached = compact_heap(vm);
  size_t code_bytes = heap->mutator->sweep(vm);
  finalize_resources(vm, unreached);
  size_t symbol_bytes = symbols_sweep(vm);
  large_sweep(&heap->large);
  plan_next_major(vm, bytes_before, code_bytes + symbol_bytes);
  release_unneeded_pages(heap);
  empty_nursery(vm);
  if (vm->options.stress & STRESS_COLLECT)
    verify_heap(vm);
}

// What lives goes to the spare space and back again.
static void compact_above_shelter(Vm *vm) {
  Heap *heap = vm->heap;
  Space spare = heap->spare;
  Space home = {heap->shelter->end, heap->shelter->end, vm->heap_top + MEGABYTE};
  evacuate(vm, COLLECT_ABOVE_SHELTER, home.start, vm->heap_top, &spare);
  evacuate(vm, COLLECT_ABOVE_SHELTER, spare.start, spare.top, &home);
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

static bool minor_is_possible(const Vm *vm) {
  const Heap *heap = vm->heap;
  return !heap->forgot_stores &&
         vm->heap_top - vm->nursery + CHUNK_BYTES <= heap->old.end - heap->old.top;
}

void heap_collect(Vm *vm, bool major) {
  ASSERT(vm->collection_bans == 0);
  if (vm->heap->pauses > 0)
    return;
  if (vm->heap->shelter)
    return collect_above_shelter(vm);
  major |= !minor_is_possible(vm);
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
  return heap->needs_major || !minor_is_possible(vm) ||
         old_bytes(heap) + heap->external_bytes >= heap->major_threshold;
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
