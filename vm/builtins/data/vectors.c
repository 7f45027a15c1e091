// Vectors. Their predicate, length, copying and joining are in sequences.c.
#include "vm/builtins/data/sequence.h"

BUILTIN(make_vector, "make-vector", 1, 2, "length [fill]", "A new vector of that length.",
        INTRINSIC_MAKE_VECTOR) {
  size_t length = count_argument(vm, argv, 0);
  Value fill = argc > 1 ? argv[1] : VALUE_UNSPECIFIED;
  return length < LARGE_BYTES / sizeof(Value) ? make_vector(vm, length, fill)
                                              : heap_make_large_vector(vm, length, fill);
}

BUILTIN(vector, "vector", 0, MANY, "object ...", "A new vector of the arguments.",
        INTRINSIC_VECTOR) {
  Vector *vector = allocate_object(vm, TYPE_VECTOR, argc);
  for (size_t i = 0; i < argc; i++)
    vector->items[i] = argv[i];
  return tag_object(vector);
}

BUILTIN(vector_ref, "vector-ref", 2, 2, "vector index", "The element at an index, from 0.",
        INTRINSIC_VECTOR_REF) {
  const Vector *vector = vector_argument(vm, argv, 0);
  return vector->items[index_argument(vm, argv, 1, vector->header)];
}

BUILTIN(vector_set, "vector-set!", 3, 3, "vector index object", "Replaces an element.",
        INTRINSIC_VECTOR_SET) {
  Vector *vector = vector_argument(vm, argv, 0);
  heap_store(vm, &vector->items[index_argument(vm, argv, 1, vector->header)], argv[2]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(vector_fill, "vector-fill!", 2, 4, "vector fill [start [end]]",
        "Replaces the elements from start up to end.") {
  Vector *vector = vector_argument(vm, argv, 0);
  Span span = span_arguments(vm, argc, argv, 2, vector->header);
  Value fill = argv[1];
  for (size_t i = 0; i < span.count; i++)
    vector->items[span.start + i] = fill;
  if (is_young(vm, fill))
    heap_note_stores(vm, vector->items + span.start, span.count);
  return VALUE_UNSPECIFIED;
}

BUILTIN(vector_to_list, "vector->list", 1, 3, "vector [start [end]]",
        "A list of the elements from start up to end.") {
  const Vector *vector = vector_argument(vm, argv, 0);
  Span span = span_arguments(vm, argc, argv, 1, vector->header);
  return make_list(vm, span.count, vector->items + span.start);
}

BUILTIN(list_to_vector, "list->vector", 1, 1, "list", "A new vector of the list's elements.") {
  Vector *vector = allocate_object(vm, TYPE_VECTOR, list_argument(vm, argv, 0));
  Value *item = vector->items;
  for (Value rest = argv[0]; is_pair(rest); rest = cdr(rest))
    *item++ = car(rest);
  return tag_object(vector);
}
