// What a census of the heap found: sums by type, who holds the data, and perhaps every object.
//
// It is part of the model, so it is plain data. Where the live data was allocated is not here: in a
// profile of MODE_HEAP, the timeline's allocations are those whose objects were still alive.
#pragma once

#include "profiler/model/listings.h"
#include "vm/base/sink.h"

// X(ID, name): what a term stands for.
#define TERM_KINDS(X)                                                                \
  X(TYPE, "type")         /* One of Scheme's, or of Sonde's own. */                  \
  X(RECORD, "record")     /* The records of one type. */                             \
  X(CLOSURE, "closure")   /* The closures of one procedure. */                       \
  X(VARIABLE, "variable") /* A top-level variable. */                                \
  X(FRAME, "frame")       /* The frames of one procedure. */                         \
  X(THREAD, "thread")     /* The waiting threads that began at one place. */         \
  X(FIELD, "field")       /* Also a local or captured variable, a key or a value. */ \
  X(RUNTIME, "runtime")   /* A root of Sonde's own. */                               \
  X(GAP, "gap")           /* Several ways lead from what is before to what is after. */

typedef enum TermKind {
#define X(id, name) TERM_##id,
  TERM_KINDS(X)
#undef X
  TERM_KIND_COUNT
} TermKind;

extern const char *const term_kind_names[];

static inline bool names_objects(TermKind kind) {
  return kind == TERM_TYPE || kind == TERM_RECORD || kind == TERM_CLOSURE;
}

typedef uint32_t TermId;

typedef struct Bulk {
  uint64_t bytes;
  uint64_t objects;
} Bulk;

static inline void bulk_add(Bulk *sum, Bulk more) {
  sum->bytes += more.bytes;
  sum->objects += more.objects;
}

// A term is a word of the program's by which to name objects, or what holds them.
typedef struct HeapTerm {
  TermKind kind;
  char *name;
  char *module; // As written: "(my module)". Null if it is in none.
  Position position;
  Bulk live; // The objects whose type this is.
} HeapTerm;

enum {
  MAX_RETAINER_DEPTH = 64
};

// The retainers form a tree: the tree of dominators, with the objects that have the same path of
// terms from a root taken together. So nothing beneath a retainer can be reached but through it.
typedef struct Retainer {
  uint32_t parent; // A lower index; or NO_INDEX for a root.
  TermId term;
  TermId sharer; // For what a root holds but does not hold alone: another root. Else NO_INDEX.
  Bulk own;      // What is in none of its children.
} Retainer;

// The first stands for all the roots, each of which is an object of no size too. So is code.
typedef struct HeapObject {
  TermId term;
  uint32_t
      text; // For a string whose text was asked for: where that starts in `texts`. Or NO_INDEX.
  uint64_t bytes;
} HeapObject;

typedef struct Reference {
  uint32_t source;
  uint32_t target;
  TermId term;    // Or NO_INDEX, and then
  uint32_t index; // this is its place among the source's.
} Reference;

typedef struct HeapCensus {
  ARRAY(HeapTerm) terms;
  Bulk live; // The sum of the terms', and also of the retainers' if those are all there.
  ARRAY(Retainer) retainers;
  uint64_t wanted_bytes; // If retainers could not be found: the memory that this needed. Else 0.

  // These are empty unless every object was kept.
  ARRAY(HeapObject) objects;
  ARRAY(Reference) references;
  Sink texts; // Each ends with NUL.
} HeapCensus;

void census_free(HeapCensus *census);
size_t census_bytes(const HeapCensus *census);

// Leaves it as if its objects had not been kept.
void census_drop_objects(HeapCensus *census);

// Gives the last object a text. `texts` must stay under 4 GB.
void census_add_text(HeapCensus *census, const char *text, size_t length);
