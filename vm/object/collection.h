// The state of one collection, which the collector's own files share.
//
// collector.c decides what to collect, and deals with what is weak. tracing.c takes each reference
// that the rest of the VM reports to the pass that is under way: copier.c's for young objects, or
// one of compactor.c's two for the whole heap.
#pragma once

#include "vm/object/compactor.h"
#include "vm/object/copier.h"

typedef enum Pass {
  PASS_COPYING,
  PASS_MARKING,
  PASS_RELOCATING, // It follows marking, and sees only the slots of trace_fields().
  PASS_SURVEYING,
} Pass;

// A slot outside the heap, with the value that marking found there.
typedef struct OuterSlot {
  Value *slot;
  Value value;
} OuterSlot;

struct Collection {
  Vm *vm;
  const Mutator *mutator;
  CollectionKind kind;
  Pass pass;

  Copier copier;
  ARRAY(Weak *) weaks; // Those that have been copied.

  Compactor compactor;
  ARRAY(Code *) pending_codes;
  ARRAY(OuterSlot) outer_slots;

  Surveyor *surveyor;
  Holder holder;
};

void trace_roots(Collection *collection);

// Traces what an object holds, if its type's contents are not all values.
void trace_special(Collection *collection, Value *object);

// Traces all that what has been traced so far leads to.
void trace_onwards(Collection *collection);

// Where a value is after the collection, or VALUE_UNBOUND if nothing has reached it. While marking,
// a reached object is where it was.
Value fate_of(const Collection *collection, Value value);
