// Naming objects and references in the program's terms, which are added to a profile.
//
// Names are told apart by their addresses, so no collection may come while a namer is in use.
#pragma once

#include "profiler/sampler/catalog.h"

// The names that are on a reference. Either may be NO_INDEX.
typedef struct Via {
  TermId frame;
  TermId variable; // Or a field.
} Via;

// An index among a namer's. The first has no names.
typedef uint32_t ViaId;

typedef struct Namer {
  Catalog catalog;
  Map terms;
  ARRAY(Via) vias;
  Map via_ids;

  // Terms that are no object's own type.
  TermId list;
  TermId gap;
  TermId key;
  TermId value;
  TermId others;

  TermId hash_table;
} Namer;

// The namer must not move.
void namer_start(Namer *namer, Vm *vm, Profile *profile);
void namer_finish(Namer *namer);

static inline HeapTerm *term_at(const Namer *namer, TermId id) {
  return &namer->catalog.profile->heap.terms.items[id];
}

// The term for a name that is a constant.
TermId fixed_term(Namer *namer, TermKind kind, const char *name);

// A new term, whose name is a number between two texts.
TermId numbered_term(Namer *namer, TermKind kind, const char *before, size_t number,
                     const char *after);

// Objects of one shape have the same type, and the same names for their slots.
static inline uint64_t shape_of(Value node) {
  if (is_pair(node) || is_code_node(node))
    return tag_of(node);
  if (is_procedure(node))
    return (uintptr_t)procedure_code(node);
  const Value *words = as_object(node);
  ObjectType type = header_type(words[0]);
  bool has_kind = type == TYPE_RECORD || type == TYPE_RESOURCE || type == TYPE_INTERNAL;
  return has_kind ? words[1] : make_header(type, 0);
}

TermId type_term(Namer *namer, Value node);

// The same as it stands in a path, where pairs are a `list`.
static inline TermId path_term(Namer *namer, Value node) {
  return is_pair(node) ? namer->list : type_term(namer, node);
}

// For a holder of any kind but HOLDER_NONE and HOLDER_FRAME.
TermId holder_term(Namer *namer, const Holder *holder);

// For a reference that a survey has noted.
Via via_of_holder(Namer *namer, const Holder *holder, const Value *slot);
ViaId via_id(Namer *namer, Via via);

// The field or captured variable in one of an object's plain_slots(); or NO_INDEX.
TermId slot_term(Namer *namer, Value object, size_t slot);
