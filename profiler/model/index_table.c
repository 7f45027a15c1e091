// Open addressing with linear probing. The table is never more than half full.

#include "profiler/model/index_table.h"

#include "vm/base/memory.h"

typedef struct IndexEntry {
  IndexKey key;
  uint32_t index;
  bool used;
} IndexEntry;

enum {
  FIRST_CAPACITY = 64
};

// The entry that holds `key`, or the free one where it belongs.
static IndexEntry *entry_for(const IndexTable *table, IndexKey key) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  uint64_t hash = (key.first * golden_ratio + key.second) * golden_ratio;
  size_t slot = hash >> (64 - __builtin_ctzll(table->capacity));
  for (;; slot = (slot + 1) & (table->capacity - 1)) {
    IndexEntry *entry = &table->entries[slot];
    if (!entry->used || (entry->key.first == key.first && entry->key.second == key.second))
      return entry;
  }
}

static void grow(IndexTable *table) {
  IndexTable old = *table;
  table->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
  table->entries = must_allocate(table->capacity * sizeof(IndexEntry));
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].used)
      *entry_for(table, old.entries[i].key) = old.entries[i];
  free(old.entries);
}

bool index_table_find(const IndexTable *table, IndexKey key, uint32_t *index) {
  if (table->count == 0)
    return false;
  const IndexEntry *entry = entry_for(table, key);
  if (entry->used)
    *index = entry->index;
  return entry->used;
}

void index_table_add(IndexTable *table, IndexKey key, uint32_t index) {
  if (table->count >= table->capacity / 2)
    grow(table);
  *entry_for(table, key) = (IndexEntry){key, index, true};
  table->count++;
}

uint32_t index_table_intern(IndexTable *table, IndexKey key, size_t fresh) {
  uint32_t index = (uint32_t)fresh;
  if (!index_table_find(table, key, &index))
    index_table_add(table, key, index);
  return index;
}

void index_table_free(IndexTable *table) {
  free(table->entries);
  *table = (IndexTable){0};
}
