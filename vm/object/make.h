// Constructors for the common objects. All allocate; none collects.
#pragma once

#include "vm/object/heap.h"

static inline Value cons(Vm *vm, Value first, Value rest) {
  Pair *pair = heap_allocate(vm, sizeof(Pair));
  pair->car = first;
  pair->cdr = rest;
  return (uintptr_t)pair + TAG_PAIR;
}

static inline Value make_flonum(Vm *vm, double number) {
  Value immediate = flonum_encode(number);
  if (LIKELY(tag_of(immediate) == TAG_FLONUM))
    return immediate;
  Flonum *boxed = allocate_object(vm, TYPE_FLONUM, FIELD_COUNT(Flonum));
  boxed->number = number;
  return tag_object(boxed);
}

Value make_list(Vm *vm, size_t count, const Value *items);
#define LIST(vm, ...) \
  make_list(vm, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value), (Value[]){__VA_ARGS__})

Value make_vector(Vm *vm, size_t length, Value fill);
Value make_box(Vm *vm, Value value);
Value make_weak(Vm *vm, Value target);

// The caller fills in the bytes.
Value make_bytevector(Vm *vm, size_t length);

Value bytevector_from_bytes(Vm *vm, const uint8_t *bytes, size_t length);

// A bytevector of memory outside the heap. It keeps `owner`, which may be any value, alive.
Value make_bytevector_view(Vm *vm, uint8_t *bytes, size_t length, Value owner);

// Moves a bytevector's bytes, once, to where they stay for as long as it lives.
uint8_t *bytevector_pin(Vm *vm, Value bytevector);

// The one value that stands for `count` results.
Value make_values(Vm *vm, size_t count, const Value *items);

// The caller fills in the free variables.
Value make_closure(Vm *vm, Code *code, size_t free_count);

// The resource owns `data`.
Value make_resource(Vm *vm, const ResourceClass *class, void *data);

// Bytes that are not UTF-8 become U+FFFD.
Value string_from_utf8(Vm *vm, const char *bytes, size_t length);
Value string_from_c(Vm *vm, const char *text);

// NUL-terminated, in scratch memory. `length` may be null.
char *string_to_utf8(Vm *vm, Value string, size_t *length);

Value intern(Vm *vm, const char *utf8, size_t length);
Value intern_c(Vm *vm, const char *name);                      // The symbol is pinned.
Value intern_keyword(Vm *vm, const char *utf8, size_t length); // The name has no `#:`.

// The length of a proper list; -1 for a dotted or circular one.
int64_t list_length(Value list);

// Builds a list from its front. It starts as EMPTY_LIST_BUILDER; no collection may come between.
typedef struct ListBuilder {
  Value head;
  Value last;
} ListBuilder;

#define EMPTY_LIST_BUILDER ((ListBuilder){VALUE_NULL, VALUE_NULL})

// Ends the list with `tail`, and returns it.
static inline Value list_finish(ListBuilder *list, Value tail) {
  if (list->last == VALUE_NULL)
    list->head = tail;
  else
    as_pair(list->last)->cdr = tail;
  return list->head;
}

static inline void list_add(Vm *vm, ListBuilder *list, Value item) {
  Value pair = cons(vm, item, VALUE_NULL);
  list_finish(list, pair);
  list->last = pair;
}
