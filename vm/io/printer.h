// The inside of the printer. print.c walks a value and decides where its text goes; print_atom.c
// knows the text of each value that has no parts.
#pragma once

#include "vm/io/print.h"

typedef struct Printer {
  Vm *vm;
  bool display; // Strings, characters and symbols appear as they are.

  Sink out;
  size_t columns_left;

  // When a bounded printer runs out of bytes or columns it is cut, and from then on takes nothing.
  bool is_bounded;
  bool cut;
} Printer;

// Each byte of `text` takes one column.
void put_ascii(Printer *printer, const char *text, size_t length);

static inline void put_c(Printer *printer, const char *text) {
  put_ascii(printer, text, strlen(text));
}

void put_char_slowly(Printer *printer, uint32_t code_point);

static inline void put_char(Printer *printer, uint32_t code_point) {
  if (LIKELY(code_point <= '~' && printer->out.length < printer->out.capacity &&
             printer->columns_left)) {
    printer->out.bytes[printer->out.length++] = (char)code_point;
    printer->columns_left--;
  } else {
    put_char_slowly(printer, code_point);
  }
}

void put_integer(Printer *printer, int64_t number);

// A symbol's name, with control characters escaped; other values print nothing.
void put_name(Printer *printer, Value symbol);

// Any value in which printed_fields() finds nothing, but for vectors, records and values.
void print_atom(Printer *printer, Value value);
