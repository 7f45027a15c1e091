// Guile's arrays. An array is a root, which then has one dimension that starts at 0, or a
// SharedArray, which maps indices to places in a root.
#pragma once

#include "vm/array/root.h"

enum {
  MAX_RANK = 64,
  UNKNOWN_COUNT = -1,
};

typedef struct Dimension {
  int64_t lower; // The first index.
  int64_t count;
  int64_t stride; // How far apart the places of two neighbours are.
} Dimension;

typedef struct Shape {
  size_t rank;
  Dimension dimensions[MAX_RANK];
} Shape;

static inline bool is_array(Value value) {
  return is_shared_array(value) || is_root(value);
}

static inline Value array_root(Value array) {
  return is_shared_array(array) ? as_shared_array(array)->root : array;
}

static inline ElementKind array_kind(Value array) {
  return root_kind(array_root(array));
}

// The place of the first element.
static inline int64_t array_offset(Value array) {
  return is_shared_array(array) ? fixnum_value(as_shared_array(array)->offset) : 0;
}

static inline size_t array_rank(Value array) {
  if (!is_shared_array(array))
    return 1;
  return (object_length(array) - FIELD_COUNT(SharedArray)) * sizeof(Value) / sizeof(SharedAxis);
}

static inline Dimension array_dimension(Value array, size_t index) {
  if (!is_shared_array(array))
    return (Dimension){0, (int64_t)root_length(array), 1};
  const SharedAxis *axis = &as_shared_array(array)->axes[index];
  return (Dimension){fixnum_value(axis->lower), fixnum_value(axis->count),
                     fixnum_value(axis->stride)};
}

// The number of elements.
size_t array_size(Value array);

// The place of the element with this ordinal, counting from 0 with the last index running fastest.
size_t array_place(Value array, size_t ordinal);

// Whether they hold alike kinds of element, and have the same bounds.
bool have_same_shape(Value a, Value b);

// A new array, with elements as make_root() leaves them. It sets the shape's strides.
Value make_array(Vm *vm, ElementKind kind, Shape *shape);

// An array of some of a root's elements; or #f if it would reach outside the root.
Value make_shared_array(Vm *vm, Value root, int64_t offset, const Shape *shape);

// Why nested lists make no array.
typedef struct ArrayFault {
  Value culprit;
  bool is_element; // If not, it stands where a list of `count` items should.
  int64_t count;
} ArrayFault;

// A new array of the items of lists, nested as deep as the rank; or #f, with `fault` set. It works
// out each count in the shape that is UNKNOWN_COUNT.
Value array_from_lists(Vm *vm, ElementKind kind, Shape *shape, Value lists, ArrayFault *fault);
