// The shapes of arrays, and making them.
#include "vm/array/array.h"

#include "vm/exec/error.h"

size_t array_size(Value array) {
  size_t size = 1;
  for (size_t i = 0; i < array_rank(array); i++)
    size *= (size_t)array_dimension(array, i).count;
  return size;
}

size_t array_place(Value array, size_t ordinal) {
  int64_t place = array_offset(array);
  for (size_t i = array_rank(array); i-- > 0;) {
    Dimension dimension = array_dimension(array, i);
    if (i == 0) // What is left is its index, with no division.
      return (size_t)(place + (int64_t)ordinal * dimension.stride);
    place += (int64_t)(ordinal % (size_t)dimension.count) * dimension.stride;
    ordinal /= (size_t)dimension.count;
  }
  return (size_t)place;
}

bool have_same_shape(Value a, Value b) {
  if (array_rank(a) != array_rank(b) || !are_alike_kinds(array_kind(a), array_kind(b)))
    return false;
  for (size_t i = 0; i < array_rank(a); i++) {
    Dimension left = array_dimension(a, i);
    Dimension right = array_dimension(b, i);
    if (left.lower != right.lower || left.count != right.count)
      return false;
  }
  return true;
}

// The number of elements. Every product of some of the counts is a fixnum, or this raises.
static int64_t checked_size(Vm *vm, const Shape *shape) {
  int64_t product = 1;
  bool is_empty = false;
  for (size_t i = 0; i < shape->rank; i++) {
    int64_t count = shape->dimensions[i].count;
    is_empty |= count == 0;
    if (count > 0 && (__builtin_mul_overflow(product, count, &product) || !fits_fixnum(product)))
      raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL, "the array would have too many elements");
  }
  return is_empty ? 0 : product;
}

static bool lies_within(Value root, int64_t offset, const Shape *shape) {
  __int128 first = offset;
  __int128 last = offset;
  for (size_t i = 0; i < shape->rank; i++) {
    __int128 reach = (__int128)(shape->dimensions[i].count - 1) * shape->dimensions[i].stride;
    *(reach < 0 ? &first : &last) += reach;
  }
  return first >= 0 && last < (int64_t)root_length(root);
}

Value make_shared_array(Vm *vm, Value root, int64_t offset, const Shape *shape) {
  if (checked_size(vm, shape) > 0 && !lies_within(root, offset, shape))
    return VALUE_FALSE;
  const Dimension *first = &shape->dimensions[0];
  if (shape->rank == 1 && offset == 0 && first->lower == 0 && first->stride == 1 &&
      first->count == (int64_t)root_length(root))
    return root;
  size_t length = FIELD_COUNT(SharedArray) + shape->rank * sizeof(SharedAxis) / sizeof(Value);
  SharedArray *array = allocate_object(vm, TYPE_SHARED_ARRAY, length);
  array->root = root;
  array->offset = make_fixnum(offset);
  for (size_t i = 0; i < shape->rank; i++) {
    const Dimension *dimension = &shape->dimensions[i];
    array->axes[i] = (SharedAxis){make_fixnum(dimension->lower), make_fixnum(dimension->count),
                                  make_fixnum(dimension->stride)};
  }
  return tag_object(array);
}

Value make_array(Vm *vm, ElementKind kind, Shape *shape) {
  Value root = make_root(vm, kind, (size_t)checked_size(vm, shape));
  int64_t stride = 1;
  for (size_t i = shape->rank; i-- > 0;) {
    shape->dimensions[i].stride = stride;
    stride *= shape->dimensions[i].count;
  }
  return make_shared_array(vm, root, 0, shape);
}

// From lists.

typedef struct Filling {
  Vm *vm;
  const Shape *shape;
  Value root;
  size_t place;
  ArrayFault *fault;
} Filling;

static bool fill_from(Filling *filling, Value lists, size_t depth) {
  if (depth == filling->shape->rank) {
    *filling->fault = (ArrayFault){lists, .is_element = true};
    return root_set(filling->vm, filling->root, filling->place++, lists);
  }
  *filling->fault = (ArrayFault){lists, .count = filling->shape->dimensions[depth].count};
  if (list_length(lists) != filling->fault->count)
    return false;
  for (; is_pair(lists); lists = cdr(lists))
    if (!fill_from(filling, car(lists), depth + 1))
      return false;
  return true;
}

Value array_from_lists(Vm *vm, ElementKind kind, Shape *shape, Value lists, ArrayFault *fault) {
  Value row = lists;
  for (size_t i = 0; i < shape->rank; i++) {
    int64_t length = list_length(row);
    if (shape->dimensions[i].count == UNKNOWN_COUNT)
      shape->dimensions[i].count = length > 0 ? length : 0;
    row = is_pair(row) ? car(row) : VALUE_NULL;
  }
  Value array = make_array(vm, kind, shape);
  Filling filling = {vm, shape, array_root(array), 0, fault};
  return fill_from(&filling, lists, 0) ? array : VALUE_FALSE;
}
