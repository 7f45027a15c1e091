// What the encoder's files share. Each kind of record has a function that builds one from a
// batch of the profile's entries, in the pool, and sends it.
#pragma once

#include "profiler/recording/encoder.h"

enum {
  // A record ends at either of these, so that neither writing nor reading needs much memory.
  BATCH_ENTRIES = 4096,
  BATCH_BYTES = 1 << 20,
};

static inline void *new_message(Encoder *encoder, const ProtobufCMessageDescriptor *descriptor) {
  void *message = pool_allocate(&encoder->pool, descriptor->sizeof_message);
  protobuf_c_message_init(descriptor, message);
  return message;
}

// Makes room in a repeated field, to which APPEND() then adds.
#define RESERVE(encoder, message, field, count) \
  ((message)->field = pool_allocate(&(encoder)->pool, (count) * sizeof *(message)->field))
#define APPEND(message, field, value) ((message)->field[(message)->n_##field++] = (value))

static inline void send_record(Encoder *encoder, Sonde__Record__ContentCase kind, void *content) {
  Sonde__Record record = SONDE__RECORD__INIT;
  record.content_case = kind;
  record.start = content; // The union's members are all pointers to messages.
  framer_put(&encoder->framer, &encoder->pool, &record);
  pool_empty(&encoder->pool);
}

static inline char *text_of(Encoder *encoder, const char *text) {
  text = pool_utf8(&encoder->pool, text ? text : "");
  encoder->pool.bytes += strlen(text);
  return (char *)text;
}

static inline uint32_t or_none(uint32_t index) {
  return index == NO_INDEX ? 0 : index + 1;
}

static inline uint64_t step_to(uint64_t *last, uint64_t value) {
  uint64_t step = value - *last;
  *last = value;
  return step;
}

// The entries of an array that one record is to hold.
typedef struct Batch {
  size_t *next; // It moves on as they are taken.
  size_t end;
} Batch;

static inline size_t batch_size(Batch batch) {
  return batch.end - *batch.next;
}

// For entries that hold text, and so may be of any size.
static inline bool has_more(const Encoder *encoder, Batch batch, size_t taken) {
  return *batch.next < batch.end && (taken == 0 || encoder->pool.bytes < BATCH_BYTES);
}

#define ENCODE_BATCH(encoder, message, items, batch, encode)                  \
  do {                                                                        \
    RESERVE(encoder, message, entries, batch_size(batch));                    \
    while (has_more(encoder, batch, (message)->n_entries))                    \
      APPEND(message, entries, encode(encoder, &(items)[(*(batch).next)++])); \
  } while (0)

// A message with room in each of its columns.
static inline void *new_columns(Encoder *encoder, const ProtobufCMessageDescriptor *descriptor,
                                size_t rows) {
  char *message = new_message(encoder, descriptor);
  for (size_t i = 0; i < descriptor->n_fields; i++) {
    if (descriptor->fields[i].label != PROTOBUF_C_LABEL_REPEATED)
      continue;
    void *column = pool_allocate(&encoder->pool, rows * sizeof(uint64_t));
    memcpy(message + descriptor->fields[i].offset, &column, sizeof column);
  }
  return message;
}

// Null for NO_POSITION.
Sonde__Position *position_of(Encoder *encoder, Position position);

// The records that tell of the code.

void send_sources(Encoder *encoder, const Listings *listings);
void send_procedures(Encoder *encoder, const Profile *profile, Batch batch);
void send_clauses(Encoder *encoder, const Profile *profile, Batch batch);
void send_units(Encoder *encoder, const Profile *profile, Batch batch);
void send_jit_log(Encoder *encoder, const Profile *profile, Batch batch);
void send_locations(Encoder *encoder, const Profile *profile, Batch batch);

// Those that tell of the heap.

void send_terms(Encoder *encoder, const Profile *profile, Batch batch);
void send_retainers(Encoder *encoder, const Profile *profile, Batch batch);
void send_objects(Encoder *encoder, const Profile *profile, Batch batch);
void send_references(Encoder *encoder, const Profile *profile, Batch batch);
