// The elements of a list, a vector, an array, a hash table or several values, for tools that show
// them a page at a time. Nothing here collects, or calls Scheme.
#pragma once

#include "vm/base/memory.h"
#include "vm/object/state.h"

typedef struct LabelledValue {
  const char *label; // Its indices, as in `[2 3]`, or its key; in scratch memory.
  Value value;
  Value key; // Of an entry of a table; otherwise VALUE_UNBOUND.
} LabelledValue;

typedef ARRAY(LabelledValue) LabelledValues; // In scratch memory.

// It is 0 for a string, a dotted or circular list, and whatever else is no collection. Only for a
// list does the time depend on the length.
size_t element_count(Vm *vm, Value value);

// The elements from `start` up to `end`, which must be at most their count.
LabelledValues elements_of(Vm *vm, Value value, size_t start, size_t end);
