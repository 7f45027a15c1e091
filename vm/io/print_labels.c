// A depth-first walk in the printer's order. Most data is a small tree, which a first walk with
// no table proves by coming to its end.
#include "vm/io/print_labels.h"

#include "vm/array/array.h"
#include "vm/base/memory.h"
#include "vm/exec/records.h"
#include "vm/object/heap.h"

enum {
  TREE_WALK_STEPS = 1 << 16,
  INLINE_DEPTH = 64,
};

Fields printed_fields(Value value) {
  if (is_pair(value))
    return (Fields){&as_pair(value)->car, 2};
  if (is_vector(value) || is_values(value))
    return (Fields){as_vector(value)->items, object_length(value)};
  if (is_record(value))
    return (Fields){as_record(value)->fields, object_length(value) - FIELD_COUNT(Record)};
  if (is_shared_array(value) && array_size(value) > 0) // These include all that it shows.
    return printed_fields(array_root(value));
  if (is_box(value))
    return (Fields){&as_box(value)->value, 1};
  if (is_error(value)) // The message, then the irritants.
    return (Fields){&as_error(value)->message, 2};
  return (Fields){NULL, 0};
}

static bool is_small_tree(Vm *vm, Value value, bool uses_own_printers) {
  Fields first_pending[INLINE_DEPTH];
  ARRAY(Fields) pending = {first_pending, 0, INLINE_DEPTH};
  for (size_t step = 0; step < TREE_WALK_STEPS; step++) {
    Fields fields = printed_fields(value);
    if (fields.count > 0 && !(uses_own_printers && has_own_printer(value)))
      SCRATCH_PUSH(vm, pending, fields);
    if (pending.count == 0)
      return true;
    Fields *top = &pending.items[pending.count - 1];
    value = *top->next++;
    if (--top->count == 0)
      pending.count--;
  }
  return false;
}

typedef struct Visit {
  Value object;
  Fields fields;
} Visit;

typedef struct Search {
  Vm *vm;
  bool shared;
  bool uses_own_printers;
  Map table;
  ARRAY(Visit) path;
} Search;

static void enter(Search *search, Value value) {
  Fields fields = printed_fields(value);
  bool has_text = (is_string(value) || is_bytevector(value)) && object_length(value) > 0;
  if ((fields.count == 0 && !(search->shared && has_text)) ||
      (search->uses_own_printers && has_own_printer(value)))
    return;
  uint64_t *state = map_at(&search->table, value);
  if (*state == LABEL_UNSEEN) {
    *state = LABEL_INSIDE;
    SCRATCH_PUSH(search->vm, search->path, (Visit){value, fields});
  } else if (*state == LABEL_INSIDE || search->shared) {
    *state = LABEL_NEEDED;
  }
}

Map find_labels(Vm *vm, Value value, bool shared, bool uses_own_printers) {
  Search search = {vm, shared, uses_own_printers, .table = scratch_map(vm)};
  if (shared || !is_small_tree(vm, value, uses_own_printers))
    enter(&search, value);
  while (search.path.count > 0) {
    Visit *visit = &search.path.items[search.path.count - 1];
    if (visit->fields.count > 0) {
      visit->fields.count--;
      enter(&search, *visit->fields.next++);
      continue;
    }
    uint64_t *state = map_find(&search.table, visit->object);
    if (*state == LABEL_INSIDE)
      *state = LABEL_NEEDLESS;
    search.path.count--;
  }
  return search.table;
}

bool has_cycle(Vm *vm, Value value) {
  Map labels = find_labels(vm, value, false, true);
  MAP_FOR_EACH (entry, &labels)
    if (entry->number == LABEL_NEEDED)
      return true;
  return false;
}
