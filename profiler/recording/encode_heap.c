// The records that tell of a census of the heap.
#include "profiler/recording/encoding.h"

static Sonde__Terms__Term *encode_term(Encoder *encoder, const HeapTerm *term) {
  Sonde__Terms__Term *message = new_message(encoder, &sonde__terms__term__descriptor);
  message->kind = term_kind_numbering.numbers[term->kind];
  message->name = text_of(encoder, term->name);
  message->module = text_of(encoder, term->module);
  message->position = position_of(encoder, term->position);
  message->bytes = term->live.bytes;
  message->objects = term->live.objects;
  return message;
}

void send_terms(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Terms message = SONDE__TERMS__INIT;
  ENCODE_BATCH(encoder, &message, profile->heap.terms.items, batch, encode_term);
  message.wanted_bytes = profile->heap.wanted_bytes;
  send_record(encoder, SONDE__RECORD__CONTENT_TERMS, &message);
}

void send_retainers(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Retainers *message =
      new_columns(encoder, &sonde__retainers__descriptor, batch_size(batch));
  while (*batch.next < batch.end) {
    const Retainer *retainer = &profile->heap.retainers.items[(*batch.next)++];
    APPEND(message, parent_or_none, or_none(retainer->parent));
    APPEND(message, term, retainer->term);
    APPEND(message, sharer_or_none, or_none(retainer->sharer));
    APPEND(message, bytes, retainer->own.bytes);
    APPEND(message, objects, retainer->own.objects);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_RETAINERS, message);
}

void send_objects(Encoder *encoder, const Profile *profile, Batch batch) {
  const HeapCensus *heap = &profile->heap;
  Sonde__Objects *message = new_columns(encoder, &sonde__objects__descriptor, batch_size(batch));
  while (has_more(encoder, batch, message->n_term)) {
    const HeapObject *object = &heap->objects.items[(*batch.next)++];
    APPEND(message, term, object->term);
    APPEND(message, bytes, object->bytes);
    APPEND(message, text,
           text_of(encoder, object->text == NO_INDEX ? NULL : heap->texts.bytes + object->text));
  }
  send_record(encoder, SONDE__RECORD__CONTENT_OBJECTS, message);
}

void send_references(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__References *message =
      new_columns(encoder, &sonde__references__descriptor, batch_size(batch));
  uint64_t source = 0;
  uint64_t target = 0;
  while (*batch.next < batch.end) {
    const Reference *reference = &profile->heap.references.items[(*batch.next)++];
    APPEND(message, source_step, step_to(&source, reference->source));
    APPEND(message, target_step, step_to(&target, reference->target));
    APPEND(message, term_or_none, or_none(reference->term));
    APPEND(message, index, reference->index);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_REFERENCES, message);
}
