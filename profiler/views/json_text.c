// Jansson escapes every control character but DEL.
#include "profiler/views/json_text.h"

#include "vm/api/code.h"

static int take_piece(const char *text, size_t length, void *buffer) {
  sink_escaped_json(buffer, text, length);
  return 0;
}

const char *json_printable(Sink *buffer, json_t *value, size_t flags) {
  buffer->length = 0;
  int failed =
      json_dump_callback(value, take_piece, buffer, flags | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
  json_decref(value);
  if (failed)
    fatal("out of memory");
  return sink_text(buffer);
}
