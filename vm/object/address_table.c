// Open addressing with linear probing; a table is at most half full.
#include "vm/object/address_table.h"

#include "vm/object/heap.h"

enum {
  FIRST_CAPACITY = 64,
  HASH_SHIFT = 24, // The low bits of a product are poorly mixed.
};

// The entry that holds `object`, or the free one that would.
static AddressEntry *probe(const AddressTable *table, Value object) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  size_t mask = table->capacity - 1;
  size_t index = (object * golden_ratio >> HASH_SHIFT) & mask;
  while (table->entries[index].object && table->entries[index].object != object)
    index = (index + 1) & mask;
  return &table->entries[index];
}

static void grow(Vm *vm, AddressTable *table) {
  AddressTable old = *table;
  table->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
  table->entries = SCRATCH(vm, AddressEntry, table->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].object)
      *probe(table, old.entries[i].object) = old.entries[i];
}

uint64_t *address_table_at(Vm *vm, AddressTable *table, Value object) {
  if (table->count >= table->capacity / 2)
    grow(vm, table);
  AddressEntry *entry = probe(table, object);
  if (!entry->object) {
    entry->object = object;
    table->count++;
  }
  return &entry->data;
}

uint64_t *address_table_find(const AddressTable *table, Value object) {
  if (table->count == 0)
    return NULL;
  AddressEntry *entry = probe(table, object);
  return entry->object ? &entry->data : NULL;
}
