#include "profiler/heap/namer.h"

#include "profiler/sampler/naming.h"
#include "vm/api/values.h"

enum {
  TERM_KIND_BITS = 4
};
_Static_assert(TERM_KIND_COUNT <= 1 << TERM_KIND_BITS, "a kind must fit beside a position");

// A continuation is a closure and the segments of its frames, which are one thing to users.
static const char continuation_name[] = "continuation";

static TermId push_term(Namer *namer, HeapTerm term) {
  HeapCensus *heap = &namer->catalog.profile->heap;
  ARRAY_PUSH(heap->terms, term);
  return (TermId)heap->terms.count - 1;
}

TermId numbered_term(Namer *namer, TermKind kind, const char *before, size_t number,
                     const char *after) {
  return push_term(namer, (HeapTerm){kind, .name = must_printf("%s%zu%s", before, number, after)});
}

// Brackets tell a record's type from a field in a path, even where the program has none.
static char *spelling_of(TermKind kind, const char *name) {
  return kind == TERM_RECORD && *name != '<' ? must_printf("<%s>", name) : must_copy_text(name);
}

// `module` is as Code.module. Symbols lie within 4 GB, so half of one's address stands for it.
static TermId find_term(Namer *namer, TermKind kind, const char *name, Value module,
                        Position position) {
  IndexKey key = {(uintptr_t)name ^ module << 32, position << TERM_KIND_BITS | kind};
  size_t count = namer->catalog.profile->heap.terms.count;
  TermId id = map_intern(&namer->terms, key, count);
  if (id == count)
    push_term(namer, (HeapTerm){kind, spelling_of(kind, name),
                                module ? must_copy_text(symbol_name(module)) : NULL,
                                .position = catalog_position(&namer->catalog, position)});
  return id;
}

TermId fixed_term(Namer *namer, TermKind kind, const char *name) {
  return find_term(namer, kind, name, 0, NO_POSITION);
}

static TermId symbol_term(Namer *namer, TermKind kind, Value symbol) {
  return is_symbol(symbol) ? fixed_term(namer, kind, symbol_name(symbol)) : NO_INDEX;
}

static TermId procedure_term(Namer *namer, TermKind kind, Code *clause) {
  const Code *code = shown_or_own_code(namer->catalog.vm, clause);
  return find_term(namer, kind, label_text(code->label, code->origin), code->module,
                   code->origin == ORIGIN_BUILTIN ? NO_POSITION : label_position(code));
}

TermId type_term(Namer *namer, Value node) {
  if (is_code_node(node))
    return fixed_term(namer, TERM_TYPE, "code");
  if (is_pair(node))
    return fixed_term(namer, TERM_TYPE, "pair");
  if (is_continuation(node) || is_segment(node))
    return fixed_term(namer, TERM_TYPE, continuation_name);
  if (is_procedure(node))
    return procedure_term(namer, TERM_CLOSURE, procedure_code(node));
  if (is_record(node) && is_symbol(as_record_type(as_record(node)->type)->name))
    return symbol_term(namer, TERM_RECORD, as_record_type(as_record(node)->type)->name);
  if (is_resource(node))
    return fixed_term(namer, TERM_TYPE, as_resource(node)->class->name);
  if (has_type(node, TYPE_INTERNAL))
    return fixed_term(namer, TERM_TYPE, ((InternalHeader *)as_object(node))->kind->name);
  // Each file has a table of layouts of its own, so the name of a type is taken in this one alone.
  return fixed_term(namer, TERM_TYPE, object_layouts[header_type(object_header(node))].name);
}

TermId holder_term(Namer *namer, const Holder *holder) {
  ASSERT(holder->kind != HOLDER_NONE && holder->kind != HOLDER_FRAME);
  TermKind kind = holder->kind == HOLDER_VARIABLE ? TERM_VARIABLE
                  : holder->kind == HOLDER_THREAD ? TERM_THREAD
                                                  : TERM_RUNTIME;
  return find_term(namer, kind, holder->name, holder->module, holder->position);
}

Via via_of_holder(Namer *namer, const Holder *holder, const Value *slot) {
  if (holder->kind != HOLDER_FRAME)
    return (Via){NO_INDEX, holder->kind == HOLDER_NONE ? NO_INDEX : holder_term(namer, holder)};
  FrameVariable variable = frame_variable_at(namer->catalog.vm, holder, slot);
  return (Via){procedure_term(namer, TERM_FRAME, variable.clause),
               symbol_term(namer, TERM_FIELD, variable.name)};
}

ViaId via_id(Namer *namer, Via via) {
  ViaId id = map_intern(&namer->via_ids, (IndexKey){via.frame, via.variable}, namer->vias.count);
  if (id == namer->vias.count)
    ARRAY_PUSH(namer->vias, via);
  return id;
}

// The first slot of a closure is its code, and that of a record its type.
TermId slot_term(Namer *namer, Value object, size_t slot) {
  Value name = VALUE_FALSE;
  if (slot > 0 && is_procedure(object)) {
    const Code *code = procedure_code(object);
    name = slot <= code->free_names.count ? code->free_names.items[slot - 1] : VALUE_FALSE;
  } else if (slot > 0 && is_record(object)) {
    Value names = as_record_type(as_record(object)->type)->field_names;
    if (is_vector(names) && slot <= object_length(names))
      name = as_vector(names)->items[slot - 1];
  }
  return symbol_term(namer, TERM_FIELD, name);
}

void namer_start(Namer *namer, Vm *vm, Profile *profile) {
  *namer = (Namer){0};
  catalog_start(&namer->catalog, vm, profile, false);
  via_id(namer, (Via){NO_INDEX, NO_INDEX});
  namer->list = fixed_term(namer, TERM_TYPE, "list");
  namer->gap = fixed_term(namer, TERM_GAP, "…");
  namer->key = fixed_term(namer, TERM_FIELD, "key");
  namer->value = fixed_term(namer, TERM_FIELD, "value");
  namer->others = fixed_term(namer, TERM_RUNTIME, "others");
  namer->hash_table = fixed_term(namer, TERM_TYPE, object_layouts[TYPE_HASH_TABLE].name);
}

void namer_finish(Namer *namer) {
  catalog_finish(&namer->catalog);
  map_free(&namer->terms);
  map_free(&namer->via_ids);
  free(namer->vias.items);
}
