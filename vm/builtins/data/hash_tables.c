// Guile's procedures for hash tables. Those that call procedures are in guile/hash_tables.scm.
#include "vm/builtins/data/sequence.h"
#include "vm/hash/hash_table.h"
#include "vm/hash/lasting_hash.h"

enum {
  LARGEST_SIZE_HINT = 1 << 20, // Past this, a table takes room only as it fills.
};

static inline HashTable *table_argument(Vm *vm, const Value *argv) {
  HashTable *table = as_hash_table(checked_argument(vm, argv, 0, is_hash_table, "a hash table"));
  hash_table_settle(vm, table);
  return table;
}

// The entries of a weak table are not handles, and a program must never see them.
static HashTable *strong_table_argument(Vm *vm, const Value *argv) {
  HashTable *table = table_argument(vm, argv);
  if (table_has(table, TABLE_WEAK))
    raise_wrong_type(vm, 0, argv[0], "a hash table that is not weak");
  return table;
}

// Making and recognising tables.

static Value new_table(Vm *vm, size_t argc, const Value *argv, unsigned weakness) {
  size_t hint = argc > 0 ? count_argument(vm, argv, 0) : 0;
  return make_hash_table(vm, hint < LARGEST_SIZE_HINT ? hint : LARGEST_SIZE_HINT, weakness);
}

BUILTIN(make_hash_table, "make-hash-table", 0, 1, "[size]", "A new, empty hash table.") {
  return new_table(vm, argc, argv, 0);
}

BUILTIN(is_hash_table, "hash-table?", 1, 1, "object", "Whether the object is a hash table.") {
  return make_boolean(is_hash_table(argv[0]));
}

#define WEAK_TABLES(id, name, weakness, parts)                                                     \
  BUILTIN(make_##id, "make-" name "-hash-table", 0, 1, "[size]",                                   \
          "A new hash table that does not keep its " parts " alive.") {                            \
    return new_table(vm, argc, argv, weakness);                                                    \
  }                                                                                                \
  BUILTIN(is_##id, name "-hash-table?", 1, 1, "object",                                            \
          "Whether make-" name "-hash-table made it.") {                                           \
    return make_boolean(is_hash_table(argv[0]) &&                                                  \
                        (fixnum_value(as_hash_table(argv[0])->flags) & TABLE_WEAK) == (weakness)); \
  }

WEAK_TABLES(weak_key, "weak-key", TABLE_WEAK_KEYS, "keys")
WEAK_TABLES(weak_value, "weak-value", TABLE_WEAK_VALUES, "values")
WEAK_TABLES(doubly_weak, "doubly-weak", TABLE_WEAK, "keys or values")

// Using a key, which is argv[1].

static ALWAYS_INLINE Lookup find_key(Vm *vm, HashTable *table, Value key, Equivalence equivalence) {
  return hash_table_find(vm, table, key, hash_value(key, equivalence), equivalence);
}

static ALWAYS_INLINE Value look_up(Vm *vm, size_t argc, const Value *argv,
                                   Equivalence equivalence) {
  HashTable *table = table_argument(vm, argv);
  Value entry = find_key(vm, table, argv[1], equivalence).entry;
  if (entry == VALUE_FALSE)
    return argc > 2 ? argv[2] : VALUE_FALSE;
  return entry_value(table, entry);
}

static ALWAYS_INLINE Value store(Vm *vm, const Value *argv, Equivalence equivalence) {
  HashTable *table = table_argument(vm, argv);
  Lookup found = find_key(vm, table, argv[1], equivalence);
  if (found.entry == VALUE_FALSE) {
    hash_table_add(vm, table, argv[1], found.hash, argv[2]);
  } else if (table_has(table, TABLE_WEAK_VALUES)) { // It may die young, so it goes to the end.
    hash_table_remove(vm, table, found.entry, found.hash);
    hash_table_add(vm, table, entry_key(table, found.entry), found.hash, argv[2]);
  } else {
    heap_store(vm, &as_pair(found.entry)->cdr, argv[2]);
  }
  return argv[2];
}

static Value take_out(Vm *vm, const Value *argv, Equivalence equivalence) {
  HashTable *table = table_argument(vm, argv);
  Lookup found = find_key(vm, table, argv[1], equivalence);
  if (found.entry != VALUE_FALSE)
    hash_table_remove(vm, table, found.entry, found.hash);
  return table_has(table, TABLE_WEAK) ? VALUE_FALSE : found.entry;
}

// With a third argument, it makes the handle if there is none.
static inline Value handle(Vm *vm, size_t argc, const Value *argv, Equivalence equivalence) {
  HashTable *table = strong_table_argument(vm, argv);
  Lookup found = find_key(vm, table, argv[1], equivalence);
  if (found.entry == VALUE_FALSE && argc > 2)
    return hash_table_add(vm, table, argv[1], found.hash, argv[2]);
  return found.entry;
}

// Numbers that a program may keep.

BUILTIN(object_address, "object-address", 1, 1, "object",
        "A number that no other object has, and that lasts as long as the object.") {
  return identity_of(vm, argv[0]);
}

static Value hash_below(Vm *vm, const Value *argv, Equivalence equivalence) {
  int64_t size = range_argument(vm, argv, 1, 1, FIXNUM_MAX);
  return make_fixnum(lasting_hash(vm, argv[0], equivalence) % size);
}

#define HASH_FAMILY(id, equivalence, predicate)                                                 \
  BUILTIN(id, #id, 2, 2, "key size", "A number below size, the same for " predicate " keys.") { \
    return hash_below(vm, argv, equivalence);                                                   \
  }                                                                                             \
  BUILTIN(id##_ref, #id "-ref", 2, 3, "table key [default]",                                    \
          "The value of the " predicate " key; or else the default, or #f.") {                  \
    return look_up(vm, argc, argv, equivalence);                                                \
  }                                                                                             \
  BUILTIN(id##_set, #id "-set!", 3, 3, "table key value",                                       \
          "Gives the " predicate " key a value.") {                                             \
    return store(vm, argv, equivalence);                                                        \
  }                                                                                             \
  BUILTIN(id##_remove, #id "-remove!", 2, 2, "table key", "Takes out the " predicate " key.") { \
    return take_out(vm, argv, equivalence);                                                     \
  }                                                                                             \
  BUILTIN(id##_get_handle, #id "-get-handle", 2, 2, "table key",                                \
          "The table's own pair of the " predicate " key and its value, or #f.") {              \
    return handle(vm, argc, argv, equivalence);                                                 \
  }                                                                                             \
  BUILTIN(id##_create_handle, #id "-create-handle!", 3, 3, "table key value",                   \
          "As " #id "-get-handle, but adds the pair if there is none.") {                       \
    return handle(vm, argc, argv, equivalence);                                                 \
  }

BUILTIN(lasting_ref, "%lasting-ref", 2, 2, "table key",
        "As hashq-ref, for a table whose entries never change, so that native code may keep them.",
        INTRINSIC_LASTING_REF) {
  return look_up(vm, argc, argv, BY_EQ);
}

HASH_FAMILY(hash, BY_EQUAL, "equal?")
HASH_FAMILY(hashv, BY_EQV, "eqv?")
HASH_FAMILY(hashq, BY_EQ, "eq?")

// Whole tables.

BUILTIN(hash_clear, "hash-clear!", 1, 1, "table", "Takes out every entry.") {
  hash_table_clear(vm, table_argument(vm, argv));
  return VALUE_UNSPECIFIED;
}

BUILTIN(hash_size, "%hash-size", 1, 1, "table", "The number of entries.") {
  return table_argument(vm, argv)->count;
}

BUILTIN(hash_handles, "%hash-handles", 1, 1, "table",
        "A vector of the handles, with #f in the gaps. For a weak table they are copies.") {
  const HashTable *table = table_argument(vm, argv);
  if (!table_has(table, TABLE_WEAK))
    return table->entries;
  Value copies = make_vector(vm, (size_t)fixnum_value(table->used), VALUE_FALSE);
  for (size_t i = 0; i < object_length(copies); i++) {
    Value entry = as_vector(table->entries)->items[i];
    if (entry != VALUE_FALSE)
      as_vector(copies)->items[i] = cons(vm, entry_key(table, entry), entry_value(table, entry));
  }
  return copies;
}

// Keys that a program hashes itself. argv[1] is the exact integer that its hash function gave.

static Hash given_hash(const Value *argv) {
  return (Hash){.code = hash_value(argv[1], BY_EQV).code};
}

BUILTIN(hash_candidates, "%hash-candidates", 2, 2, "table hash",
        "The handles with this hash. For a weak table they are copies.") {
  HashTable *table = table_argument(vm, argv);
  Value entries = hash_table_candidates(vm, table, given_hash(argv));
  for (Value rest = entries; table_has(table, TABLE_WEAK) && is_pair(rest); rest = cdr(rest))
    as_pair(rest)->car = cons(vm, entry_key(table, car(rest)), entry_value(table, car(rest)));
  return entries;
}

BUILTIN(hash_add, "%hash-add!", 4, 4, "table hash key value", "Adds a handle, and returns it.") {
  return hash_table_add(vm, table_argument(vm, argv), argv[2], given_hash(argv), argv[3]);
}

BUILTIN(hash_drop, "%hash-drop!", 3, 3, "table hash handle",
        "Takes out the entry that has the very key of a handle, if it is in.") {
  HashTable *table = table_argument(vm, argv);
  Value key = pair_argument(vm, argv, 2)->car;
  Value rest = hash_table_candidates(vm, table, given_hash(argv));
  while (is_pair(rest) && !is_eq(entry_key(table, car(rest)), key))
    rest = cdr(rest);
  if (is_pair(rest))
    hash_table_remove(vm, table, car(rest), given_hash(argv));
  return argv[2];
}

BUILTIN(hash_copy, "%hash-copy", 1, 1, "table", "A new table with the same keys and values.") {
  return hash_table_copy(vm, table_argument(vm, argv));
}
