// The hash map of the C code. Nothing is ever removed from one. A map is used in one of three ways:
// from words to pointers, from words to numbers, or from pairs of words to indices.
//
// A key is compared by its bits. A Scheme value is therefore a key only if it does not move, like a
// symbol or a fixnum, or while no collection can come.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An entry is free if both of its words are zero, so the key zero cannot have the value zero.
typedef struct MapEntry {
  uint64_t key;
  union {
    void *value;
    uint64_t number;
  };
} MapEntry;

// A zeroed map is empty, and grows in the C heap. For one in scratch memory, see scratch_map().
typedef struct Map {
  void *entries;
  size_t count;
  size_t capacity; // Zero, or a power of two.
  void *(*allocate)(void *arena,
                    size_t bytes); // If set, it gives zeroed memory that needs no free.
  void *arena;
  bool has_pairs;
} Map;

// Leaves the map empty.
void map_free(Map *map);

// From words to pointers. An absent key has the value null.

void *map_get(const Map *map, uint64_t key);
void map_set(Map *map, uint64_t key, void *value);

// Makes room for this many keys in all, to save growing in steps.
void map_reserve(Map *map, size_t count);

// Sets each key that has a value in `from`.
void map_copy(Map *map, const Map *from);

// The entry with a value that follows `entry`, or the first if that is null; null at the end.
MapEntry *map_next(const Map *map, const MapEntry *entry);

#define MAP_FOR_EACH(entry, map) \
  for (MapEntry *entry = map_next(map, NULL); entry; entry = map_next(map, entry))

// From words to numbers. A pointer to a number is good until the next map_at().

// Adds the key, with the number zero, if it is absent.
uint64_t *map_at(Map *map, uint64_t key);

// Null if the key is absent.
uint64_t *map_find(const Map *map, uint64_t key);

// From pairs of words to indices.

typedef struct IndexKey {
  uint64_t first;
  uint64_t second;
} IndexKey;

// Leaves `*index` alone if the key is absent.
bool map_find_index(const Map *map, IndexKey key, uint32_t *index);

// The key's index; if the key is absent, it is added with `fresh`.
uint32_t map_intern(Map *map, IndexKey key, size_t fresh);
