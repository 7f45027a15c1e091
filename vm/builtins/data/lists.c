// Pairs and lists. The procedures that call procedures are in vm/scheme/lists.scm.
//
// No walk here goes round a circular list for ever: it counts the list first, or carries a Walk.
#include "vm/builtins/data/sequence.h"
#include "vm/hash/equal.h"

// Brent's cycle finder: a pair is kept as a landmark each time that the steps have doubled.
typedef struct Walk {
  Value landmark;
  size_t steps;
  size_t next_landmark;
} Walk;

static const Walk new_walk = {.next_landmark = 64}; // Few lists are longer.

static inline bool has_looped(Walk *walk, Value pair) {
  if (UNLIKELY(pair == walk->landmark))
    return true;
  if (UNLIKELY(++walk->steps == walk->next_landmark)) {
    walk->landmark = pair;
    walk->next_landmark *= 2;
  }
  return false;
}

static _Noreturn void raise_not_list(Vm *vm, const Value *argv, size_t index) {
  raise_wrong_type(vm, index, argv[index], "a list");
}

// A list that grows at its end. Its pairs are new, so they need no barrier.
typedef struct Builder {
  Value list;
  Value *end;
} Builder;

static inline void build(Vm *vm, Builder *builder, Value element) {
  *builder->end = cons(vm, element, VALUE_NULL);
  builder->end = &as_pair(*builder->end)->cdr;
}

// Copies the elements of argv[index], and gives what follows its last pair.
static inline Value build_from(Vm *vm, Builder *builder, const Value *argv, size_t index) {
  Walk walk = new_walk;
  Value rest = argv[index];
  for (; is_pair(rest); rest = cdr(rest)) {
    if (has_looped(&walk, rest))
      raise_not_list(vm, argv, index);
    build(vm, builder, car(rest));
  }
  return rest;
}

// Pairs.

BUILTIN(is_pair, "pair?", 1, 1, "object", "Whether the object is a pair.", INTRINSIC_IS_PAIR) {
  return make_boolean(is_pair(argv[0]));
}

BUILTIN(cons, "cons", 2, 2, "first rest", "A new pair.", INTRINSIC_CONS) {
  return cons(vm, argv[0], argv[1]);
}

BUILTIN(car, "car", 1, 1, "pair", "The first field of a pair.", INTRINSIC_CAR) {
  return pair_argument(vm, argv, 0)->car;
}

BUILTIN(cdr, "cdr", 1, 1, "pair", "The second field of a pair.", INTRINSIC_CDR) {
  return pair_argument(vm, argv, 0)->cdr;
}

BUILTIN(set_car, "set-car!", 2, 2, "pair object", "Replaces the first field of a pair.",
        INTRINSIC_SET_CAR) {
  heap_store(vm, &pair_argument(vm, argv, 0)->car, argv[1]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(set_cdr, "set-cdr!", 2, 2, "pair object", "Replaces the second field of a pair.",
        INTRINSIC_SET_CDR) {
  heap_store(vm, &pair_argument(vm, argv, 0)->cdr, argv[1]);
  return VALUE_UNSPECIFIED;
}

// `path` is the letters between c and r, which apply from right to left.
static inline Value follow_path(Vm *vm, const Value *argv, const char *path, size_t length) {
  Value value = checked_argument(vm, argv, 0, is_pair, "a pair");
  for (size_t i = length; i-- > 0;) {
    if (UNLIKELY(!is_pair(value)))
      raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[0]),
                  "expected a pair whose c%sr is a pair as argument 1, got", path + i + 1);
    value = path[i] == 'a' ? car(value) : cdr(value);
  }
  return value;
}

// `steps` is the path as intrinsics.h numbers it.
#define ACCESSOR(path, steps)                                                     \
  BUILTIN(c##path##r, "c" #path "r", 1, 1, "pair",                                \
          "Takes the car for each a and the cdr for each d, from right to left.", \
          INTRINSIC_PAIR_PATH + (steps)) {                                        \
    return follow_path(vm, argv, #path, sizeof #path - 1);                        \
  }
#define TWO_ACCESSORS(path, steps) ACCESSOR(a##path, 2 * (steps)) ACCESSOR(d##path, 2 * (steps) + 1)
#define SIX_ACCESSORS(path, steps) \
  TWO_ACCESSORS(path, steps)       \
  TWO_ACCESSORS(a##path, 2 * (steps)) TWO_ACCESSORS(d##path, 2 * (steps) + 1)
#define ALL_ACCESSORS(path, steps) \
  TWO_ACCESSORS(path, steps)       \
  SIX_ACCESSORS(a##path, 2 * (steps)) SIX_ACCESSORS(d##path, 2 * (steps) + 1)

// From caar to cddddr.
ALL_ACCESSORS(a, 2)
ALL_ACCESSORS(d, 3)

// Making and measuring lists.

BUILTIN(is_null, "null?", 1, 1, "object", "Whether the object is the empty list.",
        INTRINSIC_IS_NULL) {
  return make_boolean(argv[0] == VALUE_NULL);
}

BUILTIN(is_list, "list?", 1, 1, "object", "Whether the object is a list that ends in ().") {
  return make_boolean(list_length(argv[0]) >= 0);
}

BUILTIN(list, "list", 0, MANY, "object ...", "A new list of the arguments.", INTRINSIC_LIST) {
  return make_list(vm, argc, argv);
}

BUILTIN(cons_star, "cons*", 1, MANY, "object ... tail", "As list, but the last is the tail.") {
  Value list = argv[argc - 1];
  for (size_t i = argc - 1; i-- > 0;)
    list = cons(vm, argv[i], list);
  return list;
}

BUILTIN(make_list, "make-list", 1, 2, "length [fill]", "A new list of that length.") {
  Value fill = argc > 1 ? argv[1] : VALUE_NULL;
  Value list = VALUE_NULL;
  for (size_t count = count_argument(vm, argv, 0); count > 0; count--)
    list = cons(vm, fill, list);
  return list;
}

BUILTIN(length, "length", 1, 1, "list", "The number of elements.", INTRINSIC_LENGTH) {
  return make_fixnum((int64_t)list_argument(vm, argv, 0));
}

BUILTIN(list_copy, "list-copy", 1, 1, "list", "New pairs with the same elements and ending.") {
  Builder builder = {VALUE_NULL, &builder.list};
  Value ending = build_from(vm, &builder, argv, 0);
  *builder.end = ending;
  return builder.list;
}

BUILTIN(append, "append", 0, MANY, "list ...",
        "The elements of each list in turn. The last is shared, and may be any object.",
        INTRINSIC_APPEND) {
  if (argc == 0)
    return VALUE_NULL;
  Builder builder = {VALUE_NULL, &builder.list};
  for (size_t i = 0; i + 1 < argc; i++)
    if (!is_list_end(build_from(vm, &builder, argv, i)))
      raise_not_list(vm, argv, i);
  *builder.end = argv[argc - 1];
  return builder.list;
}

// For a pair.
static Value last_pair(Vm *vm, const Value *argv, size_t index) {
  Walk walk = new_walk;
  Value pair = argv[index];
  for (; is_pair(cdr(pair)); pair = cdr(pair))
    if (has_looped(&walk, pair))
      raise_not_list(vm, argv, index);
  return pair;
}

BUILTIN(last_pair, "last-pair", 1, 1, "list", "The last pair of a list; () if it is empty.") {
  if (is_list_end(argv[0]))
    return argv[0];
  pair_argument(vm, argv, 0);
  return last_pair(vm, argv, 0);
}

BUILTIN(append_in_place, "append!", 0, MANY, "list ...", "As append, but reuses the pairs.") {
  if (argc == 0)
    return VALUE_NULL;
  for (size_t i = 0; i + 1 < argc; i++)
    list_argument(vm, argv, i);
  Value result = argv[argc - 1];
  for (size_t i = argc - 1; i-- > 0;) {
    if (is_list_end(argv[i]))
      continue;
    heap_store(vm, &as_pair(last_pair(vm, argv, i))->cdr, result);
    result = argv[i];
  }
  return result;
}

BUILTIN(reverse, "reverse", 1, 1, "list", "A new list of the elements, last first.",
        INTRINSIC_REVERSE) {
  Walk walk = new_walk;
  Value reversed = VALUE_NULL;
  Value rest = argv[0];
  for (; is_pair(rest) && !has_looped(&walk, rest); rest = cdr(rest))
    reversed = cons(vm, car(rest), reversed);
  if (!is_list_end(rest))
    raise_not_list(vm, argv, 0);
  return reversed;
}

BUILTIN(reverse_in_place, "reverse!", 1, 2, "list [tail]",
        "As reverse, but reuses the pairs, and ends in the tail.") {
  list_argument(vm, argv, 0);
  Value reversed = argc > 1 ? argv[1] : VALUE_NULL;
  for (Value rest = argv[0]; is_pair(rest);) {
    Value pair = rest;
    rest = cdr(pair);
    heap_store(vm, &as_pair(pair)->cdr, reversed);
    reversed = pair;
  }
  return reversed;
}

// Indexing.

static _Noreturn void raise_past_end(Vm *vm, const Value *argv) {
  raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[0]), "index %lld is past the end of",
              (long long)fixnum_value(argv[1]));
}

// What follows argv[1] pairs of argv[0], which may be circular.
static Value list_tail(Vm *vm, const Value *argv) {
  const size_t steps_between_checks = 1 << 20;
  Value rest = argv[0];
  if (!is_pair(rest) && !is_list_end(rest) && argv[1] != make_fixnum(0))
    raise_not_list(vm, argv, 0);
  for (size_t count = count_argument(vm, argv, 1); count > 0; count--) {
    if (!is_pair(rest))
      raise_past_end(vm, argv);
    if (count % steps_between_checks == 0)
      check_interrupt(vm);
    rest = cdr(rest);
  }
  return rest;
}

static Pair *indexed_pair(Vm *vm, const Value *argv) {
  Value rest = list_tail(vm, argv);
  if (!is_pair(rest))
    raise_past_end(vm, argv);
  return as_pair(rest);
}

BUILTIN(list_tail, "list-tail", 2, 2, "list count", "The list without its first elements.",
        INTRINSIC_LIST_TAIL) {
  return list_tail(vm, argv);
}

BUILTIN(list_ref, "list-ref", 2, 2, "list index", "The element at an index, from 0.",
        INTRINSIC_LIST_REF) {
  return indexed_pair(vm, argv)->car;
}

BUILTIN(list_set, "list-set!", 3, 3, "list index object", "Replaces an element.") {
  heap_store(vm, &indexed_pair(vm, argv)->car, argv[2]);
  return VALUE_UNSPECIFIED;
}

// Searching argv[1] for argv[0].

static inline bool is_same_word(Value a, Value b) {
  return a == b;
}

// Whether only the value itself can be `eqv?` to it.
static inline bool is_unique(Value value) {
  return is_pointer(value) ? is_symbol(value) : !is_flonum(value);
}

static inline Value find_member(Vm *vm, const Value *argv, bool (*same)(Value, Value)) {
  Walk walk = new_walk;
  Value rest = argv[1];
  for (; is_pair(rest) && !has_looped(&walk, rest); rest = cdr(rest))
    if (same(argv[0], car(rest)))
      return rest;
  if (!is_list_end(rest))
    raise_not_list(vm, argv, 1);
  return VALUE_FALSE;
}

static inline Value find_entry(Vm *vm, const Value *argv, bool (*same)(Value, Value)) {
  Walk walk = new_walk;
  Value rest = argv[1];
  for (; is_pair(rest) && is_pair(car(rest)) && !has_looped(&walk, rest); rest = cdr(rest))
    if (same(argv[0], car(car(rest))))
      return car(rest);
  if (!is_list_end(rest))
    raise_wrong_type(vm, 1, argv[1], "a list of pairs");
  return VALUE_FALSE;
}

BUILTIN(memq, "memq", 2, 2, "object list", "The first tail that starts with the object, or #f.",
        INTRINSIC_MEMQ) {
  return find_member(vm, argv, is_boxed_flonum(argv[0]) ? is_eq : is_same_word);
}

BUILTIN(memv, "memv", 2, 2, "object list", "As memq, but compares with eqv?.", INTRINSIC_MEMV) {
  return is_unique(argv[0]) ? find_member(vm, argv, is_same_word) : find_member(vm, argv, is_eqv);
}

BUILTIN(assq, "assq", 2, 2, "key alist", "The first pair whose car is the key, or #f.",
        INTRINSIC_ASSQ) {
  return find_entry(vm, argv, is_boxed_flonum(argv[0]) ? is_eq : is_same_word);
}

BUILTIN(assv, "assv", 2, 2, "key alist", "As assq, but compares with eqv?.", INTRINSIC_ASSV) {
  return is_unique(argv[0]) ? find_entry(vm, argv, is_same_word) : find_entry(vm, argv, is_eqv);
}
