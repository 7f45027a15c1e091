// Puts records into the form that they have in a file: compressed, checked and delimited.
#pragma once

#include "profiler/recording/format.h"

#include <zlib.h>

// `put` is given whole records.
typedef struct ByteSink {
  void (*put)(void *client, const uint8_t *bytes, size_t length);
  void *client;
} ByteSink;

typedef struct Framer {
  ByteSink sink;
  z_stream deflater;
  uint32_t checksum;
  bool overflowed; // A record was too long for the format, and none has been sent since.
} Framer;

// It must not move.
void framer_init(Framer *framer, ByteSink sink);
void framer_free(Framer *framer);

// Sends the magic number and the version.
void framer_begin(Framer *framer);

// Sends a record that has no checksum yet. Its working memory comes from `pool`.
void framer_put(Framer *framer, Pool *pool, const Sonde__Record *record);

enum {
  SHORT_RECORD_BYTES = 256
};

// The same for one of at most that size. It allocates nothing.
void framer_put_short(Framer *framer, const Sonde__Record *record);
