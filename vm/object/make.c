// Constructors for the common objects.
#include "vm/object/make.h"

#include "vm/object/spaces.h"

#include <unistr.h>

enum {
  MAX_UTF8_BYTES = 4
};

Value make_list(Vm *vm, size_t count, const Value *items) {
  Value list = VALUE_NULL;
  while (count > 0)
    list = cons(vm, items[--count], list);
  return list;
}

Value make_vector(Vm *vm, size_t length, Value fill) {
  Vector *vector = allocate_object(vm, TYPE_VECTOR, length);
  fill_values(vector->items, length, fill);
  return tag_object(vector);
}

Value make_weak(Vm *vm, Value target) {
  Weak *weak = allocate_object(vm, TYPE_WEAK, FIELD_COUNT(Weak));
  weak->target = target;
  return tag_object(weak);
}

Value make_box(Vm *vm, Value value) {
  Box *box = allocate_object(vm, TYPE_BOX, FIELD_COUNT(Box));
  box->value = value;
  return tag_object(box);
}

Value make_bytevector(Vm *vm, size_t length) {
  return tag_object(allocate_object(vm, TYPE_BYTEVECTOR, length));
}

Value make_bytevector_view(Vm *vm, uint8_t *bytes, size_t length, Value owner) {
  Bytevector *view = allocate_object(vm, TYPE_BYTEVECTOR, 0);
  view->header = make_header(TYPE_BYTEVECTOR, length);
  view->bytes = bytes;
  view->owner = owner == VALUE_FALSE ? VALUE_TRUE : owner;
  return tag_object(view);
}

static void free_pinned_bytes(UNUSED Vm *vm, void *bytes) {
  free(bytes);
}

uint8_t *bytevector_pin(Vm *vm, Value bytevector) {
  static const ResourceClass pinned_bytes = {"pinned-bytes", free_pinned_bytes};
  Bytevector *object = as_bytevector(bytevector);
  if (object->owner == VALUE_FALSE) {
    Value owner = make_resource(vm, &pinned_bytes, NULL);
    object->bytes = as_resource(owner)->data = must_copy(object->bytes, object_length(bytevector));
    heap_store(vm, &object->owner, owner);
    heap_note_external(vm, object_length(bytevector));
  }
  return object->bytes;
}

Value make_values(Vm *vm, size_t count, const Value *items) {
  if (count == 1)
    return items[0];
  Vector *values = allocate_object(vm, TYPE_VALUES, count);
  for (size_t i = 0; i < count; i++)
    values->items[i] = items[i];
  return tag_object(values);
}

Value make_closure(Vm *vm, Code *code, size_t free_count) {
  Closure *closure = allocate_object(vm, TYPE_CLOSURE, FIELD_COUNT(Closure) + free_count);
  closure->code = code;
  return (uintptr_t)closure + TAG_CLOSURE;
}

Value make_resource(Vm *vm, const ResourceClass *class, void *data) {
  Resource *resource = allocate_object(vm, TYPE_RESOURCE, FIELD_COUNT(Resource));
  resource->class = class;
  resource->data = data;
  resource->held = VALUE_FALSE;
  if (class->finalize)
    ARRAY_PUSH(vm->heap->resources, tag_object(resource));
  return tag_object(resource);
}

static bool is_ascii(const uint8_t *bytes, size_t length) {
  uint8_t all = 0;
  for (size_t i = 0; i < length; i++)
    all |= bytes[i];
  return all <= INT8_MAX;
}

Value string_from_utf8(Vm *vm, const char *bytes, size_t length) {
  const uint8_t *next = (const uint8_t *)bytes;
  bool ascii = is_ascii(next, length);
  size_t count = ascii ? length : u8_mbsnlen(next, length);
  String *string = allocate_object(vm, TYPE_STRING, count);
  for (size_t i = 0; ascii && i < count; i++)
    string->chars[i] = next[i];
  for (size_t i = 0; !ascii && i < count; i++) {
    int used = u8_mbtouc(&string->chars[i], next, length);
    next += used;
    length -= used;
  }
  return tag_object(string);
}

Value string_from_c(Vm *vm, const char *text) {
  return string_from_utf8(vm, text, strlen(text));
}

char *string_to_utf8(Vm *vm, Value string, size_t *length) {
  size_t size = object_length(string) * MAX_UTF8_BYTES;
  uint8_t *text = heap_scratch(vm, size + 1);
  u32_to_u8(as_string(string)->chars, object_length(string), text, &size);
  if (length)
    *length = size;
  return (char *)text;
}

int64_t list_length(Value list) {
  const int64_t short_length = 64; // Few lists are longer, so only then is a cycle looked for.
  int64_t length = 0;
  for (; is_pair(list) && length < short_length; length++)
    list = cdr(list);
  for (Value lagging = list; is_pair(list);) {
    list = cdr(list);
    if (++length % 2 == 0)
      lagging = cdr(lagging);
    if (list == lagging)
      return -1;
  }
  return list == VALUE_NULL ? length : -1;
}
