// The storage of hash tables; hash_table.h has the design.
#include "vm/hash/hash_table.h"

#include "vm/exec/error.h"
#include "vm/hash/lasting_hash.h"
#include "vm/object/make.h"
#include "vm/object/spaces.h"

enum {
  SMALLEST_CAPACITY = 4,
  LARGEST_CAPACITY = 1 << 30,
  SPARSEST = 8,    // A table shrinks when less than one entry in this many is in use.
  MOST_RIVALS = 4, // So many structures may be filed under one quick hash.
};

static inline void link_entry(const TableStorage *storage, size_t index, ChainLink link) {
  uint32_t *head = chain_of(storage, link);
  link.next = *head;
  storage->links[index] = link;
  *head = (uint32_t)index;
}

static void unlink_entry(const TableStorage *storage, size_t index) {
  uint32_t *place = chain_of(storage, storage->links[index]);
  while (*place != index)
    place = &storage->links[*place].next;
  *place = storage->links[index].next;
}

static void discard_entry(HashTable *table, const TableStorage *storage, size_t index) {
  unlink_entry(storage, index);
  storage->entries[index] = VALUE_FALSE;
  table->count -= make_fixnum(1);
}

// Empties the table. If there is no room, it raises and changes nothing.
static void replace_storage(Vm *vm, HashTable *table, size_t room) {
  if (room > LARGEST_CAPACITY)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL, "a hash table has room for at most %d entries",
                LARGEST_CAPACITY);
  size_t capacity = SMALLEST_CAPACITY;
  while (capacity < room)
    capacity *= 2;
  size_t bytes = capacity * (sizeof(ChainLink) + CHAINS_PER_ENTRY * sizeof(uint32_t));
  Value entries = make_vector(vm, capacity, VALUE_FALSE);
  Bytevector *chains = allocate_object(vm, TYPE_BYTEVECTOR, bytes);
  memset(chains->bytes, (uint8_t)END_OF_CHAIN, bytes);
  heap_store(vm, &table->entries, entries);
  heap_store(vm, &table->chains, tag_object(chains));
  table->used = table->count = table->settled = make_fixnum(0);
}

// Moves the entries, without the gaps, to storage that has room for half as many again.
static void resize(Vm *vm, HashTable *table) {
  HashTable old = *table;
  TableStorage from = storage_of(&old);
  replace_storage(vm, table, (size_t)fixnum_value(old.count) * 3 / 2 + 1);
  TableStorage to = storage_of(table);
  int64_t kept = 0;
  for (int64_t i = 0; i < fixnum_value(old.used); i++) {
    if (from.entries[i] == VALUE_FALSE)
      continue;
    to.entries[kept] = from.entries[i];
    link_entry(&to, kept++, from.links[i]);
    if (i < fixnum_value(old.settled))
      table->settled = make_fixnum(kept);
  }
  table->used = table->count = make_fixnum(kept);
}

static Value major_count(const Vm *vm) {
  return make_fixnum((int64_t)vm->heap->statistics.major_collections);
}

Value make_hash_table(Vm *vm, size_t expected_count, unsigned weakness) {
  HashTable *table = allocate_object(vm, TYPE_HASH_TABLE, FIELD_COUNT(HashTable));
  table->flags = make_fixnum(weakness);
  table->collections = collection_count(vm);
  table->majors = major_count(vm);
  replace_storage(vm, table, expected_count);
  return tag_object(table);
}

static void review_entry(HashTable *table, const TableStorage *storage, size_t index) {
  Value entry = storage->entries[index];
  if (entry == VALUE_FALSE)
    return;
  if (table_has(table, TABLE_WEAK) &&
      (entry_key(table, entry) == VALUE_UNBOUND || entry_value(table, entry) == VALUE_UNBOUND)) {
    discard_entry(table, storage, index);
  } else if (storage->links[index].moves) {
    ChainLink link = link_for(hash_address(entry_key(table, entry)));
    if (link.code != storage->links[index].code) {
      unlink_entry(storage, index);
      link_entry(storage, index, link);
    }
  }
}

void hash_table_catch_up(Vm *vm, HashTable *table) {
  if (table_has(table, TABLE_WEAK | TABLE_HASHES_ADDRESSES)) {
    TableStorage storage = storage_of(table);
    int64_t first = table->majors == major_count(vm) ? fixnum_value(table->settled) : 0;
    for (int64_t i = first; i < fixnum_value(table->used); i++)
      review_entry(table, &storage, i);
  }
  // A collection above a shelter leaves its survivors young, and so liable to move again.
  const Value *entries = as_vector(table->entries)->items;
  while (table->settled < table->used && !is_young(vm, entries[fixnum_value(table->settled)]))
    table->settled += make_fixnum(1);
  table->collections = collection_count(vm);
  table->majors = major_count(vm);
}

// Adds to `rivals` the number of other keys that it meets with the same hash.
static inline Value find(Vm *vm, HashTable *table, Value key, Hash hash, Equivalence equivalence,
                         size_t *rivals) {
  TableStorage storage = storage_of(table);
  ChainLink wanted = link_for(hash);
  for (uint32_t i = *chain_of(&storage, wanted); i != END_OF_CHAIN; i = storage.links[i].next) {
    if (storage.links[i].code != wanted.code)
      continue;
    if (are_equivalent(vm, entry_key(table, storage.entries[i]), key, equivalence))
      return storage.entries[i];
    ++*rivals;
  }
  return VALUE_FALSE;
}

Lookup hash_table_find_slowly(Vm *vm, HashTable *table, Value key, Hash hash,
                              Equivalence equivalence) {
  if (is_boxed_flonum(key))
    equivalence = BY_EQV;
  size_t rivals = 0;
  Lookup quick = {find(vm, table, key, hash, equivalence, &rivals), hash};
  bool crowded = rivals >= MOST_RIVALS;
  if (quick.entry != VALUE_FALSE || !(crowded || table_has(table, TABLE_CROWDED)) ||
      equivalence != BY_EQUAL || !is_structure(key))
    return quick;
  table->flags |= make_fixnum(TABLE_CROWDED);
  Hash whole = {.code = hash_whole(vm, key)};
  Value entry = find(vm, table, key, whole, BY_EQUAL, &rivals);
  return entry != VALUE_FALSE || crowded ? (Lookup){entry, whole} : quick;
}

Value hash_table_candidates(Vm *vm, HashTable *table, Hash hash) {
  TableStorage storage = storage_of(table);
  ChainLink wanted = link_for(hash);
  Value list = VALUE_NULL;
  for (uint32_t i = *chain_of(&storage, wanted); i != END_OF_CHAIN; i = storage.links[i].next) {
    if (storage.links[i].code == wanted.code)
      list = cons(vm, storage.entries[i], list);
  }
  return list;
}

Value hash_table_add(Vm *vm, HashTable *table, Value key, Hash hash, Value value) {
  Value entry = cons(vm, table_has(table, TABLE_WEAK_KEYS) ? make_weak(vm, key) : key,
                     table_has(table, TABLE_WEAK_VALUES) ? make_weak(vm, value) : value);
  if ((size_t)fixnum_value(table->used) == object_length(table->entries))
    resize(vm, table);
  TableStorage storage = storage_of(table);
  size_t index = (size_t)fixnum_value(table->used);
  heap_store(vm, &storage.entries[index], entry);
  link_entry(&storage, index, link_for(hash));
  table->used += make_fixnum(1);
  table->count += make_fixnum(1);
  if (hash.moves)
    table->flags |= make_fixnum(TABLE_HASHES_ADDRESSES);
  return entry;
}

void hash_table_remove(Vm *vm, HashTable *table, Value entry, Hash hash) {
  TableStorage storage = storage_of(table);
  uint32_t index = *chain_of(&storage, link_for(hash));
  while (index != END_OF_CHAIN && storage.entries[index] != entry)
    index = storage.links[index].next;
  if (index == END_OF_CHAIN)
    return;
  discard_entry(table, &storage, index);
  if ((size_t)fixnum_value(table->count) < storage.capacity / SPARSEST)
    resize(vm, table);
}

void hash_table_clear(Vm *vm, HashTable *table) {
  replace_storage(vm, table, 0);
}

Value hash_table_copy(Vm *vm, const HashTable *table) {
  HashTable *copy = allocate_object(vm, TYPE_HASH_TABLE, FIELD_COUNT(HashTable));
  *copy = *table;
  resize(vm, copy);
  Value *entries = as_vector(copy->entries)->items;
  for (int64_t i = 0; i < fixnum_value(copy->used); i++)
    entries[i] = cons(vm, car(entries[i]), cdr(entries[i]));
  return tag_object(copy);
}
