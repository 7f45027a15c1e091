// The records that tell of a census of the heap.
#include "profiler/recording/decoding.h"

// Adds to a sum, which must stay a possible amount.
static Bulk take_bulk(Decoder *decoder, Bulk *sum, Bulk bulk) {
  *sum = (Bulk){amount(decoder, sum->bytes + amount(decoder, bulk.bytes)),
                amount(decoder, sum->objects + amount(decoder, bulk.objects))};
  return bulk;
}

static void add_term(Decoder *decoder, const Sonde__Terms__Term *message) {
  HeapCensus *heap = &decoder->profile->heap;
  HeapTerm term = {.kind = numbered(term_kind_numbering, message->kind, TERM_TYPE),
                   .position = position_from(decoder, message->position)};
  term.live = take_bulk(decoder, &heap->live, (Bulk){message->bytes, message->objects});
  term.name = keep(decoder, message->name);
  term.module = *message->module ? keep(decoder, message->module) : NULL;
  ADD(decoder, heap->terms, term);
}

void add_terms(Decoder *decoder, const Sonde__Terms *terms) {
  require(decoder, decoder->profile->mode == MODE_HEAP, "it is of a heap, and the run is not");
  decoder->profile->heap.wanted_bytes = amount(decoder, terms->wanted_bytes);
  ADD_ENTRIES(decoder, terms, add_term);
}

static size_t depth_of(const HeapCensus *heap, uint32_t retainer) {
  size_t depth = 0;
  for (; retainer != NO_INDEX; retainer = heap->retainers.items[retainer].parent)
    depth++;
  return depth;
}

void add_retainers(Decoder *decoder, const Sonde__Retainers *columns) {
  HeapCensus *heap = &decoder->profile->heap;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    Retainer retainer = {index_or_none(decoder, columns->parent_or_none[i], heap->retainers.count),
                         index_below(decoder, columns->term[i], heap->terms.count),
                         index_or_none(decoder, columns->sharer_or_none[i], heap->terms.count),
                         {columns->bytes[i], columns->objects[i]}};
    require(decoder, depth_of(heap, retainer.parent) < MAX_RETAINER_DEPTH,
            "its retainers are nested too deep");
    take_bulk(decoder, &decoder->retained, retainer.own);
    ADD(decoder, heap->retainers, retainer);
  }
}

void add_objects(Decoder *decoder, const Sonde__Objects *columns) {
  HeapCensus *heap = &decoder->profile->heap;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    const char *text = pool_utf8(decoder->pool, columns->text[i]);
    size_t length = strlen(text);
    require(decoder, heap->texts.length + length < NO_INDEX && heap->objects.count < NO_INDEX,
            "its heap is too large");
    HeapObject object = {index_below(decoder, columns->term[i], heap->terms.count), NO_INDEX,
                         amount(decoder, columns->bytes[i])};
    ADD(decoder, heap->objects, object);
    if (length > 0)
      census_add_text(heap, text, length);
    decoder->bytes += length;
  }
}

static uint32_t next_object(Decoder *decoder, uint64_t *last, int64_t step) {
  *last += step;
  return index_below(decoder, *last < NO_INDEX ? *last : NO_INDEX,
                     decoder->profile->heap.objects.count);
}

void add_references(Decoder *decoder, const Sonde__References *columns) {
  HeapCensus *heap = &decoder->profile->heap;
  uint64_t source = 0;
  uint64_t target = 0;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    Reference reference = {next_object(decoder, &source, columns->source_step[i]),
                           next_object(decoder, &target, columns->target_step[i]),
                           index_or_none(decoder, columns->term_or_none[i], heap->terms.count),
                           columns->index[i]};
    ADD(decoder, heap->references, reference);
  }
}
