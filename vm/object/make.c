// Constructors for the common objects.
#include "vm/object/make.h"

#include "vm/object/spaces.h"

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

Value bytevector_from_bytes(Vm *vm, const uint8_t *bytes, size_t length) {
  Value bytevector = make_bytevector(vm, length);
  memcpy(as_bytevector(bytevector)->bytes, bytes, length);
  return bytevector;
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
  static const ResourceClass pinned_bytes = {.name = "pinned-bytes", .finalize = free_pinned_bytes};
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
  return is_list_end(list) ? length : -1;
}
