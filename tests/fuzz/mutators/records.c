// Mutating a recording: one record is unpacked, changed in one field or row, and put back without
// compression. The fields are found through protobuf-c's descriptors, so none is named here.
#include "tests/fuzz/records.h"

#include "tests/fuzz/mutators/mutators.h"

enum {
  TEXT_GROWTH = 40
};

typedef struct Surgery {
  Mutant *mutant;
  Pool pool;
} Surgery;

static void mutate_message(Surgery *surgery, ProtobufCMessage *message);

static size_t value_size(const ProtobufCFieldDescriptor *field) {
  switch (field->type) {
  case PROTOBUF_C_TYPE_UINT64:
  case PROTOBUF_C_TYPE_SINT64:
    return sizeof(uint64_t);
  case PROTOBUF_C_TYPE_STRING:
  case PROTOBUF_C_TYPE_MESSAGE:
    return sizeof(void *);
  default:
    return sizeof(uint32_t);
  }
}

static uint64_t mutate_number(Mutant *mutant, uint64_t number) {
  uint64_t nearby = choose(mutant, 5) - 2;
  switch (choose(mutant, 4)) {
  case 0:
    return number + nearby;
  case 1:
    return (UINT64_C(1) << choose(mutant, 64)) + nearby;
  case 2:
    return choose(mutant, 16);
  default:
    return choose(mutant, 2) ? 0 : -number;
  }
}

static char *mutate_text(Surgery *surgery, const char *text) {
  size_t length = strlen(text);
  char *copy = memcpy(pool_allocate(&surgery->pool, length + TEXT_GROWTH + 1), text, length);
  bool empties = choose(surgery->mutant, 8) == 0;
  copy[empties ? 0 : LLVMFuzzerMutate((uint8_t *)copy, length, length + TEXT_GROWTH)] = '\0';
  return copy;
}

static void mutate_value(Surgery *surgery, const ProtobufCFieldDescriptor *field, void *value) {
  if (field->type == PROTOBUF_C_TYPE_STRING) {
    *(char **)value = mutate_text(surgery, *(char **)value);
  } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
    if (field->label != PROTOBUF_C_LABEL_REPEATED && choose(surgery->mutant, 16) == 0)
      *(void **)value = NULL;
    if (*(void **)value)
      mutate_message(surgery, *(void **)value);
  } else if (value_size(field) == sizeof(uint64_t)) {
    *(uint64_t *)value = mutate_number(surgery->mutant, *(uint64_t *)value);
  } else {
    *(uint32_t *)value = mutate_number(surgery->mutant, *(uint32_t *)value);
  }
}

static void *member(ProtobufCMessage *message, size_t offset) {
  return (char *)message + offset;
}

// Drops or doubles a row in every column, so that they stay of one length.
static void mutate_row(Surgery *surgery, ProtobufCMessage *message, size_t row) {
  bool doubles = choose(surgery->mutant, 2);
  for (size_t i = 0; i < message->descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
    size_t *count = member(message, field->quantifier_offset);
    if (field->label != PROTOBUF_C_LABEL_REPEATED || row >= *count)
      continue;
    char **items = member(message, field->offset);
    size_t size = value_size(field);
    size_t head = doubles ? row + 1 : row;
    size_t tail = doubles ? row : row + 1;
    char *changed = pool_allocate(&surgery->pool, (*count + 1) * size);
    memcpy(mempcpy(changed, *items, head * size), *items + tail * size, (*count - tail) * size);
    *items = changed;
    *count += head - tail;
  }
}

static void mutate_message(Surgery *surgery, ProtobufCMessage *message) {
  Mutant *mutant = surgery->mutant;
  const ProtobufCMessageDescriptor *descriptor = message->descriptor;
  const ProtobufCFieldDescriptor *field = &descriptor->fields[choose(mutant, descriptor->n_fields)];
  if (field->label != PROTOBUF_C_LABEL_REPEATED) {
    mutate_value(surgery, field, member(message, field->offset));
    return;
  }
  size_t count = *(size_t *)member(message, field->quantifier_offset);
  if (count == 0)
    return;
  size_t row = choose(mutant, count);
  if (choose(mutant, 8) == 0)
    mutate_row(surgery, message, row);
  else
    mutate_value(surgery, field,
                 *(char **)member(message, field->offset) + row * value_size(field));
}

// The record's content is a oneof, whose members share one place.
static bool mutate_content(Surgery *surgery, Sonde__Record *record) {
  if (record->content_case == SONDE__RECORD__CONTENT__NOT_SET ||
      record->content_case == SONDE__RECORD__CONTENT_COMPRESSED)
    return false;
  mutate_message(surgery, &record->start->base);
  return true;
}

static void put_record(Surgery *surgery, RecordSpan span, Sonde__Record *record) {
  record->check_case = SONDE__RECORD__CHECK_CHECKSUM;
  size_t length = sonde__record__get_packed_size(record);
  uint8_t *body = (uint8_t *)pool_allocate(&surgery->pool, MAX_LENGTH_BYTES + length);
  body += MAX_LENGTH_BYTES;
  sonde__record__pack(record, body);
  const uint8_t *start = prepend_length(body, length);
  replace_bytes(surgery->mutant, span.start, span.end, start, body + length - start);
}

static void mutate_record(Mutant *mutant, RecordSpan span) {
  Surgery surgery = {.mutant = mutant};
  pool_init(&surgery.pool);
  Sonde__Record *record =
      unpack_record(&surgery.pool, mutant->bytes + span.body, span.end - span.body);
  if (record && record->content_case == SONDE__RECORD__CONTENT_COMPRESSED)
    record = expand_record(&surgery.pool, record->compressed);
  if (record && mutate_content(&surgery, record))
    put_record(&surgery, span, record);
  pool_free(&surgery.pool);
}

void mutate_records(Mutant *mutant) {
  RecordSpan chosen = {0};
  RecordSpan span = BEFORE_RECORDS;
  for (size_t count = 1; next_record(mutant->bytes, mutant->size, &span); count++)
    chosen = choose(mutant, count) == 0 ? span : chosen;
  size_t length = chosen.end - chosen.start;
  if (length == 0)
    mutate_bytes(mutant);
  else if (choose(mutant, 10) > 0)
    mutate_record(mutant, chosen);
  else if (choose(mutant, 2))
    replace_bytes(mutant, chosen.start, chosen.end, "", 0);
  else
    replace_bytes(mutant, chosen.end, chosen.end, mutant->bytes + chosen.start, length);
}
