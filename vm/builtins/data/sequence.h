// What the procedures on vectors, strings and bytevectors share: indices, ranges and ordering.
#pragma once

#include "vm/exec/builtin.h"
#include "vm/number/number.h"

// The elements from `start` up to, but not including, `start + count`.
typedef struct Span {
  size_t start;
  size_t count;
} Span;

// argv[index], as a number of elements.
static inline size_t count_argument(Vm *vm, const Value *argv, size_t index) {
  if (UNLIKELY(!is_fixnum(argv[index]) || fixnum_value(argv[index]) < 0))
    raise_not_count(vm, index, argv[index]);
  return (size_t)fixnum_value(argv[index]);
}

// argv[index], as the index of an element of the object with this header.
static inline size_t index_argument(Vm *vm, const Value *argv, size_t index, Header header) {
  return (size_t)range_argument(vm, argv, index, 0, (int64_t)header_length(header) - 1);
}

// The optional `start` and `end` at argv[index] and after it, within the object with this header.
static inline Span span_arguments(Vm *vm, size_t argc, const Value *argv, size_t index,
                                  Header header) {
  int64_t length = (int64_t)header_length(header);
  int64_t start = index < argc ? range_argument(vm, argv, index, 0, length) : 0;
  int64_t end = index + 1 < argc ? range_argument(vm, argv, index + 1, start, length) : length;
  return (Span){(size_t)start, (size_t)(end - start)};
}

static inline uint8_t byte_argument(Vm *vm, const Value *argv, size_t index) {
  return (uint8_t)range_argument(vm, argv, index, 0, UINT8_MAX);
}

static inline Order order_of(int64_t a, int64_t b) {
  if (a == b)
    return ORDER_EQUAL;
  return a < b ? ORDER_LESS : ORDER_GREATER;
}

// X(identifier, ending of the name, the Order that makes it true, in words)
#define ORDERINGS(X)                                                 \
  X(EQUAL, "=?", ORDER_EQUAL, "the same as")                         \
  X(LESS, "<?", ORDER_LESS, "before")                                \
  X(GREATER, ">?", ORDER_GREATER, "after")                           \
  X(LESS_OR_EQUAL, "<=?", ORDER_LESS | ORDER_EQUAL, "no later than") \
  X(GREATER_OR_EQUAL, ">=?", ORDER_GREATER | ORDER_EQUAL, "no earlier than")
