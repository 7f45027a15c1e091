// When to collect above a shelter, and keeping the remembered set right around it.
#include "vm/object/shelter.h"

#include "vm/base/order.h"

enum {
  FIRST_DUE_BYTES = NURSERY_BYTES / 2,
  // Many short calls can fill the nursery too. Once they have, each that leaves this much is
  // followed by a collection.
  CROWDED_BYTES = 2 * NURSERY_BYTES,
  WORTHWHILE_BYTES = 4096,
};

void shelter_begin(Vm *vm, Shelter *shelter) {
  *shelter = (Shelter){vm->heap->shelter, vm->heap_top, vm->remembered_top, FIRST_DUE_BYTES};
  vm->heap->shelter = shelter;
  vm->fresh = shelter->end;
}

static size_t bytes_above(const Vm *vm, const Shelter *shelter) {
  return vm->heap_top - shelter->end + (vm->remembered_top - shelter->remembered) * sizeof(Value *);
}

static int compare_slots(const void *a, const void *b) {
  return rising(*(const uintptr_t *)a, *(const uintptr_t *)b);
}

// Keeps, once each, those of the shelter's stores that the barrier would record now.
static void prune_stores(Vm *vm, const Shelter *shelter) {
  if (vm->heap->forgot_stores)
    return;
  Value **kept = shelter->remembered;
  qsort(kept, vm->remembered_top - kept, sizeof *kept, compare_slots);
  for (Value **slot = kept; slot < vm->remembered_top; slot++) {
    bool is_repeated = kept > shelter->remembered && kept[-1] == *slot;
    if (!is_repeated && (uintptr_t)*slot < vm->fresh && is_young(vm, **slot))
      *kept++ = *slot;
  }
  heap_cut_remembered(vm, kept);
}

void collect_above_shelter(Vm *vm) {
  Shelter *shelter = vm->heap->shelter;
  if (vm->heap->forgot_stores || vm->heap->pauses > 0)
    return;
  collect_and_report(vm, COLLECT_ABOVE_SHELTER);
  prune_stores(vm, shelter);
  shelter->due_bytes = FIRST_DUE_BYTES + 2 * bytes_above(vm, shelter);
}

bool collect_above_shelter_if_due(Vm *vm) {
  const Shelter *shelter = vm->heap->shelter;
  if (bytes_above(vm, shelter) >= shelter->due_bytes || nursery_is_full(vm) ||
      vm->options.stress & STRESS_COLLECT)
    collect_above_shelter(vm);
  return !nursery_is_full(vm) || bytes_above(vm, shelter) < MEGABYTE / 2;
}

void shelter_end(Vm *vm, Shelter *shelter) {
  ASSERT(vm->heap->shelter == shelter);
  if (vm->heap_top - vm->nursery > CROWDED_BYTES && bytes_above(vm, shelter) >= WORTHWHILE_BYTES)
    collect_above_shelter(vm);
  vm->heap->shelter = shelter->outer;
  vm->fresh = shelter->outer ? shelter->outer->end : vm->nursery;
  prune_stores(vm, shelter);
  heap_passed_check(vm);
}
