// The heap as a graph, for tools that ask what holds an object.
//
// A *survey* runs the collector's own tracing code, which then reports each reference in place of
// following it. So it cannot disagree with a collection. Nothing moves or is allocated, and it may
// come wherever a collection or an error could, in a shelter too.
//
// A *node* is an object in the heap or a Code, whose address looks like a fixnum. Symbols are none.
#pragma once

#include "vm/object/collector.h"

typedef struct Surveyor {
  // `slot` is null for a Code.
  void (*note)(struct Surveyor *self, Value node, const Value *slot, const Holder *holder);
} Surveyor;

// False once a halt has left a built-in in the middle of its work.
bool heap_can_be_surveyed(const Vm *vm);

// A unit of native code is reported only the first time that it is met, until survey_end().
void survey_roots(Vm *vm, Surveyor *surveyor);
void survey_end(Vm *vm);

// For a node that has no plain_slots().
void survey_references(Vm *vm, Value node, Surveyor *surveyor);

static inline bool is_code_node(Value node) {
  return is_fixnum(node);
}

static inline Code *as_code_node(Value node) {
  return (Code *)(uintptr_t)node;
}

typedef struct Slots {
  const Value *items;
  size_t count;
} Slots;

// The slots of a node that holds values alone, or a Code and then values, as a closure does. For
// any other node `items` is null.
static inline Slots plain_slots(Value node) {
  if (is_code_node(node))
    return (Slots){0};
  const Value *words = untag(node, tag_of(node));
  if (is_pair(node))
    return (Slots){words, 2};
  bool is_plain = object_layouts[header_type(words[0])].traced;
  return is_plain ? (Slots){words + 1, header_length(words[0])} : (Slots){0};
}

// Numbers each place at which an object may now start, from 0 to `count`.
typedef struct HeapPlaces {
  const Vm *vm;
  uintptr_t lowest; // Pointers beneath this are to symbols.
  uintptr_t old;
  size_t first_young;
  size_t first_large;
  size_t count;
} HeapPlaces;

HeapPlaces heap_places(const Vm *vm);

static inline bool is_object_node(const HeapPlaces *places, Value value) {
  return is_pointer(value) && value >= places->lowest;
}

// These two serve the next two.
size_t large_place(const HeapPlaces *places, uintptr_t address);
size_t large_bytes(const HeapPlaces *places, uintptr_t address);

static inline size_t place_of_object(const HeapPlaces *places, uintptr_t address) {
  if (address >= places->vm->nursery)
    return places->first_young + (address - places->vm->nursery) / sizeof(Value);
  return address >= places->old ? (address - places->old) / sizeof(Value)
                                : large_place(places, address);
}

// What the object counts for against the heap limit.
static inline size_t bytes_of_object(const HeapPlaces *places, Value object) {
  if (is_pair(object))
    return sizeof(Pair);
  return object >= places->old ? size_of_object(untag(object, tag_of(object)))
                               : large_bytes(places, object);
}

// An object that a profile has sampled. Collections follow it until it dies.
typedef struct FollowedObject {
  Value address; // With the tag of a pair, whatever it is.
  uint32_t site; // This and the rest are the profile's own.
  uint64_t bytes;
  uint64_t objects;
} FollowedObject;

// For a sample listener's `allocated`: follows the object that it is being told of, if it is known.
void heap_follow_sample(Vm *vm, size_t overshoot, FollowedObject sample);

const FollowedObject *heap_followed_objects(const Vm *vm, size_t *count);
