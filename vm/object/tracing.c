// Tracing: what becomes of a reference in each pass of a collection, and in a survey.
#include "vm/object/collection.h"

bool collection_is_major(const Collection *collection) {
  return collection->kind == COLLECT_MAJOR;
}

bool collection_promotes(const Collection *collection) {
  return collection->kind != COLLECT_ABOVE_SHELTER && !collection_is_survey(collection);
}

bool collection_is_survey(const Collection *collection) {
  return collection->pass == PASS_SURVEYING;
}

Holder name_holder(Collection *collection, Holder holder) {
  Holder before = collection->holder;
  collection->holder = holder;
  return before;
}

static __attribute__((cold)) void survey_slot(Collection *collection, const Value *slot) {
  if (*slot >= collection->vm->heap->large.start)
    collection->surveyor->note(collection->surveyor, *slot, slot, &collection->holder);
}

static ALWAYS_INLINE void trace_field(Collection *collection, Value *slot) {
  if (!is_pointer(*slot))
    return;
  if (collection->pass == PASS_COPYING)
    forward(&collection->copier, slot);
  else if (collection->pass == PASS_MARKING)
    mark_value(&collection->compactor, *slot);
  else if (collection->pass == PASS_RELOCATING)
    *slot = relocated(&collection->compactor, *slot);
  else
    survey_slot(collection, slot);
}

void trace_fields(Collection *collection, Value *slots, size_t count) {
  for (size_t i = 0; i < count; i++)
    trace_field(collection, &slots[i]);
}

void trace_some_fields(Collection *collection, Value *slots, const uint32_t *indices,
                       size_t count) {
  for (size_t i = 0; i < count; i++)
    trace_field(collection, &slots[indices[i]]);
}

void trace_slot(Collection *collection, Value *slot) {
  ASSERT(collection->pass != PASS_RELOCATING);
  if (collection->pass == PASS_MARKING && is_pointer(*slot) && *slot >= collection->compactor.start)
    ARRAY_PUSH(collection->outer_slots, (OuterSlot){slot, *slot});
  trace_field(collection, slot);
}

void trace_slots(Collection *collection, Value *slots, size_t count) {
  for (size_t i = 0; i < count; i++)
    trace_slot(collection, &slots[i]);
}

void trace_code(Collection *collection, Code *code) {
  if (!collection_is_major(collection) || !code)
    return;
  if (UNLIKELY(collection_is_survey(collection)))
    collection->surveyor->note(collection->surveyor, (uintptr_t)code, NULL, &collection->holder);
  else if (collection->mutator->mark_code(code))
    ARRAY_PUSH(collection->pending_codes, code);
}

void trace_owner(Collection *collection, Owner *owner) {
  if (owner)
    trace_slot(collection, &owner->resource);
}

Value fate_of(const Collection *collection, Value value) {
  const Compactor *compactor = &collection->compactor;
  if (collection->pass == PASS_COPYING)
    return is_to_be_copied(&collection->copier, value) ? existing_copy(value) : value;
  if (!is_pointer(value))
    return value;
  bool is_reached = value >= compactor->start ? is_word_live(compactor, value)
                    : large_space_contains(compactor->large, value)
                        ? large_object_at(compactor->large, value)->reached
                        : symbol_survives(value);
  return is_reached ? relocated(compactor, value) : VALUE_UNBOUND;
}

// Objects whose contents are not all values.

static void trace_resource(Collection *collection, Resource *resource) {
  trace_fields(collection, &resource->held, 1);
  if (resource->class->trace && collection_is_major(collection) &&
      collection->pass != PASS_RELOCATING)
    resource->class->trace(collection, resource->data);
}

static void trace_bytevector(Collection *collection, Bytevector *bytevector) {
  if (bytevector->owner != VALUE_FALSE)
    trace_fields(collection, &bytevector->owner, 1);
  else if (collection->pass == PASS_COPYING)
    bytevector->bytes = bytevector->own_bytes;
  else if (collection->pass == PASS_RELOCATING)
    bytevector->bytes = as_bytevector(fate_of(collection, tag_object(bytevector)))->own_bytes;
}

static void trace_weak(Collection *collection, Weak *weak) {
  if (collection->pass == PASS_COPYING)
    ARRAY_PUSH(collection->weaks, weak);
  else if (collection->pass == PASS_RELOCATING)
    weak->target = fate_of(collection, weak->target);
}

void trace_special(Collection *collection, Value *object) {
  ObjectType type = header_type(*object);
  if (type == TYPE_SEGMENT)
    collection->mutator->trace_segment(collection->vm, collection, tag_object(object));
  else if (type == TYPE_BYTEVECTOR)
    trace_bytevector(collection, (Bytevector *)object);
  else if (type == TYPE_RESOURCE)
    trace_resource(collection, (Resource *)object);
  else if (type == TYPE_WEAK)
    trace_weak(collection, (Weak *)object);
}

void trace_onwards(Collection *collection) {
  for (;;) {
    if (collection->pass == PASS_COPYING)
      scan_copies(collection);
    else
      scan_marked(collection);
    if (collection->pending_codes.count > 0)
      collection->mutator->scan_code(
          collection, collection->pending_codes.items[--collection->pending_codes.count]);
    else if (!collection_promotes(collection) ||
             !large_scan(&collection->vm->heap->large, collection))
      return;
  }
}

void trace_roots(Collection *collection) {
  Vm *vm = collection->vm;
  Heap *heap = vm->heap;
  name_holder(collection,
              (Holder){.kind = is_procedure(vm->procedure) ? HOLDER_FRAME : HOLDER_NONE});
  trace_slot(collection, &vm->procedure);
  trace_slots(collection, vm->arguments, vm->argument_count);
  name_holder(collection, (Holder){HOLDER_CACHE, .name = "<last result>"});
  trace_slot(collection, &vm->result);
  name_holder(collection, (Holder){HOLDER_RUNTIME, .name = "<dynamic state>"});
  trace_slots(collection, (Value *)&vm->dynamic, sizeof vm->dynamic / sizeof(Value));
  name_holder(collection, (Holder){.kind = HOLDER_NONE});
  trace_code(collection, vm->callee);
  for (size_t i = 0; i < heap->roots.count; i++)
    trace_slot(collection, heap->roots.items[i]);
  if (!collection_is_major(collection)) {
    for (Value **slot = heap->shelter ? heap->shelter->remembered : heap->remembered;
         slot < vm->remembered_top; slot++)
      forward(&collection->copier, *slot);
  }
  heap->mutator->trace_stack(vm, collection);
  heap->mutator->trace_roots(vm, collection);
}
