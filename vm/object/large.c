// Large objects are few, so the space is a sorted table, and the lowest gap that fits is taken.
#include "vm/object/large.h"

#include <sys/mman.h>

enum {
  ALIGNMENT = 64 << 10, // A whole number of pages on any system, so that each can be given back.
  KEPT_BYTES = 64 << 20,
};

void *large_allocate(LargeSpace *space, size_t bytes) {
  bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  uintptr_t start = space->start;
  size_t index = 0;
  for (; index < space->objects.count && space->objects.items[index].start - start < bytes; index++)
    start = space->objects.items[index].start + space->objects.items[index].bytes;
  if (bytes > space->start + space->capacity - start)
    return NULL;

  ARRAY_PUSH(space->objects, (LargeObject){0});
  LargeObject *object = &space->objects.items[index];
  memmove(object + 1, object, (space->objects.count - 1 - index) * sizeof *object);
  *object = (LargeObject){start, bytes, .unscanned = true};
  space->has_unscanned = true;
  space->used += bytes;
  return (void *)start;
}

static int compare_address(const void *key, const void *element) {
  uintptr_t address = *(const uintptr_t *)key;
  const LargeObject *object = element;
  return address < object->start ? -1 : address >= object->start + object->bytes;
}

LargeObject *large_object_at(const LargeSpace *space, uintptr_t address) {
  if (space->objects.count == 0)
    return NULL;
  return bsearch(&address, space->objects.items, space->objects.count, sizeof(LargeObject),
                 compare_address);
}

void large_begin_marking(LargeSpace *space) {
  for (size_t i = 0; i < space->objects.count; i++)
    space->objects.items[i].reached = space->objects.items[i].unscanned = false;
}

void large_mark(LargeSpace *space, uintptr_t address) {
  LargeObject *object = large_object_at(space, address);
  ASSERT(object);
  if (!object->reached)
    object->reached = object->unscanned = space->has_unscanned = true;
}

bool large_scan(LargeSpace *space, Collection *collection) {
  if (!space->has_unscanned)
    return false;
  space->has_unscanned = false;
  for (size_t i = 0; i < space->objects.count; i++) {
    LargeObject *object = &space->objects.items[i];
    if (!object->unscanned)
      continue;
    object->unscanned = false;
    Value value = tag_object((void *)object->start);
    if (is_vector(value))
      trace_fields(collection, as_vector(value)->items, object_length(value));
    else if (is_bytevector(value))
      trace_fields(collection, &as_bytevector(value)->owner, 1);
  }
  return true;
}

void large_scan_reached(LargeSpace *space, Collection *collection) {
  for (size_t i = 0; i < space->objects.count; i++)
    space->objects.items[i].unscanned = space->objects.items[i].reached;
  space->has_unscanned = true;
  large_scan(space, collection);
}

// Pages that are likely to be needed again before the next major collection stay mapped.
static void release_gap(const LargeSpace *space, uintptr_t start, uintptr_t end) {
  uintptr_t kept_end = space->start + 2 * space->used + KEPT_BYTES;
  start = start > kept_end ? start : kept_end;
  if (start < end)
    madvise((void *)start, end - start, MADV_DONTNEED);
}

void large_sweep(LargeSpace *space) {
  size_t kept = 0;
  space->used = 0;
  for (size_t i = 0; i < space->objects.count; i++) {
    LargeObject object = space->objects.items[i];
    if (object.reached) {
      space->objects.items[kept++] = object;
      space->used += object.bytes;
    }
  }
  space->objects.count = kept;

  uintptr_t gap = space->start;
  for (size_t i = 0; i < kept; i++) {
    release_gap(space, gap, space->objects.items[i].start);
    gap = space->objects.items[i].start + space->objects.items[i].bytes;
  }
  release_gap(space, gap, space->start + space->capacity);
}
