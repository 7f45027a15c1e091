// What the decoder's files share.
//
// A failed check jumps out to decoder_add(). So an entry's checks all come before any of its text
// is copied, and whatever owns memory is in the profile before it is filled.
#pragma once

#include "profiler/recording/decoder.h"

// No run has a time, a size or a count this large, and a few of them add up without overflow.
#define MAX_AMOUNT (UINT64_C(1) << 60)

enum {
  BYTES_FOR_A_COPY = 32
};

// Adds a record of sources, procedures, clauses, units, the JIT's log or locations.
void add_code(Decoder *decoder, const Sonde__Record *record);

// The records of a census of the heap.
void add_terms(Decoder *decoder, const Sonde__Terms *terms);
void add_retainers(Decoder *decoder, const Sonde__Retainers *columns);
void add_objects(Decoder *decoder, const Sonde__Objects *columns);
void add_references(Decoder *decoder, const Sonde__References *columns);

// Checks.

// `at` may be null.
Position position_from(Decoder *decoder, const Sonde__Position *at);

static inline void require(Decoder *decoder, bool condition, const char *fault) {
  if (LIKELY(condition))
    return;
  decoder->fault = fault;
  longjmp(decoder->on_fault, 1);
}

static inline uint32_t index_below(Decoder *decoder, uint32_t index, size_t count) {
  require(decoder, index < count, "it refers to something that is not in the file");
  return index;
}

static inline uint32_t index_or_none(Decoder *decoder, uint32_t field, size_t count) {
  return field == 0 ? NO_INDEX : index_below(decoder, field - 1, count);
}

static inline ProcedureId procedure_at(Decoder *decoder, uint32_t index) {
  return index_below(decoder, index, decoder->profile->procedures.count);
}

static inline uint64_t amount(Decoder *decoder, uint64_t value) {
  require(decoder, value < MAX_AMOUNT, "it has a number that is too large");
  return value;
}

static inline void note_time(Decoder *decoder, uint64_t time) {
  if (decoder->profile->elapsed < time)
    decoder->profile->elapsed = time;
}

// The number of entries in a message of columns, which may be absent.
static inline size_t row_count(Decoder *decoder, const void *columns) {
  const ProtobufCMessage *message = columns;
  size_t rows = SIZE_MAX;
  for (size_t i = 0; message && i < message->descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
      continue;
    size_t length;
    memcpy(&length, (const char *)message + field->quantifier_offset, sizeof length);
    require(decoder, rows == SIZE_MAX || length == rows, "its columns differ in length");
    rows = length;
  }
  return message ? rows : 0;
}

// Copying. Nothing here fails.

static inline char *keep(Decoder *decoder, const char *text) {
  text = pool_utf8(decoder->pool, text);
  size_t bytes = strlen(text) + 1;
  decoder->bytes += bytes + BYTES_FOR_A_COPY;
  return must_copy(text, bytes);
}

#define ADD(decoder, array, item)              \
  do {                                         \
    ARRAY_PUSH(array, item);                   \
    (decoder)->bytes += sizeof *(array).items; \
  } while (0)

#define LAST(array) (&(array).items[(array).count - 1])

#define ADD_ENTRIES(decoder, message, add)               \
  for (size_t at = 0; at < (message)->n_entries; at++) { \
    add(decoder, (message)->entries[at]);                \
  }
