// The heap verifier, which STRESS_COLLECT runs after each major collection.
#include "vm/object/collector.h"

#include "vm/object/spaces.h"

static bool is_sound(const Heap *heap, Value value) {
  if (tag_of(value) == TAG_HEADER)
    return false;
  if (!is_pointer(value))
    return true;
  if (value >= heap->fixed.start && value < heap->fixed.top)
    return is_symbol(value) || is_keyword(value);
  if (large_space_contains(&heap->large, value)) {
    const LargeObject *object = large_object_at(&heap->large, value);
    return object && value == object->start + TAG_OBJECT;
  }
  if (!space_contains(&heap->old, value))
    return false;
  Value first = *(Value *)untag(value, tag_of(value));
  if (tag_of(first) != TAG_HEADER)
    return is_pair(value);
  return header_type(first) < OBJECT_TYPE_COUNT &&
         tag_of(value) == (header_type(first) == TYPE_CLOSURE ? TAG_CLOSURE : TAG_OBJECT);
}

static void verify_slots(const Heap *heap, const Value *slots, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!is_sound(heap, slots[i]))
      fatal("heap verifier: %p holds %#llx", (void *)&slots[i], (unsigned long long)slots[i]);
  }
}

void verify_heap(Vm *vm) {
  const Heap *heap = vm->heap;
  for (uintptr_t next = heap->old.start; next < heap->old.top;) {
    const Value *object = (const Value *)next;
    if (tag_of(object[0]) != TAG_HEADER) {
      verify_slots(heap, object, 2);
      next += sizeof(Pair);
      continue;
    }
    ObjectType type = header_type(object[0]);
    if (object_layouts[type].traced)
      verify_slots(heap, object + 1, header_length(object[0]));
    if (type == TYPE_RESOURCE)
      verify_slots(heap, &((const Resource *)object)->held, 1);
    next += size_of_object(object);
  }
  for (size_t i = 0; i < heap->large.objects.count; i++) {
    Value large = tag_object((void *)heap->large.objects.items[i].start);
    if (is_vector(large))
      verify_slots(heap, as_vector(large)->items, object_length(large));
  }
  for (size_t i = 0; i < heap->roots.count; i++)
    verify_slots(heap, heap->roots.items[i], 1);
}
