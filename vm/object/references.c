// Where objects lie. The surveys themselves are in collector.c, beside the collections.
#include "vm/object/references.h"

#include "vm/object/spaces.h"

const char native_code_holder[] = "<native code>";

bool heap_can_be_surveyed(const Vm *vm) {
  return !(vm->is_halting && vm->heap->pauses > 0);
}

void survey_end(Vm *vm) {
  vm->heap->mutator->end_survey(vm);
}

HeapPlaces heap_places(const Vm *vm) {
  const Heap *heap = vm->heap;
  size_t first_young = space_used(&heap->old) / sizeof(Value);
  size_t first_large = first_young + (vm->heap_top - vm->nursery) / sizeof(Value);
  return (HeapPlaces){vm,          heap->large.start, heap->old.start,
                      first_young, first_large,       first_large + heap->large.objects.count};
}

size_t large_place(const HeapPlaces *places, uintptr_t address) {
  const LargeSpace *space = &places->vm->heap->large;
  return places->first_large + (size_t)(large_object_at(space, address) - space->objects.items);
}

size_t large_bytes(const HeapPlaces *places, uintptr_t address) {
  return large_object_at(&places->vm->heap->large, address)->bytes;
}

// Native code checks once after several objects, so the sampled byte may lie in an earlier one.
void heap_follow_sample(Vm *vm, size_t overshoot, FollowedObject sample) {
  uintptr_t end = vm->object_end;
  if (end == 0)
    return;
  size_t later = end > vm->nursery ? vm->heap_top - end : overshoot;
  size_t count = overshoot > later ? (overshoot - later - 1) / vm->object_bytes + 1 : 1;
  uintptr_t start = end - count * vm->object_bytes;
  if (end > vm->nursery && start < vm->nursery)
    return;
  sample.address = start + TAG_PAIR;
  ARRAY_PUSH(vm->heap->followed, sample);
}

const FollowedObject *heap_followed_objects(const Vm *vm, size_t *count) {
  *count = vm->heap->followed.count;
  return vm->heap->followed.items;
}
