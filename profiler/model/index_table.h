// A hash table from two words to an index. It starts zeroed, and nothing is ever removed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct IndexKey {
  uint64_t first;
  uint64_t second;
} IndexKey;

typedef struct IndexTable {
  struct IndexEntry *entries;
  size_t count;
  size_t capacity; // Zero, or a power of two.
} IndexTable;

// Leaves `*index` alone if the key is absent.
bool index_table_find(const IndexTable *table, IndexKey key, uint32_t *index);

// The key must be absent.
void index_table_add(IndexTable *table, IndexKey key, uint32_t index);

// The key's index; if the key is absent, it is added with `fresh`.
uint32_t index_table_intern(IndexTable *table, IndexKey key, size_t fresh);

void index_table_free(IndexTable *table);
