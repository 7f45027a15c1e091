// Finding the objects that the printer must label, as in #0=(a . #0#).
#pragma once

#include "vm/base/map.h"
#include "vm/object/layout.h"

// What the table holds for an object. The printer adds a label's number to LABEL_NUMBERED.
typedef enum LabelState {
  LABEL_UNSEEN,
  LABEL_INSIDE, // The walk is in its fields.
  LABEL_NEEDLESS,
  LABEL_NEEDED,
  LABEL_NUMBERED,
} LabelState;

// The values that the printer shows inside another.
typedef struct Fields {
  const Value *next;
  size_t count;
} Fields;

Fields printed_fields(Value value);

// Marks LABEL_NEEDED an object on each cycle in `value`; with `shared`, all that are met twice.
// With `uses_own_printers`, it does not look inside the values that have one.
Map find_labels(Vm *vm, Value value, bool shared, bool uses_own_printers);

// Whether `write` would label a cycle in it.
bool has_cycle(Vm *vm, Value value);
