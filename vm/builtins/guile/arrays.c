// Making Guile's arrays, and reaching their elements. The procedures that work on whole arrays are
// in vm/scheme/guile/arrays.scm.
#include "vm/builtins/guile/array_arguments.h"

static Value array_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_array, "an array");
}

static ElementKind kind_argument(Vm *vm, const Value *argv, size_t index) {
  Value name = argv[index];
  if (name == VALUE_TRUE)
    return ELEMENT_ANY;
  ElementKind kind =
      is_symbol(name) ? element_kind_named(symbol_name(name), object_length(name)) : ELEMENT_ANY;
  if (kind == ELEMENT_ANY || kind == ELEMENT_KIND_COUNT)
    raise_wrong_type(vm, index, name, "a type of element, such as #t or f64,");
  return kind;
}

// Shapes.

static bool is_range(Value bound) {
  return list_length(bound) == 2 && is_fixnum(car(bound)) && is_fixnum(car(cdr(bound))) &&
         fixnum_value(car(cdr(bound))) >= fixnum_value(car(bound)) - 1;
}

static Dimension *add_dimension(Vm *vm, Shape *shape) {
  if (shape->rank == MAX_RANK)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL, "an array has at most %d dimensions", MAX_RANK);
  Dimension *dimension = &shape->dimensions[shape->rank++];
  *dimension = (Dimension){.count = UNKNOWN_COUNT};
  return dimension;
}

// A bound is a count, or a list of the first and last index. It is part of argv[index].
static Dimension *add_bound(Vm *vm, Shape *shape, Value bound, size_t index) {
  Dimension *dimension = add_dimension(vm, shape);
  if (is_range(bound)) {
    dimension->lower = fixnum_value(car(bound));
    dimension->count = fixnum_value(car(cdr(bound))) - dimension->lower + 1;
  } else if (is_fixnum(bound) && fixnum_value(bound) >= 0) {
    dimension->count = fixnum_value(bound);
  } else {
    raise_wrong_type(vm, index, bound, "a count, or a list of the first and last index,");
  }
  return dimension;
}

// Making arrays.

// The fill is argv[index], and the bounds follow it.
static Value filled_array(Vm *vm, size_t argc, const Value *argv, size_t index, ElementKind kind) {
  Shape shape = {0};
  for (size_t i = index + 1; i < argc; i++)
    add_bound(vm, &shape, argv[i], i);
  Value array = make_array(vm, kind, &shape);
  if (argv[index] != VALUE_UNSPECIFIED)
    fill_with_argument(vm, argv, index, array_root(array));
  return array;
}

BUILTIN(make_array, "make-array", 1, MANY, "fill bound ...",
        "A new array. A bound is a count, or a list of the first and last index.") {
  return filled_array(vm, argc, argv, 0, ELEMENT_ANY);
}

BUILTIN(make_typed_array, "make-typed-array", 2, MANY, "type fill bound ...",
        "As `make-array`, for elements of one type, such as f64.") {
  return filled_array(vm, argc, argv, 1, kind_argument(vm, argv, 0));
}

// The shape is argv[index], and the lists follow it.
static Value listed_array(Vm *vm, const Value *argv, size_t index, ElementKind kind) {
  Shape shape = {0};
  if (is_fixnum(argv[index])) {
    for (int64_t rank = range_argument(vm, argv, index, 0, MAX_RANK); rank > 0; rank--)
      add_dimension(vm, &shape);
  } else {
    list_argument(vm, argv, index);
    for (Value rest = argv[index]; is_pair(rest); rest = cdr(rest)) {
      if (is_fixnum(car(rest)))
        add_dimension(vm, &shape)->lower = fixnum_value(car(rest));
      else
        add_bound(vm, &shape, car(rest), index);
    }
  }
  ArrayFault fault;
  Value array = array_from_lists(vm, kind, &shape, argv[index + 1], &fault);
  if (array != VALUE_FALSE)
    return array;
  if (fault.is_element)
    raise_bad_element(vm, kind, fault.culprit, "an element");
  raise_error(vm, ERROR_GENERAL, LIST(vm, fault.culprit), "expected a row of length %zu, got",
              (size_t)fault.count);
}

BUILTIN(from_lists, "list->array", 2, 2, "shape lists",
        "A new array of nested lists. The shape is the rank, or a list of first indices.") {
  return listed_array(vm, argv, 0, ELEMENT_ANY);
}

BUILTIN(typed_from_lists, "list->typed-array", 3, 3, "type shape lists",
        "As `list->array`, for elements of one type, such as f64.") {
  return listed_array(vm, argv, 1, kind_argument(vm, argv, 0));
}

BUILTIN(share, "%share-array", 4, 4, "array offset bounds strides",
        "An array of elements of this one's root, or #f if they would lie outside that.") {
  Value root = array_root(array_argument(vm, argv, 0));
  Value offset = checked_argument(vm, argv, 1, is_fixnum, "a fixnum");
  Shape shape = {0};
  Value bounds = argv[2];
  for (Value strides = argv[3]; is_pair(bounds); bounds = cdr(bounds), strides = cdr(strides)) {
    if (!is_pair(strides) || !is_fixnum(car(strides)))
      return VALUE_FALSE;
    add_bound(vm, &shape, car(bounds), 2)->stride = fixnum_value(car(strides));
  }
  return make_shared_array(vm, root, fixnum_value(offset), &shape);
}

// What an array is.

BUILTIN(is_array, "array?", 1, 1, "object",
        "Whether it is an array, as vectors, strings, bit vectors and bytevectors are.") {
  return make_boolean(is_array(argv[0]));
}

BUILTIN(rank, "array-rank", 1, 1, "array", "The number of dimensions; 0 for what is no array.") {
  return make_fixnum(is_array(argv[0]) ? (int64_t)array_rank(argv[0]) : 0);
}

BUILTIN(type, "array-type", 1, 1, "array", "The type of the elements: a symbol, or #t for any.") {
  ElementKind kind = array_kind(array_argument(vm, argv, 0));
  return kind == ELEMENT_ANY ? VALUE_TRUE : intern_c(vm, element_types[kind].name);
}

BUILTIN(type_code, "array-type-code", 1, 1, "array", "The type of the elements, as a number.") {
  return make_fixnum(array_kind(array_argument(vm, argv, 0)));
}

BUILTIN(length, "array-length", 1, 1, "array", "The number of indices in the first dimension.") {
  if (array_rank(array_argument(vm, argv, 0)) == 0)
    raise_wrong_type(vm, 0, argv[0], "an array with a dimension");
  return make_fixnum(array_dimension(argv[0], 0).count);
}

BUILTIN(shape, "array-shape", 1, 1, "array", "The first and last index of each dimension.") {
  Value shape = VALUE_NULL;
  for (size_t i = array_rank(array_argument(vm, argv, 0)); i-- > 0;) {
    Dimension dimension = array_dimension(argv[0], i);
    Value last = make_integer(vm, dimension.lower + dimension.count - 1);
    shape = cons(vm, LIST(vm, make_fixnum(dimension.lower), last), shape);
  }
  return shape;
}

BUILTIN(root, "shared-array-root", 1, 1, "array", "The vector that holds the elements.") {
  return array_root(array_argument(vm, argv, 0));
}

BUILTIN(offset, "shared-array-offset", 1, 1, "array", "The first element's index in the root.") {
  return make_fixnum(array_offset(array_argument(vm, argv, 0)));
}

BUILTIN(increments, "shared-array-increments", 1, 1, "array",
        "For each dimension, how far apart two neighbours are in the root.") {
  Value strides = VALUE_NULL;
  for (size_t i = array_rank(array_argument(vm, argv, 0)); i-- > 0;)
    strides = cons(vm, make_fixnum(array_dimension(argv[0], i).stride), strides);
  return strides;
}

// Elements.

// The place in the array argv[0] for the indices from argv[first] on.
static size_t place_arguments(Vm *vm, size_t argc, const Value *argv, size_t first) {
  Value array = array_argument(vm, argv, 0);
  if (UNLIKELY(argc - first != array_rank(array)))
    raise_error(vm, ERROR_GENERAL, LIST(vm, make_fixnum((int64_t)(argc - first))),
                "expected as many indices as the rank, %zu, got", array_rank(array));
  size_t place = (size_t)array_offset(array);
  for (size_t i = first; i < argc; i++) {
    Dimension dimension = array_dimension(array, i - first);
    int64_t last = dimension.lower + dimension.count - 1;
    int64_t index = range_argument(vm, argv, i, dimension.lower, last);
    place += (size_t)(index - dimension.lower) * (size_t)dimension.stride;
  }
  return place;
}

BUILTIN(ref, "array-ref", 1, MANY, "array index ...", "The element at these indices.") {
  return root_ref(vm, array_root(argv[0]), place_arguments(vm, argc, argv, 1));
}

BUILTIN(set, "array-set!", 2, MANY, "array value index ...", "Replaces an element.") {
  return store_argument(vm, argv, 1, array_root(argv[0]), place_arguments(vm, argc, argv, 2));
}

BUILTIN(fill, "array-fill!", 2, 2, "array value", "Replaces every element.") {
  fill_with_argument(vm, argv, 1, array_argument(vm, argv, 0));
  return VALUE_UNSPECIFIED;
}

BUILTIN(size, "%array-size", 1, 1, "array", "The number of elements.") {
  return make_fixnum((int64_t)array_size(array_argument(vm, argv, 0)));
}

static size_t ordinal_argument(Vm *vm, const Value *argv) {
  int64_t size = (int64_t)array_size(array_argument(vm, argv, 0));
  return array_place(argv[0], (size_t)range_argument(vm, argv, 1, 0, size - 1));
}

BUILTIN(nth, "%array-nth", 2, 2, "array ordinal", "An element, with the last index fastest.") {
  return root_ref(vm, array_root(argv[0]), ordinal_argument(vm, argv));
}

BUILTIN(set_nth, "%array-nth-set!", 3, 3, "array ordinal value", "Replaces such an element.") {
  if (!root_set(vm, array_root(argv[0]), ordinal_argument(vm, argv), argv[2]))
    raise_bad_element(vm, array_kind(argv[0]), argv[2], "an element");
  return VALUE_UNSPECIFIED;
}
