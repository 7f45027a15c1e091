#include "vm/io/collections.h"

#include "vm/array/array.h"
#include "vm/exec/values.h"
#include "vm/hash/hash_table.h"
#include "vm/io/print.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"

#include <inttypes.h>

enum {
  KEY_COLUMNS = 60
};

size_t element_count(Vm *vm, Value value) {
  if (is_hash_table(value)) {
    hash_table_settle(vm, as_hash_table(value));
    return (size_t)fixnum_value(as_hash_table(value)->count);
  }
  if (is_values(value))
    return result_count(value);
  if (is_array(value) && !is_string(value))
    return array_size(value);
  int64_t length = is_pair(value) ? list_length(value) : 0;
  return length > 0 ? (size_t)length : 0;
}

static void add_element(Vm *vm, LabelledValues *found, const char *indices, Value value) {
  SCRATCH_PUSH(vm, *found,
               (LabelledValue){scratch_printf(vm, "[%s]", indices), value, VALUE_UNBOUND});
}

// The indices of the element with this ordinal, as `array-ref` takes them.
static const char *array_indices(Vm *vm, Value array, size_t ordinal) {
  const char *text = "";
  for (size_t axis = array_rank(array); axis-- > 0;) {
    Dimension dimension = array_dimension(array, axis);
    text =
        scratch_printf(vm, "%" PRId64 "%s%s", dimension.lower + (int64_t)ordinal % dimension.count,
                       *text ? " " : "", text);
    ordinal /= (size_t)dimension.count;
  }
  return text;
}

static LabelledValues entries_of(Vm *vm, const HashTable *table, size_t start, size_t end) {
  LabelledValues found = {0};
  const Value *entry = as_vector(table->entries)->items;
  for (size_t ordinal = 0; ordinal < end; entry++) {
    if (*entry == VALUE_FALSE || ordinal++ < start)
      continue;
    Value key = entry_key(table, *entry);
    SCRATCH_PUSH(
        vm, found,
        (LabelledValue){bounded_text(vm, key, KEY_COLUMNS), entry_value(table, *entry), key});
  }
  return found;
}

LabelledValues elements_of(Vm *vm, Value value, size_t start, size_t end) {
  if (is_hash_table(value))
    return entries_of(vm, as_hash_table(value), start, end);
  LabelledValues found = {0};
  if (is_array(value)) {
    for (size_t i = start; i < end; i++)
      add_element(vm, &found, array_indices(vm, value, i),
                  root_ref(vm, array_root(value), array_place(value, i)));
    return found;
  }
  Value rest = is_values(value) ? result_list(vm, value) : value;
  for (size_t i = 0; i < end; i++, rest = cdr(rest))
    if (i >= start)
      add_element(vm, &found, scratch_printf(vm, "%zu", i), car(rest));
  return found;
}
