// A place in source text, packed so that it fits a fixnum. Lines and columns count from 1, and a
// column counts characters. Numbers too large for their field stop at its maximum.
#pragma once

#include <stdint.h>

typedef uint64_t Position;
typedef uint32_t SourceId; // See source.h. Zero is no source.

#define NO_POSITION ((Position)0)

enum {
  POSITION_COLUMN_BITS = 16,
  POSITION_LINE_BITS = 24,
  POSITION_SOURCE_BITS = 20
};

static inline Position make_position(SourceId source, uint64_t line, uint64_t column) {
  const uint64_t last_line = (1 << POSITION_LINE_BITS) - 1;
  const uint64_t last_column = (1 << POSITION_COLUMN_BITS) - 1;
  line = line < last_line ? line : last_line;
  column = column < last_column ? column : last_column;
  return ((Position)source << POSITION_LINE_BITS | line) << POSITION_COLUMN_BITS | column;
}

static inline SourceId position_source(Position position) {
  return (SourceId)(position >> (POSITION_LINE_BITS + POSITION_COLUMN_BITS));
}

static inline uint32_t position_line(Position position) {
  return (position >> POSITION_COLUMN_BITS) & ((1 << POSITION_LINE_BITS) - 1);
}

static inline uint32_t position_column(Position position) {
  return position & ((1 << POSITION_COLUMN_BITS) - 1);
}
