#include "repl/dap/references.h"

#include "vm/api/run.h"

size_t reference_add(Vm *vm, References *references, Referent referent) {
  size_t count = references->all.count;
  if (count == 0 || count == object_length(references->subjects)) {
    Value larger = make_vector(vm, 2 * count + 1, VALUE_FALSE);
    for (size_t i = 0; i < count; i++)
      heap_store(vm, &as_vector(larger)->items[i], as_vector(references->subjects)->items[i]);
    references->subjects = larger;
  }
  heap_store(vm, &as_vector(references->subjects)->items[count], referent.subject);
  ARRAY_PUSH(references->all, referent);
  return references->dropped + references->all.count;
}

Referent reference_find(Vm *vm, const References *references, size_t number) {
  if (number <= references->dropped || number > references->dropped + references->all.count)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "%zu stands for nothing at this stop", number);
  size_t index = number - references->dropped - 1;
  Referent referent = references->all.items[index];
  referent.subject = as_vector(references->subjects)->items[index];
  return referent;
}

Referent reference_find_frame(Vm *vm, const References *references, size_t number) {
  Referent referent = reference_find(vm, references, number);
  if (referent.kind != REFERENT_FRAME)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "%zu stands for no frame", number);
  return referent;
}

void references_drop(References *references) {
  free(references->all.items);
  *references =
      (References){.subjects = VALUE_FALSE, .dropped = references->dropped + references->all.count};
}
