// What the collector offers to the modules that hold roots, and asks of the allocator's callers.
#pragma once

#include "vm/object/fixed.h"

typedef struct Collection Collection;

typedef enum CollectionKind {
  COLLECT_MINOR,
  COLLECT_MAJOR,
  COLLECT_ABOVE_SHELTER, // See shelter.h.
} CollectionKind;

bool collection_is_major(const Collection *collection);

// Whether all that it traces will be old afterwards, so that the next minor one may skip it.
bool collection_promotes(const Collection *collection);

// Keeps the value in a slot alive, and updates the slot. A slot may be traced twice.
void trace_slot(Collection *collection, Value *slot);
void trace_slots(Collection *collection, Value *slots, size_t count);

// Keeps a Code alive. It may be null.
void trace_code(Collection *collection, Code *code);

// Keeps an owner alive. It may be null.
void trace_owner(Collection *collection, Owner *owner);

void collect_and_report(Vm *vm, CollectionKind kind);

// The collection that REQUEST_COLLECT asks for. Returns false if it finds more live data than the
// heap limit allows.
bool collect_as_needed(Vm *vm);

// Ends the process if any old object points to something that is not a live object.
void verify_heap(Vm *vm);
