// A hash table from words to pointers, for keys that do not move: symbols, fixnums and C pointers,
// or any value while no collection can come. Nothing is ever removed.
#pragma once

#include "vm/object/state.h"

typedef struct TableEntry {
  Value key;
  void *value; // Null if there is none.
  bool used;
} TableEntry;

// It starts zeroed, but for `scratch`.
typedef struct Table {
  Vm *scratch; // If set, the entries lie in its scratch memory; if not, the owner frees them.
  TableEntry *entries;
  size_t capacity;
  size_t count;
} Table;

// Makes room for this many keys in all, to save growing in steps.
void table_reserve(Table *table, size_t count);

void *table_get(const Table *table, Value key);
void table_set(Table *table, Value key, void *value);

// Sets each key that has a value in `from`.
void table_copy(Table *table, const Table *from);

// The entry with a value that follows `entry`, or the first if that is null; null at the end.
TableEntry *table_next(const Table *table, const TableEntry *entry);

#define TABLE_FOR_EACH(entry, table) \
  for (TableEntry *entry = table_next(table, NULL); entry; entry = table_next(table, entry))
