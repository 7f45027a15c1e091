// Equivalence, and the booleans.
//
// `equal?` alternates between two ways of walking, after Adams and Dybvig, "Efficient
// nondestructive equality checking for trees and graphs" (2008). A quick phase just compares. A
// careful phase also merges the two objects' classes in a union-find forest, and skips objects that
// are in one class already; it ends only after a run of merges. There are fewer merges than
// objects, so the walk ends, and small trees never leave the first quick phase.
#include "vm/hash/equal.h"

#include "vm/array/array.h"
#include "vm/base/map.h"
#include "vm/exec/builtin.h"

enum {
  FIRST_QUICK_FIELDS = 20000,
  QUICK_FIELDS = 2000,
  CAREFUL_MERGES = 20,
  INLINE_DEPTH = 64,
  MOST_SKIPPED_PAIRS = 8,
};

// Fields of two objects that are yet to be compared.
typedef struct Remainder {
  const Value *a;
  const Value *b;
  size_t count;
} Remainder;

typedef struct Comparison {
  Vm *vm;
  ARRAY(Remainder) pending;
  int64_t quick_fields; // Left in this phase.
  int merges;           // In a row, in this careful phase.
  Map parents;
  Value *undecided; // A list of pairs of instances, for methods to compare; or null.
} Comparison;

// Halves the path as it goes.
static Value class_of(const Map *parents, Value object) {
  for (;;) {
    Value *parent = map_find(parents, object);
    if (!parent)
      return object;
    const Value *grandparent = map_find(parents, *parent);
    if (!grandparent)
      return *parent;
    *parent = *grandparent;
    object = *parent;
  }
}

// Returns false if they were in one class already.
static bool merge(Comparison *comparison, Value a, Value b) {
  a = class_of(&comparison->parents, a);
  b = class_of(&comparison->parents, b);
  if (a == b) {
    comparison->merges = 0;
    return false;
  }
  *map_at(&comparison->parents, a) = b;
  if (++comparison->merges == CAREFUL_MERGES) {
    comparison->merges = 0;
    comparison->quick_fields = QUICK_FIELDS;
  }
  return true;
}

static inline bool must_compare_fields(Comparison *comparison, Value a, Value b, size_t count) {
  comparison->quick_fields -= (int64_t)count;
  return LIKELY(comparison->quick_fields > 0) || merge(comparison, a, b);
}

static inline void postpone(Comparison *comparison, const Value *a, const Value *b, size_t count) {
  SCRATCH_PUSH(comparison->vm, comparison->pending, (Remainder){a, b, count});
}

static inline bool have_same_chars(Value a, Value b) {
  const uint32_t *left = as_string(a)->chars;
  const uint32_t *right = as_string(b)->chars;
  size_t length = object_length(a);
  return length == 0 ||
         (left[length - 1] == right[length - 1] && memcmp(left, right, length * sizeof *left) == 0);
}

static const Value *gather_elements(Vm *vm, Value array, size_t size) {
  Value *elements = SCRATCH(vm, Value, size);
  for (size_t i = 0; i < size; i++)
    elements[i] = root_ref(vm, array_root(array), array_place(array, i));
  return elements;
}

// A shared array may equal a whole vector, string or the like.
static bool arrays_may_be_equal(Comparison *comparison, Value a, Value b) {
  if (!is_array(a) || !is_array(b) || !have_same_shape(a, b))
    return false;
  size_t size = array_size(a);
  if (size > 0 && must_compare_fields(comparison, a, b, size))
    postpone(comparison, gather_elements(comparison->vm, a, size),
             gather_elements(comparison->vm, b, size), size);
  return true;
}

// Positions do not count. Identifiers are equal if a binding of one would capture the other.
static bool syntax_may_be_equal(Comparison *comparison, Value a, Value b) {
  const Syntax *left = as_syntax(a);
  const Syntax *right = as_syntax(b);
  if (is_identifier(a) || is_identifier(b))
    return left->content == right->content && left->name == right->name;
  bool are_open = left->content != VALUE_UNBOUND && right->content != VALUE_UNBOUND;
  if (must_compare_fields(comparison, a, b, 1))
    postpone(comparison, are_open ? &left->content : &left->plain,
             are_open ? &right->content : &right->plain, 1);
  return true;
}

// Distinct instances of a class differ, unless a method says otherwise. Where no method can be
// called, as in a hash table, those that may have one are compared by their slots.
static bool instances_may_be_equal(Comparison *comparison, Value a, Value b) {
  Value class = as_record(a)->type;
  if (class != as_record(b)->type || !record_type_has(class, RECORDS_HAVE_EQUALITY))
    return false;
  if (comparison->undecided)
    *comparison->undecided =
        cons(comparison->vm, cons(comparison->vm, a, b), *comparison->undecided);
  else if (must_compare_fields(comparison, a, b, object_length(a)))
    postpone(comparison, as_vector(a)->items, as_vector(b)->items, object_length(a));
  return true;
}

// For distinct values that are not both pairs. It may postpone their fields.
static bool may_be_equal(Comparison *comparison, Value a, Value b) {
  if (tag_of(a) != TAG_OBJECT || tag_of(b) != TAG_OBJECT)
    return is_eqv(a, b);
  if (object_header(a) != object_header(b))
    return is_shared_array(a) || is_shared_array(b) ? arrays_may_be_equal(comparison, a, b)
                                                    : is_eqv(a, b);
  size_t length = object_length(a);
  switch (header_type(object_header(a))) {
  case TYPE_STRING:
    return have_same_chars(a, b);
  case TYPE_BYTEVECTOR:
    return are_alike_kinds(as_bytevector(a)->kind, as_bytevector(b)->kind) &&
           memcmp(as_bytevector(a)->bytes, as_bytevector(b)->bytes, length) == 0;
  case TYPE_SYNTAX:
    return syntax_may_be_equal(comparison, a, b);
  case TYPE_SHARED_ARRAY:
    return arrays_may_be_equal(comparison, a, b);
  case TYPE_POINTER:
    return is_eqv(as_foreign_pointer(a)->address, as_foreign_pointer(b)->address);
  case TYPE_RECORD: // Its first field is its type.
    if (record_type_has(as_record(a)->type, RECORDS_ARE_INSTANCES))
      return instances_may_be_equal(comparison, a, b);
    __attribute__((fallthrough));
  case TYPE_BITVECTOR:
  case TYPE_VECTOR:
    if (length > 0 && must_compare_fields(comparison, a, b, length))
      postpone(comparison, as_vector(a)->items, as_vector(b)->items, length);
    return true;
  default:
    return is_eqv(a, b);
  }
}

// Walks down from two values to two that are not both pairs, and compares those.
static inline bool descend(Comparison *comparison, Value a, Value b) {
  while (a != b) {
    if (!is_pair(a) || !is_pair(b))
      return may_be_equal(comparison, a, b);
    if (!must_compare_fields(comparison, a, b, 2))
      return true;
    if (car(a) == car(b)) {
      a = cdr(a);
      b = cdr(b);
      continue;
    }
    if (cdr(a) != cdr(b))
      postpone(comparison, &as_pair(a)->cdr, &as_pair(b)->cdr, 1);
    a = car(a);
    b = car(b);
  }
  return true;
}

static __attribute__((noinline)) bool walk(Vm *vm, Value a, Value b, Value *undecided) {
  Remainder first_pending[INLINE_DEPTH];
  Comparison comparison = {.vm = vm,
                           .parents = scratch_map(vm),
                           .pending = {first_pending, 0, INLINE_DEPTH},
                           .quick_fields = FIRST_QUICK_FIELDS,
                           .undecided = undecided};
  while (descend(&comparison, a, b)) {
    if (comparison.pending.count == 0)
      return true;
    Remainder *next = &comparison.pending.items[comparison.pending.count - 1];
    a = *next->a++;
    b = *next->b++;
    if (--next->count == 0)
      comparison.pending.count--;
  }
  return false;
}

// Most comparisons of lists end within a few atoms, and are not worth setting up a walk. This
// passes over the first pairs for as long as their cars are the same, and says whether the rest may
// be equal.
static inline bool skip_same_cars(Value *a, Value *b) {
  for (int i = 0; i < MOST_SKIPPED_PAIRS && is_pair(*a) && is_pair(*b); i++) {
    if (car(*a) != car(*b))
      return !(is_fixnum(car(*a)) || is_symbol(car(*a)));
    *a = cdr(*a);
    *b = cdr(*b);
  }
  return true;
}

static inline bool compare(Vm *vm, Value a, Value b, Value *undecided) {
  if (is_string(a) && is_string(b))
    return object_header(a) == object_header(b) && have_same_chars(a, b);
  if (!skip_same_cars(&a, &b))
    return false;
  return a == b || !is_pointer(a) || !is_pointer(b) ? is_eqv(a, b) : walk(vm, a, b, undecided);
}

bool is_equal(Vm *vm, Value a, Value b) {
  return compare(vm, a, b, NULL);
}

// As in Guile, these three take any number of objects.
#define EQUIVALENCE(test, name, summary, intrinsic)             \
  BUILTIN(test, name, 0, MANY, "a b ...", summary, intrinsic) { \
    for (size_t i = 1; i < argc; i++) {                         \
      if (!test(argv[i - 1], argv[i]))                          \
        return VALUE_FALSE;                                     \
    }                                                           \
    return VALUE_TRUE;                                          \
  }

EQUIVALENCE(is_eq, "eq?", "Whether they are the same object.", INTRINSIC_IS_EQ)
EQUIVALENCE(is_eqv, "eqv?", "Whether they are the same object or the same number.",
            INTRINSIC_IS_EQV)

// If all else is equal, the fallback gets the pairs of instances that methods must compare.
BUILTIN(is_equal, "equal?", 0, MANY, "a b ...",
        "Whether they have the same structure and contents.", INTRINSIC_IS_EQUAL) {
  Value undecided = VALUE_NULL;
  for (size_t i = 1; i < argc; i++) {
    if (!compare(vm, argv[i - 1], argv[i], &undecided))
      return VALUE_FALSE;
  }
  if (UNLIKELY(undecided != VALUE_NULL))
    call_instead(vm, builtin_fallback(vm, vm->callee), 1, &undecided);
  return VALUE_TRUE;
}

BUILTIN(negation, "not", 1, 1, "object", "Whether the object is #f.", INTRINSIC_NOT) {
  return make_boolean(counts_as_false(argv[0]));
}

BUILTIN(is_boolean, "boolean?", 1, 1, "object", "Whether the object is #t or #f.",
        INTRINSIC_IS_BOOLEAN) {
  return make_boolean(is_boolean(argv[0]));
}

BUILTIN(booleans_equal, "boolean=?", 1, MANY, "boolean ...", "Whether all are #t or all are #f.") {
  bool same = true;
  for (size_t i = 0; i < argc; i++)
    same &= checked_argument(vm, argv, i, is_boolean, "a boolean") == argv[0];
  return make_boolean(same);
}
