// Open addressing with linear probing. The capacity is a power of two, and at most half is used.
#include "vm/object/table.h"

#include "vm/base/memory.h"
#include "vm/object/heap.h"

enum {
  FIRST_CAPACITY = 16
};

static TableEntry *find_entry(const Table *table, Value key) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  size_t index = key * golden_ratio >> (64 - __builtin_ctzl(table->capacity));
  while (table->entries[index].used && table->entries[index].key != key)
    index = (index + 1) & (table->capacity - 1);
  return &table->entries[index];
}

static void resize(Table *table, size_t capacity) {
  TableEntry *old = table->entries;
  size_t old_capacity = table->capacity;
  size_t bytes = capacity * sizeof(TableEntry);
  table->entries = table->scratch ? heap_scratch(table->scratch, bytes) : must_allocate(bytes);
  table->capacity = capacity;
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].used)
      *find_entry(table, old[i].key) = old[i];
  if (!table->scratch)
    free(old);
}

void *table_get(const Table *table, Value key) {
  return table->capacity ? find_entry(table, key)->value : NULL;
}

void table_reserve(Table *table, size_t count) {
  size_t capacity = table->capacity ? table->capacity : FIRST_CAPACITY;
  while (capacity < count * 2)
    capacity *= 2;
  if (capacity > table->capacity)
    resize(table, capacity);
}

void table_set(Table *table, Value key, void *value) {
  table_reserve(table, table->count + 1);
  TableEntry *entry = find_entry(table, key);
  table->count += !entry->used;
  *entry = (TableEntry){key, value, true};
}

TableEntry *table_next(const Table *table, const TableEntry *entry) {
  for (size_t i = entry ? (size_t)(entry - table->entries) + 1 : 0; i < table->capacity; i++)
    if (table->entries[i].value)
      return &table->entries[i];
  return NULL;
}

void table_copy(Table *table, const Table *from) {
  TABLE_FOR_EACH (entry, from)
    table_set(table, entry->key, entry->value);
}
