// A table from heap objects to numbers, for walks over data that may be shared or circular.
//
// It hashes addresses and lives in scratch memory, so it is good only until the next collection.
#pragma once

#include "vm/object/value.h"

typedef struct AddressEntry {
  Value object; // Zero if the entry is free.
  uint64_t data;
} AddressEntry;

// It starts zeroed.
typedef struct AddressTable {
  AddressEntry *entries;
  size_t count;
  size_t capacity; // Zero, or a power of two.
} AddressTable;

// The number kept for `object`, which is zero at first. The pointer is good until the next call.
uint64_t *address_table_at(Vm *vm, AddressTable *table, Value object);

// The same if `object` is in the table, and otherwise null. It does not disturb other pointers.
uint64_t *address_table_find(const AddressTable *table, Value object);
