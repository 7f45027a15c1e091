// What the collector offers to the modules that hold roots, and asks of the allocator's callers.
#pragma once

#include "vm/base/position.h"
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

// Keeps the value in a slot alive, and updates the slot, though perhaps only as the collection
// ends. A slot may be traced twice.
void trace_slot(Collection *collection, Value *slot);
void trace_slots(Collection *collection, Value *slots, size_t count);

// The same for the fields of a frame or an object, which are too many to be listed. Each must be
// traced exactly once in a pass, and a major collection makes two passes over them.
void trace_fields(Collection *collection, Value *slots, size_t count);
void trace_some_fields(Collection *collection, Value *slots, const uint32_t *indices, size_t count);

// Keeps a Code alive. It may be null.
void trace_code(Collection *collection, Code *code);

// Keeps an owner alive. It may be null.
void trace_owner(Collection *collection, Owner *owner);

typedef enum HolderKind {
  HOLDER_NONE,
  HOLDER_VARIABLE, // A top-level variable.
  HOLDER_THREAD,
  HOLDER_FRAME,
  HOLDER_RUNTIME, // A part of the VM that is worth naming.
  HOLDER_CACHE,   // The same, if it lets go of an object once the program has.
} HolderKind;

// What the references that are being traced are, in the program's terms.
typedef struct Holder {
  HolderKind kind;
  const char *name;        // For all but a frame. It lasts until the next collection.
  Value module;            // For a variable, as Code.module.
  Position position;       // Or NO_POSITION.
  const struct Site *site; // For a frame, as is the next. It is null for the call being made.
  const Value *frame;
} Holder;

// The name of the one HOLDER_CACHE that is not among the roots.
extern const char native_code_holder[];

// Whether it is no collection, but a survey; see references.h.
bool collection_is_survey(const Collection *collection);

// Tells a survey what holds all that is traced from here on. Gives the holder until now.
Holder name_holder(Collection *collection, Holder holder);

typedef struct CollectionNotice {
  uint64_t began; // On CLOCK_MONOTONIC.
  bool major;
  uint64_t bytes_before; // In the whole heap.
  uint64_t bytes_after;
} CollectionNotice;

// What the heap needs from the program that runs on it: frames and code are not its to know.
typedef struct Mutator {
  void (*trace_roots)(Vm *vm, Collection *collection);
  // These two use trace_fields().
  void (*trace_stack)(Vm *vm, Collection *collection);
  void (*trace_segment)(Vm *vm, Collection *collection, Value segment);
  // In a major collection. Marking says whether the code is newly reached, and so is to be scanned.
  bool (*mark_code)(Code *code);
  void (*scan_code)(Collection *collection, Code *code);
  // Frees the code that was not reached. Gives the bytes of code and frames that were traced.
  size_t (*sweep)(Vm *vm);
  // Comes before a major collection of a large heap: lets go of what is kept only for debugging.
  void (*shed)(Vm *vm);
  // Takes away the marks that a survey has left on native code.
  void (*end_survey)(Vm *vm);
  // These bracket a collection.
  Activity (*begin)(Vm *vm);
  void (*end)(Vm *vm, Activity before, CollectionNotice notice);
  // Allocation has passed the byte that heap_sample_after() chose.
  void (*allocated)(Vm *vm, size_t overshoot);
  // Raises the error for the heap limit.
  void (*raise_full)(Vm *vm) __attribute__((noreturn));
} Mutator;

void collect_and_report(Vm *vm, CollectionKind kind);

// The collection that REQUEST_COLLECT asks for. Returns false if it finds more live data than the
// heap limit allows.
bool collect_as_needed(Vm *vm);

// When a major collection finds the object unreachable, it keeps the object, and adds it to the
// list in the box.
void heap_guard(Vm *vm, Value object, Value box);

// From here on, each collection outside a shelter is followed by REQUEST_VISIT.
void heap_request_visits(Vm *vm);

// Ends the process if any old object points to something that is not a live object.
void verify_heap(Vm *vm);
