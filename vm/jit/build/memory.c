// Loads, stores and allocation, and what a path knows of memory, so that it loads nothing twice.
//
// Objects of different types never share a slot, nor do fields at different offsets. So a store
// makes a path forget only the slots of its own kind.
#include "vm/jit/build/builder.h"

// Allocations. Their contents are known until the next store of any kind.

Node *allocate(Builder *builder, Header header, Type type, size_t count, Node *const *fields) {
  Node **values = SCRATCH(builder->vm, Node *, count);
  for (size_t i = 0; i < count; i++)
    values[i] = boxed(builder, fields[i]);
  Node *node = add_node(builder, IR_ALLOCATE, type, count, values);
  node->value = header;
  node->contents =
      scratch_grow(builder->vm, fields, count * sizeof(Node *), count * sizeof(Node *));
  node->epoch = builder->path->epoch;
  return node;
}

Node *known_content(const Builder *builder, const Node *object, size_t index) {
  bool is_known = object->operation == IR_ALLOCATE && index < object->input_count &&
                  (is_immutable(object) || object->epoch == builder->path->epoch);
  return is_known ? object->contents[index] : NULL;
}

// The offset of a field, plus the object's tag, is a whole number of words.
static size_t field_index(const Node *allocation, int64_t offset) {
  return (size_t)(offset + TAG_MASK) / sizeof(Value) - (allocation->type != IS_PAIR);
}

static void begin_epoch(Builder *builder) {
  builder->path->epoch = ++builder->attempt->last_epoch;
}

// Other slots.

enum {
  ITEM = 0 // In place of an offset, for an item of a vector. No field lies there.
};

static bool is_same_node(const Node *a, const Node *b) {
  return a == b || (a && b && is_constant(a) && is_constant(b) && a->value == b->value);
}

// Or null.
static Node *known_value(const Path *path, KnownSlot wanted) {
  for (uint32_t i = 0; i < path->slot_count; i++) {
    const KnownSlot *slot = &path->slots[i];
    if (slot->offset == wanted.offset && is_same_node(slot->object, wanted.object) &&
        is_same_node(slot->index, wanted.index))
      return slot->value;
  }
  return NULL;
}

static Node *learn(Path *path, KnownSlot slot, Node *value) {
  if (path->slot_count == MAX_KNOWN_SLOTS)
    memmove(path->slots, path->slots + 1, --path->slot_count * sizeof(KnownSlot));
  slot.value = value;
  path->slots[path->slot_count++] = slot;
  return value;
}

static void learn_from_store(Path *path, KnownSlot slot, Node *value) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < path->slot_count; i++) {
    if (path->slots[i].offset != slot.offset)
      path->slots[kept++] = path->slots[i];
  }
  path->slot_count = kept;
  learn(path, slot, value);
}

void forget_memory(Builder *builder) {
  begin_epoch(builder);
  builder->path->slot_count = 0;
}

void merge_memory(Builder *builder, const Path *other) {
  Path *path = builder->path;
  if (other->epoch != path->epoch)
    begin_epoch(builder);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < path->slot_count; i++) {
    if (known_value(other, path->slots[i]) == path->slots[i].value)
      path->slots[kept++] = path->slots[i];
  }
  path->slot_count = kept;
}

// Fields.

Node *load(Builder *builder, Node *object, int64_t offset) {
  KnownSlot slot = {object->identity, .offset = offset};
  Node *known = known_content(builder, object, field_index(object, offset));
  if (known || (known = known_value(builder->path, slot)))
    return known;
  Node *node = add_node(builder, IR_LOAD, IS_ANYTHING, NODES(object));
  node->number = offset;
  return learn(builder->path, slot, node);
}

Node *store(Builder *builder, Node *object, int64_t offset, Node *value) {
  add_node(builder, IR_STORE, known_type(builder, value), NODES(object, boxed(builder, value)))
      ->number = offset;
  begin_epoch(builder);
  learn_from_store(builder->path, (KnownSlot){object->identity, .offset = offset}, value);
  return constant(builder, VALUE_UNSPECIFIED);
}

// Vectors.

Node *load_item(Builder *builder, Node *vector, Node *index) {
  KnownSlot slot = {vector->identity, index->identity, ITEM, NULL};
  Node *known = is_constant(index)
                    ? known_content(builder, vector, (size_t)fixnum_value(index->value))
                    : NULL;
  if (known || (known = known_value(builder->path, slot)))
    return known;
  Node *node = add_node(builder, IR_LOAD_ELEMENT, IS_ANYTHING, NODES(vector, index));
  node->number = IS_VECTOR;
  return learn(builder->path, slot, node);
}

Node *store_item(Builder *builder, Node *vector, Node *index, Node *value) {
  add_node(builder, IR_STORE_ELEMENT, known_type(builder, value),
           NODES(vector, index, boxed(builder, value)))
      ->number = IS_VECTOR;
  begin_epoch(builder);
  learn_from_store(builder->path, (KnownSlot){vector->identity, index->identity, ITEM, NULL},
                   value);
  return constant(builder, VALUE_UNSPECIFIED);
}

// Top-level variables.

Node *load_global(Builder *builder, Global *cell) {
  KnownSlot slot = {.offset = (intptr_t)cell};
  Node *known = known_value(builder->path, slot);
  if (known)
    return known;
  Node *node = add_node(builder, IR_LOAD_GLOBAL, IS_ANYTHING, 0, NULL);
  node->cell = cell;
  return learn(builder->path, slot, node);
}

void store_global(Builder *builder, Global *cell, Node *value) {
  add_node(builder, IR_STORE_GLOBAL, known_type(builder, value), NODES(boxed(builder, value)))
      ->cell = cell;
  learn_from_store(builder->path, (KnownSlot){.offset = (intptr_t)cell}, value);
}
