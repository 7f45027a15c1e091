// Structures that are `equal?` may share or cycle differently, so a hash must depend only on the
// tree that a structure unfolds to. If that tree is finite, each list, vector or record is hashed
// from the hashes of its parts, which are remembered so that a shared part is walked once. If it is
// infinite, a fixed number of its parts are hashed, breadth first.
#include "vm/hash/lasting_hash.h"

#include "vm/base/assert.h"
#include "vm/base/map.h"
#include "vm/hash/hash_table.h"

enum {
  MOST_CIRCULAR_PARTS = 2048
};

// Identity.

typedef struct Identities {
  Value table; // Weak in its keys; a root once it is not zero.
  int64_t count;
} Identities;

static void destroy_identities(Vm *vm, void *state) {
  heap_remove_root(vm, &((Identities *)state)->table);
}

Value identity_of(Vm *vm, Value object) {
  static const ExtensionClass identities_class = {sizeof(Identities), destroy_identities};
  Identities *identities = vm_extension(vm, &identities_class);
  if (!identities->table) {
    identities->table = make_hash_table(vm, 0, TABLE_WEAK_KEYS);
    heap_add_root(vm, &identities->table);
  }
  HashTable *table = as_hash_table(identities->table);
  hash_table_settle(vm, table);
  Lookup found = hash_table_find(vm, table, object, hash_value(object, BY_EQ), BY_EQ);
  if (found.entry != VALUE_FALSE)
    return cdr(found.entry);
  return cdr(hash_table_add(vm, table, object, found.hash, make_fixnum(++identities->count)));
}

uint32_t lasting_hash(Vm *vm, Value value, Equivalence equivalence) {
  if (is_fixnum(value) || is_symbol(value)) // A program's own table needs these well scattered.
    return hash_word(is_fixnum(value) ? value : as_symbol(value)->hash);
  Hash hash = hash_value(value, equivalence);
  if (hash.partial && is_structure(value))
    return hash_whole(vm, value);
  return hash.moves ? hash_word(identity_of(vm, value)) : hash.code;
}

// What a structure adds to a hash apart from its parts: its kind and its size.
static uint64_t shape_of(Value structure) {
  return is_pair(structure) ? TAG_PAIR : object_header(structure);
}

// Circular structures.

static uint32_t hash_nearest_parts(Vm *vm, Value structure) {
  Value queue[MOST_CIRCULAR_PARTS];
  size_t end = 0;
  queue[end++] = structure;
  uint64_t state = 0;
  for (size_t next = 0; next < end; next++) {
    Value part = queue[next];
    if (!is_structure(part)) {
      state = hash_step(state, lasting_hash(vm, part, BY_EQUAL));
      continue;
    }
    state = hash_step(state, shape_of(part));
    const Value *fields = is_pair(part) ? (Value *)as_pair(part) : as_vector(part)->items;
    size_t count = is_pair(part) ? 2 : object_length(part);
    for (size_t i = 0; i < count && end < MOST_CIRCULAR_PARTS; i++)
      queue[end++] = fields[i];
  }
  return hash_word(state);
}

// Finite structures.

// A structure whose parts are being hashed. Those of a list are its elements, and then its tail.
typedef struct OpenStructure {
  Value structure;
  uint64_t state;
  size_t taken;   // How many parts have been hashed.
  Value rest;     // Of a list: what follows those parts, or VALUE_UNBOUND after the tail.
  Value landmark; // Of a list: an earlier pair, which `rest` comes back to if the list is circular.
} OpenStructure;

// What HashWalk.seen holds for a structure that is open. For one that is closed, it holds the final
// state with SEEN_CLOSED set.
enum {
  SEEN_OPEN = 1,
  SEEN_CLOSED = 2
};

typedef struct HashWalk {
  ARRAY(OpenStructure) open;
  Map seen;
  bool circular;
} HashWalk;

// Returns VALUE_UNBOUND if there are no more. It finds a cycle of cdrs by Brent's method.
static Value take_part(HashWalk *walk, OpenStructure *open) {
  size_t index = open->taken++;
  if (!is_pair(open->structure))
    return index < object_length(open->structure) ? as_vector(open->structure)->items[index]
                                                  : VALUE_UNBOUND;
  Value rest = open->rest;
  if (!is_pair(rest)) {
    open->rest = VALUE_UNBOUND;
    return rest;
  }
  if ((index & (index + 1)) == 0)
    open->landmark = rest;
  open->rest = cdr(rest);
  walk->circular |= open->rest == open->landmark;
  return car(rest);
}

static void absorb_into_newest(HashWalk *walk, uint64_t word) {
  OpenStructure *newest = &walk->open.items[walk->open.count - 1];
  newest->state = hash_step(newest->state, word);
}

static void enter_structure(Vm *vm, HashWalk *walk, Value structure) {
  uint64_t *seen = map_at(&walk->seen, structure);
  if (*seen & SEEN_CLOSED) {
    absorb_into_newest(walk, *seen);
  } else if (*seen == SEEN_OPEN) {
    walk->circular = true;
  } else {
    *seen = SEEN_OPEN;
    SCRATCH_PUSH(vm, walk->open,
                 (OpenStructure){structure, shape_of(structure), .rest = structure});
  }
}

uint32_t hash_whole(Vm *vm, Value structure) {
  ASSERT(is_structure(structure));
  HashWalk walk = {.seen = scratch_map(vm)};
  enter_structure(vm, &walk, structure);
  while (!walk.circular) {
    OpenStructure *newest = &walk.open.items[walk.open.count - 1];
    Value part = take_part(&walk, newest);
    if (is_structure(part)) {
      enter_structure(vm, &walk, part);
    } else if (part != VALUE_UNBOUND) {
      absorb_into_newest(&walk, lasting_hash(vm, part, BY_EQUAL));
    } else {
      uint64_t result = newest->state | SEEN_CLOSED;
      if (--walk.open.count == 0)
        return hash_word(result);
      *map_at(&walk.seen, newest->structure) = result;
      absorb_into_newest(&walk, result);
    }
  }
  return hash_nearest_parts(vm, structure);
}
