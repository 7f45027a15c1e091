// What the writer and the reader of recordings share. See recording.proto.
#pragma once

#include "profiler/model/profile.h"
#include "profiler/recording/recording.pb-c.h"
#include "vm/api/io.h"

#include <obstack.h>

enum {
  RECORDING_VERSION = 1,
  MAGIC_BYTES = sizeof RECORDING_MAGIC - 1,
  HEADER_BYTES = MAGIC_BYTES + sizeof(uint32_t),

  MAX_RECORD_BYTES = 64 << 20,
  MAX_LENGTH_BYTES = 4, // Of the varint before a record.
  MAX_COMPRESSION = 100,

  VARINT_BITS = 7,
  VARINT_MORE = 1 << VARINT_BITS,

  CHECKSUM_TAG = 1 << 3 | PROTOBUF_C_WIRE_TYPE_32BIT,
  CHECKSUM_BYTES = 1 + sizeof(uint32_t),
};

_Static_assert(RUNTIME_ROW_COUNT == 5, "the format has five procedures that are not written");

// The format's number for each value of one of the model's enums.
typedef struct Numbering {
  const int *numbers;
  size_t count;
} Numbering;

extern const Numbering mode_numbering, clock_numbering, procedure_kind_numbering, tier_numbering,
    jit_event_numbering, work_numbering, trace_event_numbering, term_kind_numbering;

enum {
  UNKNOWN_NUMBER = -1
};

// The model's value for a number in a file, or `otherwise` if it has none.
static inline int numbered(Numbering numbering, int number, int otherwise) {
  for (size_t value = 0; value < numbering.count; value++)
    if (numbering.numbers[value] == number)
      return (int)value;
  return otherwise;
}

// The memory of one record's messages, which is freed all at once.
typedef struct Pool {
  struct obstack stack;
  void *bottom;
  size_t bytes; // Given out since it was last emptied.
} Pool;

void pool_init(Pool *pool);
void pool_empty(Pool *pool);
void pool_free(Pool *pool);
void *pool_allocate(Pool *pool, size_t bytes); // Not zeroed.

// `text` itself if it is UTF-8; otherwise a copy with U+FFFD for each sequence that is not.
const char *pool_utf8(Pool *pool, const char *text);

// Each gives a record in the pool, or null if the bytes are not one.
Sonde__Record *unpack_record(Pool *pool, const uint8_t *bytes, size_t length);
Sonde__Record *expand_record(Pool *pool, const Sonde__Compressed *compressed);

// Writes a record's length so that it ends at `end`, and returns its start.
uint8_t *prepend_length(uint8_t *end, size_t length);
