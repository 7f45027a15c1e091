// Hashing by contents. A structure is walked in one fixed order for a fixed number of steps, so
// structures that are `equal?` hash alike even if they share or cycle differently.
#include "vm/hash/hash.h"

#include "vm/array/array.h"

#include <math.h>
#include <stdlib.h>

enum {
  MOST_PARTS = 128, // Elements and fields of one structure, at any depth.
};

typedef struct Hasher {
  uint64_t state;
  int parts_left;
  bool met_identity; // Some part is compared by identity, and so was left out.
} Hasher;

static inline void absorb(Hasher *hasher, uint64_t word) {
  hasher->state = hash_step(hasher->state, word);
}

static void absorb_bytes(Hasher *hasher, const void *memory, size_t count) {
  const uint8_t *bytes = memory;
  uint64_t word;
  for (; count >= sizeof word; bytes += sizeof word, count -= sizeof word) {
    memcpy(&word, bytes, sizeof word);
    absorb(hasher, word);
  }
  for (word = count; count > 0; count--)
    word = word << 8 | *bytes++;
  absorb(hasher, word);
}

static void absorb_value(Hasher *hasher, Value value);

static inline void absorb_part(Hasher *hasher, Value part) {
  hasher->parts_left--;
  if (is_fixnum(part))
    absorb(hasher, part);
  else
    absorb_value(hasher, part);
}

static void absorb_fields(Hasher *hasher, const Value *fields, size_t count) {
  absorb(hasher, count);
  for (size_t i = 0; i < count && hasher->parts_left > 0; i++)
    absorb_part(hasher, fields[i]);
}

// The byte at this index of a string, bit vector or bytevector with the array's elements.
static uint8_t gathered_byte(Value array, size_t index, size_t element_size) {
  Value root = array_root(array);
  if (is_bitvector(root)) {
    uint8_t byte = 0;
    for (size_t i = index * CHAR_BIT; i < array_size(array) && i / CHAR_BIT == index; i++)
      byte |= bitvector_bit(root, array_place(array, i)) << i % CHAR_BIT;
    return byte;
  }
  const uint8_t *bytes =
      is_string(root) ? (const uint8_t *)as_string(root)->chars : as_bytevector(root)->bytes;
  return bytes[array_place(array, index / element_size) * element_size + index % element_size];
}

// A shared array hashes as would a root with just its elements, which may be `equal?` to it.
static void absorb_shared_array(Hasher *hasher, Value array) {
  size_t size = array_size(array);
  Value root = array_root(array);
  if (is_vector(root)) {
    absorb(hasher, size);
    for (size_t i = 0; i < size && hasher->parts_left > 0; i++)
      absorb_part(hasher, as_vector(root)->items[array_place(array, i)]);
    return;
  }
  size_t element_size = is_string(root) ? sizeof(uint32_t) : element_types[root_kind(root)].size;
  size_t count = is_bitvector(root) ? (size + CHAR_BIT - 1) / CHAR_BIT : size * element_size;
  uint64_t word = 0;
  for (size_t i = 0; i < count; i++) {
    ((uint8_t *)&word)[i % sizeof word] = gathered_byte(array, i, element_size);
    if ((i + 1) % sizeof word == 0)
      absorb(hasher, word);
  }
  absorb_bytes(hasher, &word, count % sizeof word);
}

static void absorb_object(Hasher *hasher, Value object) {
  size_t length = object_length(object);
  switch (header_type(object_header(object))) {
  case TYPE_SYMBOL:
  case TYPE_KEYWORD:
    absorb(hasher, as_symbol(object)->hash);
    break;
  case TYPE_STRING:
    absorb_bytes(hasher, as_string(object)->chars, length * sizeof(uint32_t));
    break;
  case TYPE_BYTEVECTOR:
    absorb_bytes(hasher, as_bytevector(object)->bytes, length);
    break;
  case TYPE_BIGNUM:
    absorb_bytes(hasher, as_bignum(object)->limbs,
                 (size_t)llabs(as_bignum(object)->size) * sizeof(uint64_t));
    break;
  case TYPE_POINTER:
    absorb_value(hasher, as_foreign_pointer(object)->address);
    break;
  case TYPE_SYNTAX:
    absorb(hasher, is_identifier(object) ? as_symbol(identifier_symbol(object))->hash : 0);
    break;
  case TYPE_SHARED_ARRAY:
    absorb_shared_array(hasher, object);
    break;
  case TYPE_BITVECTOR:
    absorb_object(hasher, as_bitvector(object)->bytes);
    break;
  case TYPE_RATIO:
  case TYPE_COMPLEX:
  case TYPE_VECTOR:
  case TYPE_RECORD:
    absorb_fields(hasher, as_vector(object)->items, length);
    break;
  case TYPE_RECORD_TYPE:
    // Only a vtable's name can change.
    if (as_record_type(object)->field_names != VALUE_FALSE)
      absorb(hasher, as_symbol(as_record_type(object)->name)->hash);
    break;
  default: // Compared by identity, which a part cannot show, since its address may change.
    hasher->met_identity = true;
    absorb(hasher, object_header(object));
  }
}

static void absorb_value(Hasher *hasher, Value value) {
  for (; is_pair(value); value = cdr(value)) {
    if (hasher->parts_left <= 0)
      return;
    hasher->state += TAG_PAIR;
    absorb_part(hasher, car(value));
  }
  if (is_flonum(value)) {
    double number = isnan(flonum_value(value)) ? NAN : flonum_value(value);
    absorb(hasher, flonum_encode(number));
  } else if (tag_of(value) == TAG_OBJECT) {
    absorb_object(hasher, value);
  } else {
    hasher->met_identity |= is_procedure(value);
    absorb(hasher, is_procedure(value) ? TAG_CLOSURE : value);
  }
}

static bool is_hashed_by_contents(Value value, Equivalence equivalence) {
  if (equivalence == BY_EQUAL &&
      (is_structure(value) || is_array(value) || is_syntax(value) || is_foreign_pointer(value)))
    return true;
  return !is_pointer(value) || is_keyword(value) || is_boxed_flonum(value) ||
         (equivalence != BY_EQ && is_number(value));
}

Hash hash_slowly(Value value, Equivalence equivalence) {
  if (!is_hashed_by_contents(value, equivalence))
    return hash_address(value);
  Hasher hasher = {.parts_left = MOST_PARTS};
  absorb_value(&hasher, value);
  return (Hash){hash_word(hasher.state), .partial = hasher.parts_left <= 0 || hasher.met_identity};
}
