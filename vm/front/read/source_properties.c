// The table of source properties.
#include "vm/front/read/source_properties.h"

#include "vm/exec/builtin.h"
#include "vm/front/environment.h"
#include "vm/hash/hash_table.h"

static Value source_table(Vm *vm) {
  if (vm->front->source_properties == VALUE_FALSE)
    vm->front->source_properties = make_hash_table(vm, 0, TABLE_WEAK_KEYS);
  return vm->front->source_properties;
}

// A float is left out because `eq?` compares it by its value.
static bool has_identity(Value datum) {
  return is_pointer(datum) && !is_symbol(datum) && !is_keyword(datum) && !is_flonum(datum);
}

// The properties are kept as a vector of the file, the line and the column, which count from 0.
void note_source_properties(Vm *vm, Value datum, Value filename, const Token *token) {
  if (!has_identity(datum))
    return;
  HashTable *table = as_hash_table(source_table(vm));
  hash_table_settle(vm, table);
  Lookup lookup = hash_table_find(vm, table, datum, hash_value(datum, BY_EQ), BY_EQ);
  if (lookup.entry != VALUE_FALSE)
    return;
  Value place = make_vector(vm, 3, filename);
  as_vector(place)->items[1] = make_fixnum((int64_t)token->line - 1);
  as_vector(place)->items[2] = make_fixnum((int64_t)token->column - 1);
  hash_table_add(vm, table, datum, lookup.hash, place);
}

BUILTIN(source_table, "%source-table", 0, 0, "", "The table from objects to their properties.") {
  return source_table(vm);
}
