// Copying and joining, which are the same for vectors, strings and bytevectors but for the size
// of an element. Each function is inlined with its type known.
#include "vm/builtins/data/sequence.h"

static inline Header sequence_argument(Vm *vm, const Value *argv, size_t index, ObjectType type) {
  static const char *const expected[] = {
      [TYPE_VECTOR] = "a vector", [TYPE_STRING] = "a string", [TYPE_BYTEVECTOR] = "a bytevector"};
  if (UNLIKELY(!has_type(argv[index], type)))
    raise_wrong_type(vm, index, argv[index], expected[type]);
  return object_header(argv[index]);
}

static inline void *element_address(Value sequence, size_t index, ObjectType type) {
  uint8_t *elements = type == TYPE_BYTEVECTOR ? as_bytevector(sequence)->bytes
                                              : (uint8_t *)as_object(sequence) + sizeof(Header);
  return elements + index * object_layouts[type].unit;
}

static inline void move_elements(Value to, size_t at, Value from, Span span, ObjectType type) {
  memmove(element_address(to, at, type), element_address(from, span.start, type),
          span.count * object_layouts[type].unit);
}

static inline Value copy(Vm *vm, size_t argc, const Value *argv, ObjectType type) {
  Span span = span_arguments(vm, argc, argv, 1, sequence_argument(vm, argv, 0, type));
  Value result = tag_object(allocate_object(vm, type, span.count));
  move_elements(result, 0, argv[0], span, type);
  return result;
}

static inline Value copy_into(Vm *vm, size_t argc, const Value *argv, ObjectType type) {
  size_t length = header_length(sequence_argument(vm, argv, 0, type));
  size_t at = (size_t)range_argument(vm, argv, 1, 0, (int64_t)length);
  Span span = span_arguments(vm, argc, argv, 3, sequence_argument(vm, argv, 2, type));
  if (span.count > length - at)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL,
                "cannot copy %zu elements to index %zu of a %s of length %zu", span.count, at,
                object_layouts[type].name, length);
  move_elements(argv[0], at, argv[2], span, type);
  if (object_layouts[type].traced)
    heap_note_stores(vm, element_address(argv[0], at, type), span.count);
  return VALUE_UNSPECIFIED;
}

static inline Value append(Vm *vm, size_t argc, const Value *argv, ObjectType type) {
  size_t length = 0;
  for (size_t i = 0; i < argc; i++)
    length += header_length(sequence_argument(vm, argv, i, type));
  Value result = tag_object(allocate_object(vm, type, length));
  for (size_t i = 0, at = 0; i < argc; at += object_length(argv[i++]))
    move_elements(result, at, argv[i], (Span){0, object_length(argv[i])}, type);
  return result;
}

#define SEQUENCE_BUILTINS(id, name, TYPE)                                                    \
  BUILTIN(is_##id, name "?", 1, 1, "object", "Whether the object is a " name ".",            \
          INTRINSIC_IS_##TYPE) {                                                             \
    return make_boolean(has_type(argv[0], TYPE_##TYPE));                                     \
  }                                                                                          \
  BUILTIN(id##_length, name "-length", 1, 1, name, "The number of elements.",                \
          INTRINSIC_##TYPE##_LENGTH) {                                                       \
    return make_fixnum((int64_t)header_length(sequence_argument(vm, argv, 0, TYPE_##TYPE))); \
  }                                                                                          \
  BUILTIN(id##_copy, name "-copy", 1, 3, name " [start [end]]",                              \
          "A new " name " of the elements from start up to end.") {                          \
    return copy(vm, argc, argv, TYPE_##TYPE);                                                \
  }                                                                                          \
  BUILTIN(id##_copy_into, name "-copy!", 3, 5, "to at from [start [end]]",                   \
          "Copies elements of one " name " into another, or within one.") {                  \
    return copy_into(vm, argc, argv, TYPE_##TYPE);                                           \
  }                                                                                          \
  BUILTIN(id##_append, name "-append", 0, MANY, name " ...",                                 \
          "A new " name " of the elements of each in turn.") {                               \
    return append(vm, argc, argv, TYPE_##TYPE);                                              \
  }

SEQUENCE_BUILTINS(vector, "vector", VECTOR)
SEQUENCE_BUILTINS(string, "string", STRING)
SEQUENCE_BUILTINS(bytevector, "bytevector", BYTEVECTOR)

BUILTIN(substring, "substring", 2, 3, "string start [end]",
        "A new string of the characters from start up to end.") {
  return copy(vm, argc, argv, TYPE_STRING);
}
