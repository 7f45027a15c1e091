// Open addressing with linear probing. A map is at most half full.
#include "vm/base/map.h"

#include "vm/base/assert.h"
#include "vm/base/memory.h"

#include <string.h>

// Only a map of pairs pays for the second word. Its numbers are indices plus one, so never zero.
typedef struct PairEntry {
  MapEntry entry;
  uint64_t second;
} PairEntry;

enum {
  FIRST_CAPACITY = 16
};

static inline size_t entry_bytes(bool pairs) {
  return pairs ? sizeof(PairEntry) : sizeof(MapEntry);
}

static inline MapEntry *entry_at(const Map *map, size_t slot, bool pairs) {
  return (MapEntry *)((char *)map->entries + slot * entry_bytes(pairs));
}

static inline IndexKey key_of(const MapEntry *entry, bool pairs) {
  return (IndexKey){entry->key, pairs ? ((const PairEntry *)entry)->second : 0};
}

static inline bool is_used(const MapEntry *entry) {
  return entry->key || entry->number;
}

// The entry that holds `key`, or the free one where it belongs. Look-ups pass a constant for
// `pairs`, so that each kind of map gets a loop of its own.
static inline MapEntry *probe(const Map *map, IndexKey key, bool pairs) {
  ASSERT(map->has_pairs == pairs);
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  uint64_t hash = (pairs ? key.first * golden_ratio + key.second : key.first) * golden_ratio;
  size_t slot = hash >> (64 - __builtin_ctzl(map->capacity));
  for (;; slot = (slot + 1) & (map->capacity - 1)) {
    MapEntry *entry = entry_at(map, slot, pairs);
    IndexKey found = key_of(entry, pairs);
    if ((found.first == key.first && found.second == key.second) || !is_used(entry))
      return entry;
  }
}

static void grow(Map *map, size_t count, bool pairs) {
  Map old = *map;
  size_t capacity = FIRST_CAPACITY;
  while (capacity < count * 2)
    capacity *= 2;
  size_t bytes = capacity * entry_bytes(pairs);
  map->entries = map->allocate ? map->allocate(map->arena, bytes) : must_allocate(bytes);
  map->capacity = capacity;
  map->has_pairs = pairs;
  for (size_t slot = 0; slot < old.capacity; slot++) {
    const MapEntry *entry = entry_at(&old, slot, pairs);
    if (is_used(entry))
      memcpy(probe(map, key_of(entry, pairs), pairs), entry, entry_bytes(pairs));
  }
  map_free(&old);
}

// The entry for `key`. A new one has the number zero, and the second word of a pair is not yet set.
static inline MapEntry *claim(Map *map, IndexKey key, bool pairs) {
  if (map->count >= map->capacity / 2)
    grow(map, map->count + 1, pairs);
  MapEntry *entry = probe(map, key, pairs);
  map->count += !is_used(entry);
  entry->key = key.first;
  return entry;
}

void map_free(Map *map) {
  if (!map->allocate)
    free(map->entries);
  *map = (Map){.allocate = map->allocate, .arena = map->arena};
}

void *map_get(const Map *map, uint64_t key) {
  return map->count ? probe(map, (IndexKey){key, 0}, false)->value : NULL;
}

void map_set(Map *map, uint64_t key, void *value) {
  ASSERT(key || value);
  claim(map, (IndexKey){key, 0}, false)->value = value;
}

void map_reserve(Map *map, size_t count) {
  if (count > map->capacity / 2)
    grow(map, count, false);
}

void map_copy(Map *map, const Map *from) {
  MAP_FOR_EACH (entry, from)
    map_set(map, entry->key, entry->value);
}

MapEntry *map_next(const Map *map, const MapEntry *entry) {
  ASSERT(!map->has_pairs);
  MapEntry *entries = map->entries;
  for (size_t slot = entry ? (size_t)(entry - entries) + 1 : 0; slot < map->capacity; slot++)
    if (entries[slot].value)
      return &entries[slot];
  return NULL;
}

uint64_t *map_at(Map *map, uint64_t key) {
  ASSERT(key);
  return &claim(map, (IndexKey){key, 0}, false)->number;
}

uint64_t *map_find(const Map *map, uint64_t key) {
  MapEntry *entry = map->count ? probe(map, (IndexKey){key, 0}, false) : NULL;
  return entry && is_used(entry) ? &entry->number : NULL;
}

bool map_find_index(const Map *map, IndexKey key, uint32_t *index) {
  uint64_t number = map->count ? probe(map, key, true)->number : 0;
  if (number)
    *index = (uint32_t)(number - 1);
  return number != 0;
}

uint32_t map_intern(Map *map, IndexKey key, size_t fresh) {
  MapEntry *entry = claim(map, key, true);
  if (!entry->number)
    *(PairEntry *)entry = (PairEntry){{key.first, .number = fresh + 1}, key.second};
  return (uint32_t)(entry->number - 1);
}
