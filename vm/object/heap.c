// Laying out the spaces, and allocation's slow paths.
#include "vm/object/spaces.h"

#include <sys/mman.h>

enum {
  HUGE_PAGE = 2 * MEGABYTE,
  // Room in each space for what is allocated between passing a limit and the next safepoint.
  OVERRUN_BYTES = 64 * MEGABYTE,
  REMEMBERED_SLOTS = 1 << 15, // A collection is requested at this point.
  STRESS_NURSERY_BYTES = 32 * 1024,
  FIRST_MAJOR_THRESHOLD = 16 * MEGABYTE,
  TIGHT_FRACTION = 4,
  SMALLEST_FIXED_BYTES = 32 * MEGABYTE,
  LARGEST_FIXED_BYTES = 1536 * MEGABYTE, // Native code must reach all of it.
};

// The size of each space.
typedef struct Plan {
  size_t fixed;
  size_t remembered;
  size_t mark_blocks;
  size_t large;
  size_t old;
  size_t nursery; // The spare space is as large.
} Plan;

static size_t round_to_huge_pages(size_t bytes) {
  return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

static Plan plan_spaces(size_t limit, bool is_tight) {
  limit = round_to_huge_pages(limit);
  size_t headroom = round_to_huge_pages(is_tight ? limit / TIGHT_FRACTION : limit);
  size_t fixed = round_to_huge_pages(SMALLEST_FIXED_BYTES + headroom / 2);
  size_t old = limit + headroom + OVERRUN_BYTES;
  size_t nursery = limit + OVERRUN_BYTES;
  return (Plan){.fixed = fixed < LARGEST_FIXED_BYTES ? fixed : LARGEST_FIXED_BYTES,
                .remembered = round_to_huge_pages(HUGE_PAGE + headroom / 8),
                .mark_blocks = round_to_huge_pages(mark_block_bytes(old + nursery + MEGABYTE)),
                .large = headroom,
                .old = old,
                .nursery = nursery};
}

size_t heap_reservation(size_t limit, bool is_tight) {
  Plan plan = plan_spaces(limit, is_tight);
  return HUGE_PAGE + plan.fixed + plan.remembered + plan.mark_blocks + plan.large + plan.old +
         2 * plan.nursery;
}

size_t heap_limit_for_reservation(size_t bytes) {
  size_t limit = 0;
  for (size_t step = LARGEST_LIMIT; step >= HUGE_PAGE; step /= 2)
    limit += heap_reservation(limit + step, true) <= bytes ? step : 0;
  return limit;
}

static Space carve(uintptr_t *next, size_t bytes) {
  Space space = {*next, *next, *next + bytes};
  *next = space.end;
  return space;
}

void heap_create(Vm *vm, const Mutator *mutator, uintptr_t start, bool is_tight) {
  Heap *heap = vm->heap = must_allocate(sizeof(Heap));
  heap->mutator = mutator;
  size_t limit = round_to_huge_pages(vm->options.heap_limit);
  Plan plan = plan_spaces(limit, is_tight);
  uintptr_t next = round_to_huge_pages(start);
  Space fixed = carve(&next, plan.fixed);
  heap->fixed = (FixedSpace){fixed.start, fixed.top, .end = fixed.end};
  ASSERT(fixed.end - (uintptr_t)vm <= INT32_MAX);
  heap->remembered = (Value **)carve(&next, plan.remembered).start;
  heap->remembered_end = (Value **)next;
  heap->mark_blocks = (MarkBlock *)carve(&next, plan.mark_blocks).start;
  heap->large = (LargeSpace){carve(&next, plan.large).start, .capacity = plan.large};
  heap->spare = carve(&next, plan.nursery);
  heap->old = carve(&next, plan.old);
  vm->heap_top = vm->fresh = vm->nursery = carve(&next, plan.nursery).start;
  // Advice only: without huge pages the heap is slower to grow, and no less right.
  madvise((void *)heap->large.start, plan.large, MADV_HUGEPAGE);
  madvise((void *)heap->old.start, next - heap->old.start, MADV_HUGEPAGE);

  heap->nursery_bytes = NURSERY_BYTES;
  heap->major_threshold = limit < FIRST_MAJOR_THRESHOLD ? limit : FIRST_MAJOR_THRESHOLD;
  vm->object_bytes = sizeof(Pair);
  heap_cut_remembered(vm, heap->remembered);
  heap_cut_nursery(vm, vm->nursery);
}

size_t heap_resource_count(const Vm *vm) {
  return vm->heap->resources.count;
}

Value heap_resource_at(const Vm *vm, size_t index) {
  return vm->heap->resources.items[index];
}

void heap_finalize_all(Vm *vm) {
  Heap *heap = vm->heap;
  while (heap->resources.count > 0) {
    Resource *resource = as_resource(heap->resources.items[--heap->resources.count]);
    resource->class->finalize(vm, resource->data);
  }
}

void heap_destroy(Vm *vm) {
  free(vm->heap->large.objects.items);
  free(vm->heap->roots.items);
  free(vm->heap->resources.items);
  free(vm->heap->guarded.items);
  free(vm->heap->followed.items);
  free(vm->heap);
}

static size_t nursery_used(const Vm *vm) {
  return vm->heap_top - vm->nursery;
}

static uint64_t bytes_allocated(const Vm *vm) {
  return vm->heap->statistics.bytes_allocated + nursery_used(vm) - vm->heap->scratch_bytes;
}

static size_t nursery_budget(const Vm *vm) {
  if (vm->options.stress & STRESS_COLLECT)
    return 0;
  return vm->options.stress & STRESS_NURSERY ? STRESS_NURSERY_BYTES : vm->heap->nursery_bytes;
}

// Once a collection is due, checks come at intervals, to hold one long built-in to the limit.
static void set_check(Vm *vm) {
  size_t used = nursery_used(vm);
  size_t room = used <= nursery_budget(vm) ? nursery_budget(vm) - used : MEGABYTE;
  uint64_t sample_at = vm->heap->sample_at;
  uint64_t allocated = bytes_allocated(vm);
  if (sample_at != 0 && sample_at < allocated + room)
    room = sample_at > allocated ? sample_at - allocated : 0;
  vm->heap_check = vm->heap_top + room;
}

void release_pages(uintptr_t start, size_t kept, size_t used) {
  kept = round_to_huge_pages(kept);
  if (used > kept)
    madvise((void *)(start + kept), used - kept, MADV_DONTNEED);
}

void heap_cut_nursery(Vm *vm, uintptr_t top) {
  Heap *heap = vm->heap;
  if (vm->options.stress & STRESS_COLLECT)
    memset((void *)top, POISON, vm->heap_top - top);
  ASSERT(top >= vm->fresh && top <= vm->heap_top);
  heap->statistics.bytes_allocated = bytes_allocated(vm) - (top - vm->nursery);
  release_pages(vm->nursery, top - vm->nursery + (size_t)4 * NURSERY_BYTES, nursery_used(vm));
  vm->heap_top = top;
  heap->scratch_bytes = 0;
  heap->refusing = false;
  set_check(vm);
}

void heap_cut_remembered(Vm *vm, Value **top) {
  // The slots between the check and the end are for stores that have yet to be checked.
  Value **last_check = vm->heap->remembered_end - REMEMBERED_SLOTS;
  vm->remembered_top = top;
  vm->remembered_check = top + REMEMBERED_SLOTS < last_check ? top + REMEMBERED_SLOTS : last_check;
}

// A major collection needs no remembered set, so a full one is simply dropped.
void heap_note_many_stores(Vm *vm) {
  Heap *heap = vm->heap;
  bool is_full = vm->remembered_top >= heap->remembered_end - REMEMBERED_SLOTS;
  heap->forgot_stores |= is_full;
  heap_cut_remembered(vm, is_full ? heap->remembered : vm->remembered_top);
  vm_request(vm, REQUEST_COLLECT);
}

void heap_passed_check(Vm *vm) {
  Heap *heap = vm->heap;
  if (vm->remembered_top > vm->remembered_check)
    heap_note_many_stores(vm);
  if (nursery_used(vm) > nursery_budget(vm))
    vm_request(vm, REQUEST_COLLECT);
  if (heap->sample_at != 0 && bytes_allocated(vm) > heap->sample_at && stack_is_whole(vm)) {
    size_t overshoot = bytes_allocated(vm) - heap->sample_at;
    heap->sample_at = 0;
    heap->mutator->allocated(vm, overshoot);
  }
  vm->object_end = 0;
  set_check(vm);
}

void heap_sample_after(Vm *vm, size_t bytes) {
  vm->heap->sample_at = bytes_allocated(vm) + bytes;
  set_check(vm);
}

static size_t old_room(const Heap *heap) {
  return heap->old.end - heap->old.top;
}

// The old space must be able to take all of it.
static size_t nursery_limit(const Vm *vm) {
  size_t room = old_room(vm->heap) > OVERRUN_BYTES ? old_room(vm->heap) - OVERRUN_BYTES : 0;
  size_t limit = vm->options.heap_limit < room ? vm->options.heap_limit : room;
  return limit > NURSERY_BYTES ? limit : NURSERY_BYTES;
}

bool heap_is_exhausted(const Vm *vm) {
  return old_room(vm->heap) < OVERRUN_BYTES / 2;
}

bool nursery_is_full(const Vm *vm) {
  return nursery_used(vm) > nursery_limit(vm);
}

bool nursery_is_within_limit(Vm *vm) {
  bool has_room = nursery_used(vm) <= nursery_limit(vm) + MEGABYTE;
  vm->heap->refusing |= !has_room;
  return has_room;
}

static void *allocate_within_limit(Vm *vm, size_t bytes) {
  Heap *heap = vm->heap;
  size_t limit = nursery_limit(vm);
  size_t needed = nursery_used(vm) + bytes;
  if (needed > limit && heap->abandon)
    _longjmp(*heap->abandon, 1);
  if (needed > limit + OVERRUN_BYTES / 2 && heap->refusing && bytes < MEGABYTE)
    fatal("the heap is full, and cannot be collected here");
  if (needed > limit + (heap->refusing ? OVERRUN_BYTES / 2 : MEGABYTE)) {
    heap->refusing = true;
    vm_request(vm, REQUEST_COLLECT);
    heap->mutator->raise_full(vm);
  }
  vm->heap_top += bytes;
  return (void *)(vm->heap_top - bytes);
}

void *heap_allocate_slowly(Vm *vm, size_t bytes) {
  void *memory = allocate_within_limit(vm, bytes);
  vm->object_bytes = bytes;
  vm->object_end = (uintptr_t)memory + bytes;
  heap_passed_check(vm);
  return memory;
}

// Only a major collection frees a large object. Where that is dear, one that is small beside the
// nursery gets its chance to die there. In a shelter, that is its only chance.
static bool should_stay(const Heap *heap, ObjectType type, size_t bytes) {
  return (type == TYPE_VECTOR || type == TYPE_STRING || type == TYPE_BYTEVECTOR) &&
         !heap->shelter && (bytes >= NURSERY_BYTES / 2 || space_used(&heap->old) < NURSERY_BYTES);
}

static void *allocate_large(Vm *vm, ObjectType type, size_t length) {
  Heap *heap = vm->heap;
  const size_t beyond_any_limit = (size_t)1 << 56;
  size_t bytes = object_bytes(type, length < beyond_any_limit ? length : beyond_any_limit);
  void *memory = should_stay(heap, type, bytes) ? large_allocate(&heap->large, bytes) : NULL;
  if (!memory)
    return heap_allocate(vm, bytes);
  heap->statistics.bytes_allocated += bytes;
  if (old_bytes(heap) > heap->major_threshold)
    vm_request(vm, REQUEST_COLLECT);
  vm->object_bytes = bytes;
  vm->object_end = (uintptr_t)memory + bytes;
  heap_passed_check(vm);
  return memory;
}

// A large vector is scanned even if an error keeps it from being filled in.
void *heap_allocate_large(Vm *vm, ObjectType type, size_t length) {
  void *memory = allocate_large(vm, type, length);
  return type == TYPE_VECTOR ? memset(memory, 0, object_bytes(type, length)) : memory;
}

Value heap_make_large_vector(Vm *vm, size_t length, Value fill) {
  Vector *vector = allocate_large(vm, TYPE_VECTOR, length);
  vector->header = make_header(TYPE_VECTOR, length);
  fill_values(vector->items, length, fill);
  LargeObject *object = large_object_at(&vm->heap->large, (uintptr_t)vector);
  if (object)
    object->unscanned = is_young(vm, fill);
  return tag_object(vector);
}

void *heap_scratch(Vm *vm, size_t bytes) {
  bytes = round_to_words(bytes);
  void *memory = allocate_within_limit(vm, bytes);
  vm->heap->scratch_bytes += bytes;
  if (vm->heap_top > vm->heap_check && !vm->heap->abandon)
    heap_passed_check(vm);
  return memset(memory, 0, bytes);
}

void *scratch_grow(Vm *vm, const void *old, size_t old_bytes, size_t new_bytes) {
  void *grown = heap_scratch(vm, new_bytes);
  return old_bytes ? memcpy(grown, old, old_bytes) : grown;
}

bool heap_with_scratch(Vm *vm, void (*work)(void *context), void *context) {
  const uintptr_t top = vm->heap_top;
  ASSERT(!vm->heap->abandon);
  const size_t scratch_bytes = vm->heap->scratch_bytes;
  volatile bool finished = false;
  jmp_buf abandon;
  vm->heap->abandon = &abandon;
  if (_setjmp(abandon) == 0) {
    work(context);
    ASSERT(vm->heap_top - top == vm->heap->scratch_bytes - scratch_bytes);
    finished = true;
  }
  vm->heap->abandon = NULL;
  vm->heap->scratch_bytes = scratch_bytes;
  vm->heap_top = top;
  return finished;
}

void heap_note_stores(Vm *vm, Value *slots, size_t count) {
  if ((uintptr_t)slots >= vm->fresh)
    return;
  for (size_t i = 0; i < count; i++)
    heap_store(vm, &slots[i], slots[i]);
}

void heap_note_external(Vm *vm, size_t bytes) {
  Heap *heap = vm->heap;
  size_t before = heap->external_bytes;
  heap->external_bytes += bytes;
  if (heap->external_bytes / NURSERY_BYTES != before / NURSERY_BYTES)
    vm_request(vm, REQUEST_COLLECT);
}

void heap_add_root(Vm *vm, Value *root) {
  ARRAY_PUSH(vm->heap->roots, root);
}

void heap_remove_root(Vm *vm, Value *root) {
  Heap *heap = vm->heap;
  for (size_t i = heap->roots.count; i-- > 0;) {
    if (heap->roots.items[i] == root) {
      heap->roots.items[i] = heap->roots.items[--heap->roots.count];
      return;
    }
  }
  ASSERT(!"the root was added");
}

void heap_pause(Vm *vm) {
  vm->heap->pauses++;
}

void heap_resume(Vm *vm) {
  ASSERT(vm->heap->pauses > 0);
  if (--vm->heap->pauses == 0)
    heap_passed_check(vm);
}

HeapStatistics heap_statistics(const Vm *vm) {
  HeapStatistics statistics = vm->heap->statistics;
  statistics.bytes_allocated = bytes_allocated(vm);
  statistics.bytes_in_use = old_bytes(vm->heap) + nursery_used(vm);
  return statistics;
}
