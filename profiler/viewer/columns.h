// Arrays of structs as columns in a page, for page/columns.js to read.
//
// Each column is a data block of its own: base 64 of zlib data, in which numbers are little-endian
// and texts end with NUL. So nothing that a user wrote is ever markup. All memory is scratch.
#pragma once

#include "vm/api/io.h"

// X(ID, name): what a field is, and what the page calls that.
#define COLUMN_TYPES(X)                                          \
  X(FLAG, "byte")         /* A bool. */                          \
  X(INDEX, "index")       /* 32 bits: a uint32_t or an enum. */  \
  X(QUANTITY, "quantity") /* A uint64_t, written as a double. */ \
  X(REAL, "quantity")                                            \
  X(POSITION, "position") /* Its source, line and column. */     \
  X(TEXT, "text")         /* A pointer; null is written as "". */

typedef enum ColumnType {
#define X(id, name) COLUMN_##id,
  COLUMN_TYPES(X)
#undef X
} ColumnType;

// A table's columns are an array of these that ends with a null name.
typedef struct Column {
  const char *name;
  ColumnType type;
  size_t offset;
} Column;

// The field's own type decides, but a Position looks like any other quantity.
#define FIELD(Struct, field) \
  _Generic(((Struct *)0)->field, bool: COLUMN_FLAG, uint32_t: COLUMN_INDEX,       \
           uint64_t: COLUMN_QUANTITY, double: COLUMN_REAL, char *: COLUMN_TEXT, \
           const char *: COLUMN_TEXT),                                            \
      offsetof(Struct, field)
#define POSITION_FIELD(Struct, field) COLUMN_POSITION, offsetof(Struct, field)

typedef struct Records {
  const void *items;
  size_t count;
  size_t size; // Of one.
} Records;

#define RECORDS(items, count) ((Records){items, count, sizeof *(items)})

// The sinks are from scratch_sink(), and serve one column after another.
typedef struct ColumnWriter {
  Vm *vm;
  Port *port;
  const char *profile; // Whose columns they are: "run" or "base".
  Sink plain;
  Sink packed;
} ColumnWriter;

// It may raise, as any write may.
void write_columns(ColumnWriter *writer, const char *table, Records records, const Column *columns);
