// Writing to a sink.
#include "vm/base/sink.h"

#include "vm/base/assert.h"
#include "vm/base/memory.h"

#include <stdarg.h>
#include <stdio.h>

char *sink_reserve(Sink *sink, size_t wanted) {
  if (wanted > sink->capacity - sink->length) {
    if (sink->make_room) {
      sink->make_room(sink, wanted);
    } else {
      sink->capacity = 2 * sink->length + wanted;
      sink->bytes = must_reallocate(sink->bytes, sink->capacity);
    }
  }
  ASSERT(sink->length + wanted <= sink->capacity);
  return sink->bytes + sink->length;
}

void sink_write(Sink *sink, const void *bytes, size_t length) {
  if (length > 0)
    memcpy(sink_reserve(sink, length), bytes, length);
  sink->length += length;
}

// Most texts are short, and are formatted only once.
void sink_printf(Sink *sink, const char *format, ...) {
  char short_text[128];
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(short_text, sizeof short_text, format, arguments);
  va_end(arguments);
  char *end = sink_reserve(sink, length + 1);
  if (length < sizeof short_text) {
    memcpy(end, short_text, length + 1);
  } else {
    va_start(arguments, format);
    vsnprintf(end, length + 1, format, arguments);
    va_end(arguments);
  }
  sink->length += length;
}

char *sink_text(Sink *sink) {
  *sink_reserve(sink, 1) = '\0';
  return sink->bytes;
}
