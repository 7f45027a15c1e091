// Keeping lists of dependents short.
#include "vm/exec/dependents.h"

#include "vm/base/order.h"

static int compare_numbers(const void *a, const void *b) {
  return rising(*(const uint64_t *)a, *(const uint64_t *)b);
}

// It leaves the list at most half full, so that adding takes amortised logarithmic time.
static void make_room(Vm *vm, Dependents *list, bool (*exists)(const Vm *vm, uint64_t number)) {
  qsort(list->items, list->count, sizeof *list->items, compare_numbers);
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++) {
    if ((kept == 0 || list->items[kept - 1] != list->items[i]) && exists(vm, list->items[i]))
      list->items[kept++] = list->items[i];
  }
  list->count = kept;
  list->capacity = 2 * kept + 1;
  list->items = must_reallocate(list->items, list->capacity * sizeof *list->items);
}

void dependents_add(Vm *vm, Dependents *dependents, uint64_t number,
                    bool (*exists)(const Vm *vm, uint64_t number)) {
  if (dependents->count > 0 && dependents->items[dependents->count - 1] == number)
    return;
  if (dependents->count > 0 && dependents->count == dependents->capacity)
    make_room(vm, dependents, exists);
  ARRAY_PUSH(*dependents, number);
}

void dependents_withdraw(Vm *vm, Dependents *dependents,
                         void (*withdraw)(Vm *vm, uint64_t number, const void *cause),
                         const void *cause) {
  Dependents members = *dependents;
  *dependents = (Dependents){0};
  for (size_t i = 0; i < members.count; i++)
    withdraw(vm, members.items[i], cause);
  free(members.items);
}
