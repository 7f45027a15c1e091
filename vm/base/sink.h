// A sink gathers text, so that code which makes text need not know where it goes.
//
// A zeroed sink grows on the C heap, and its owner frees `bytes`. See also scratch_sink() and
// port_sink(). To take text back, lower `length`.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct Sink {
  char *bytes;
  size_t length;
  size_t capacity;
  // Empties or replaces the buffer, so that `wanted` more bytes fit. It may raise an error.
  void (*make_room)(struct Sink *sink, size_t wanted);
  struct Vm *vm; // These two are for `make_room`.
  struct Port *port;
} Sink;

// Makes room for `wanted` more bytes, and returns where they go.
char *sink_reserve(Sink *sink, size_t wanted);

void sink_write(Sink *sink, const void *bytes, size_t length);
void sink_printf(Sink *sink, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline void sink_put(Sink *sink, const char *text) {
  sink_write(sink, text, strlen(text));
}

// What the sink holds, with a NUL after it. It is good until the next write.
char *sink_text(Sink *sink);
