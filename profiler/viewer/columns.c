// A column is gathered whole, compressed, and then written as base 64.

#include "profiler/viewer/columns.h"

#include "vm/api/values.h"
#include "vm/base/memory.h"
#include "vm/base/position.h"

#include <endian.h>
#include <limits.h>
#include <stdio.h>
#include <zlib.h>

static void add_index(ColumnWriter *writer, uint32_t index) {
  uint32_t bits = htole32(index);
  sink_write(&writer->plain, &bits, sizeof bits);
}

static void add_real(ColumnWriter *writer, double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  bits = htole64(bits);
  sink_write(&writer->plain, &bits, sizeof bits);
}

static void add_position(ColumnWriter *writer, Position position) {
  add_index(writer, position_source(position));
  add_index(writer, position_line(position));
  add_index(writer, position_column(position));
}

static void add_text(ColumnWriter *writer, const char *text) {
  sink_write(&writer->plain, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_field(ColumnWriter *writer, ColumnType type, const void *field) {
  switch (type) {
  case COLUMN_FLAG:
    sink_write(&writer->plain, field, 1);
    break;
  case COLUMN_INDEX:
    add_index(writer, *(const uint32_t *)field);
    break;
  case COLUMN_QUANTITY:
    add_real(writer, (double)*(const uint64_t *)field);
    break;
  case COLUMN_REAL:
    add_real(writer, *(const double *)field);
    break;
  case COLUMN_POSITION:
    add_position(writer, *(const Position *)field);
    break;
  case COLUMN_TEXT:
    add_text(writer, *(const char *const *)field);
    break;
  }
}

static void pack(ColumnWriter *writer) {
  uLongf length = compressBound(writer->plain.length);
  writer->packed.length = 0;
  Bytef *packed = (Bytef *)sink_reserve(&writer->packed, length);
  if (compress2(packed, &length, (Bytef *)writer->plain.bytes, writer->plain.length, Z_BEST_SPEED))
    fatal("out of memory for compressing a page");
  writer->packed.length = length;
}

// Without the padding, which a browser does not need.
static void write_base64(Vm *vm, Port *port, const uint8_t *bytes, size_t length) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  enum {
    DIGIT_BITS = 6
  };
  char chunk[BUFSIZ];
  size_t filled = 0;
  for (size_t bit = 0; bit < length * CHAR_BIT; bit += DIGIT_BITS) {
    size_t byte = bit / CHAR_BIT;
    unsigned pair = bytes[byte] << CHAR_BIT | (byte + 1 < length ? bytes[byte + 1] : 0);
    chunk[filled++] =
        digits[(pair >> (2 * CHAR_BIT - DIGIT_BITS - bit % CHAR_BIT)) % (1 << DIGIT_BITS)];
    if (filled == sizeof chunk) {
      port_write(vm, port, chunk, filled);
      filled = 0;
    }
  }
  port_write(vm, port, chunk, filled);
}

void write_columns(ColumnWriter *writer, const char *table, Records records,
                   const Column *columns) {
  static const char *const type_names[] = {
#define X(id, name) name,
      COLUMN_TYPES(X)
#undef X
  };
  for (const Column *column = columns; column->name; column++) {
    writer->plain.length = 0;
    for (size_t i = 0; i < records.count; i++)
      add_field(writer, column->type,
                (const char *)records.items + i * records.size + column->offset);
    pack(writer);
    port_printf(
        writer->vm, writer->port,
        "<script type=\"text/plain\" data-profile=\"%s\" data-name=\"%s.%s\" data-type=\"%s\">",
        writer->profile, table, column->name, type_names[column->type]);
    write_base64(writer->vm, writer->port, (uint8_t *)writer->packed.bytes, writer->packed.length);
    port_write_c(writer->vm, writer->port, "</script>\n");
  }
}
