// The numbers in a file are fixed for good, whatever becomes of the order of the model's enums.
#include "profiler/recording/format.h"

#include <unistr.h>
#include <zlib.h>

#define NUMBERING(...) \
  { (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int) }

#define MODE_NUMBER(id, name) [MODE_##id] = SONDE__START__MODE__##id,
#define JIT_EVENT_NUMBER(id, name) [JIT_##id] = SONDE__JIT_LOG__EVENT__KIND__##id,
#define WORK_NUMBER(id, name) [WORK_##id] = SONDE__WORK__##id,
#define TRACE_EVENT_NUMBER(id, name) [LINE_##id] = SONDE__TRACE_EVENTS__KIND__##id,
#define TERM_KIND_NUMBER(id, name) [TERM_##id] = SONDE__TERMS__TERM__KIND__##id,

const Numbering term_kind_numbering = NUMBERING(TERM_KINDS(TERM_KIND_NUMBER));
const Numbering mode_numbering = NUMBERING(PROFILE_MODES(MODE_NUMBER));
const Numbering jit_event_numbering = NUMBERING(JIT_EVENT_KINDS(JIT_EVENT_NUMBER));
const Numbering work_numbering = NUMBERING(WORKS(WORK_NUMBER));
const Numbering trace_event_numbering = NUMBERING(LINE_KINDS(TRACE_EVENT_NUMBER));

const Numbering clock_numbering = NUMBERING([TASK_CLOCK] = SONDE__START__CLOCK__TASK_CLOCK,
                                            [CPU_TIMER] = SONDE__START__CLOCK__CPU_TIMER,
                                            [WALL_CLOCK] = SONDE__START__CLOCK__WALL_CLOCK);

const Numbering procedure_kind_numbering =
    NUMBERING([PROCEDURE_USER] = SONDE__PROCEDURES__PROCEDURE__KIND__USER,
              [PROCEDURE_BUILTIN] = SONDE__PROCEDURES__PROCEDURE__KIND__BUILTIN,
              [PROCEDURE_FOREIGN] = SONDE__PROCEDURES__PROCEDURE__KIND__FOREIGN,
              [PROCEDURE_TOPLEVEL] = SONDE__PROCEDURES__PROCEDURE__KIND__TOPLEVEL,
              [PROCEDURE_RUNTIME] = SONDE__PROCEDURES__PROCEDURE__KIND__BUILTIN,
              [PROCEDURE_WAIT] = SONDE__PROCEDURES__PROCEDURE__KIND__WAIT);

const Numbering tier_numbering =
    NUMBERING([TIER_INTERPRETER] = SONDE__LOCATIONS__LOCATION__TIER__INTERPRETER,
              [TIER_NATIVE] = SONDE__LOCATIONS__LOCATION__TIER__NATIVE,
              [TIER_BUILTIN] = SONDE__LOCATIONS__LOCATION__TIER__BUILTIN);

enum {
  POOL_CHUNK_BYTES = 1 << 16,
  REPLACEMENT_BYTES = 3,
  MAX_UNPACKED_BYTES = 4 * MAX_RECORD_BYTES,
};

static void *allocate_chunk(long bytes) {
  return must_reallocate(NULL, (size_t)bytes);
}

void pool_init(Pool *pool) {
  *pool = (Pool){0};
  obstack_specify_allocation(&pool->stack, POOL_CHUNK_BYTES, 0, allocate_chunk, free);
  pool->bottom = pool_allocate(pool, 1);
}

void pool_empty(Pool *pool) {
  obstack_free(&pool->stack, pool->bottom);
  pool->bottom = pool_allocate(pool, 1);
  pool->bytes = 0;
}

void pool_free(Pool *pool) {
  obstack_free(&pool->stack, NULL);
}

// glibc's macro aligns by adding to a null pointer, which clang's sanitizer would report.
__attribute__((no_sanitize("pointer-overflow"))) void *pool_allocate(Pool *pool, size_t bytes) {
  pool->bytes += bytes;
  return obstack_alloc(&pool->stack, bytes);
}

const char *pool_utf8(Pool *pool, const char *text) {
  const uint8_t *next = (const uint8_t *)text;
  const uint8_t *end = next + strlen(text);
  if (!u8_check(next, end - next))
    return text;
  uint8_t *copy = pool_allocate(pool, REPLACEMENT_BYTES * (end - next) + 1);
  size_t length = 0;
  while (next < end) {
    ucs4_t character;
    next += u8_mbtouc(&character, next, end - next);
    length += u8_uctomb(copy + length, character, sizeof character);
  }
  copy[length] = '\0';
  return (const char *)copy;
}

// Records.

static void *allocate_for_message(void *pool, size_t bytes) {
  return ((Pool *)pool)->bytes + bytes > MAX_UNPACKED_BYTES ? NULL : pool_allocate(pool, bytes);
}

static void free_with_pool(UNUSED void *pool, UNUSED void *memory) {
}

Sonde__Record *unpack_record(Pool *pool, const uint8_t *bytes, size_t length) {
  ProtobufCAllocator allocator = {allocate_for_message, free_with_pool, pool};
  return sonde__record__unpack(&allocator, length, bytes);
}

Sonde__Record *expand_record(Pool *pool, const Sonde__Compressed *compressed) {
  uLongf length = compressed->length;
  if (length > MAX_RECORD_BYTES || length > compressed->data.len * MAX_COMPRESSION)
    return NULL;
  uint8_t *bytes = pool_allocate(pool, length);
  if (uncompress(bytes, &length, compressed->data.data, compressed->data.len) != Z_OK)
    return NULL;
  return unpack_record(pool, bytes, length);
}

uint8_t *prepend_length(uint8_t *end, size_t length) {
  uint8_t bytes[MAX_LENGTH_BYTES];
  size_t count = 0;
  for (; length >= VARINT_MORE; length >>= VARINT_BITS)
    bytes[count++] = (uint8_t)(length | VARINT_MORE);
  bytes[count++] = (uint8_t)length;
  return memcpy(end - count, bytes, count);
}
