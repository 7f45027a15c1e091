// Hash tables. An entry is a pair of a key and a value, which Guile calls its handle.
//
// Entries lie in a vector in order of arrival, and chains of indices run through it. So the order
// of a walk depends on no address, and the keys that a minor collection can have moved are all at
// the vector's end. The first use of a table after a collection looks at those entries alone, or
// at all of them after a major one.
//
// A structure is filed under its quick hash, which reads only its first parts, so that a large key
// costs no more than a small one. Once a few keys have the same quick hash, further ones that have
// it are filed under hash_whole(), and the table's searches try both.
//
// In a weak table, each weak key or value is wrapped in a Weak. Nothing here collects.
#pragma once

#include "vm/hash/hash.h"
#include "vm/object/spaces.h"

typedef enum TableFlag {
  TABLE_WEAK_KEYS = 1 << 0,
  TABLE_WEAK_VALUES = 1 << 1,
  TABLE_WEAK = TABLE_WEAK_KEYS | TABLE_WEAK_VALUES,
  TABLE_HASHES_ADDRESSES = 1 << 2, // Some key is, or was, hashed by its address.
  TABLE_CROWDED = 1 << 3,          // Some key may be filed under hash_whole().
} TableFlag;

// The numbers are fixnums.
typedef struct HashTable {
  Header header;
  Value entries; // A vector, with #f for those removed or yet to come. Growth makes a new one.
  Value chains;  // A bytevector.
  Value used;    // Entries from here on are yet to come.
  Value count;
  Value flags;       // A set of TableFlag.
  Value settled;     // Entries before this were old at the last collection that was noticed.
  Value collections; // How many there had been by then,
  Value majors;      // and how many of those were major.
} HashTable;

DEFINE_ACCESSORS(hash_table, HashTable, TYPE_HASH_TABLE)

static inline bool table_has(const HashTable *table, TableFlag flags) {
  return fixnum_value(table->flags) & flags;
}

// `weakness` is a set of TableFlag.
Value make_hash_table(Vm *vm, size_t expected_count, unsigned weakness);

static inline Value collection_count(const Vm *vm) {
  const HeapStatistics *statistics = &vm->heap->statistics;
  return make_fixnum((int64_t)(statistics->minor_collections + statistics->major_collections));
}

void hash_table_catch_up(Vm *vm, HashTable *table);

// Brings a table up to date with the collector. Call it before any of what follows.
static inline void hash_table_settle(Vm *vm, HashTable *table) {
  if (UNLIKELY(table->collections != collection_count(vm)))
    hash_table_catch_up(vm, table);
}

// A table has a power of two of entries, and twice as many chains. Its `chains` bytevector holds
// a link for each entry, and then the first index of each chain.
enum {
  CHAINS_PER_ENTRY = 2
};
#define END_OF_CHAIN UINT32_MAX

typedef struct ChainLink {
  uint32_t next;
  uint32_t code : 31;
  uint32_t moves : 1;
} ChainLink;

typedef struct TableStorage {
  Value *entries;
  ChainLink *links;
  uint32_t *heads;
  size_t capacity;
} TableStorage;

static inline TableStorage storage_of(const HashTable *table) {
  size_t capacity = object_length(table->entries);
  ChainLink *links = (ChainLink *)as_bytevector(table->chains)->own_bytes;
  return (TableStorage){as_vector(table->entries)->items, links, (uint32_t *)(links + capacity),
                        capacity};
}

static inline ChainLink link_for(Hash hash) {
  return (ChainLink){END_OF_CHAIN, hash.code, hash.moves};
}

static inline uint32_t *chain_of(const TableStorage *storage, ChainLink link) {
  return &storage->heads[link.code & (storage->capacity * CHAINS_PER_ENTRY - 1)];
}

typedef struct Lookup {
  Value entry; // #f if the key has none.
  Hash hash;   // What the entry is filed under, or is to be.
} Lookup;

Lookup hash_table_find_slowly(Vm *vm, HashTable *table, Value key, Hash hash,
                              Equivalence equivalence);

// `hash` is the key's hash_value(). A search by identity calls nothing.
static ALWAYS_INLINE Lookup hash_table_find(Vm *vm, HashTable *table, Value key, Hash hash,
                                            Equivalence equivalence) {
  bool by_identity = is_fixnum(key) || is_symbol(key) || hash.moves ||
                     (equivalence == BY_EQ && !is_boxed_flonum(key));
  if (UNLIKELY(!by_identity || table_has(table, TABLE_WEAK_KEYS)))
    return hash_table_find_slowly(vm, table, key, hash, equivalence);
  TableStorage storage = storage_of(table);
  ChainLink wanted = link_for(hash);
  for (uint32_t i = *chain_of(&storage, wanted); i != END_OF_CHAIN; i = storage.links[i].next) {
    if (storage.links[i].code == wanted.code && car(storage.entries[i]) == key)
      return (Lookup){storage.entries[i], hash};
  }
  return (Lookup){VALUE_FALSE, hash};
}

// Adds an entry for a key that has none, and returns it.
Value hash_table_add(Vm *vm, HashTable *table, Value key, Hash hash, Value value);

void hash_table_remove(Vm *vm, HashTable *table, Value entry, Hash hash);
void hash_table_clear(Vm *vm, HashTable *table);
Value hash_table_copy(Vm *vm, const HashTable *table);

// A list of the entries whose keys have this hash.
Value hash_table_candidates(Vm *vm, HashTable *table, Hash hash);

static inline Value entry_key(const HashTable *table, Value entry) {
  return table_has(table, TABLE_WEAK_KEYS) ? as_weak(car(entry))->target : car(entry);
}

static inline Value entry_value(const HashTable *table, Value entry) {
  return table_has(table, TABLE_WEAK_VALUES) ? as_weak(cdr(entry))->target : cdr(entry);
}
