// The inside of the printer. print.c walks a value and decides where its text goes; print_atom.c
// knows the text of each value that has no parts; print_message.c puts messages together.
#pragma once

#include "vm/io/print.h"

typedef struct Printer {
  Vm *vm;
  bool display; // Strings, characters and symbols appear as they are.

  char *buffer;
  size_t length;
  size_t capacity;
  size_t columns_left;

  // Called when the buffer is full, to empty or replace it. A bounded printer has none: when it
  // runs out of bytes or columns it is cut, and from then on takes nothing.
  void (*overflow)(struct Printer *printer);
  void *destination;
  bool cut;
} Printer;

// Its buffer is in scratch memory, grows, and is always NUL-terminated.
Printer make_text_printer(Vm *vm);

static inline bool is_bounded(const Printer *printer) {
  return !printer->overflow;
}

// Each byte of `text` takes one column.
void put_ascii(Printer *printer, const char *text, size_t length);

static inline void put_c(Printer *printer, const char *text) {
  put_ascii(printer, text, strlen(text));
}

void put_char_slowly(Printer *printer, uint32_t code_point);

static inline void put_char(Printer *printer, uint32_t code_point) {
  if (LIKELY(code_point <= '~' && printer->length < printer->capacity && printer->columns_left)) {
    printer->buffer[printer->length++] = (char)code_point;
    printer->columns_left--;
  } else {
    put_char_slowly(printer, code_point);
  }
}

void put_integer(Printer *printer, int64_t number);

// UTF-8 text, with control characters escaped.
void put_escaped(Printer *printer, const char *text, size_t length);

// A symbol's name in the same way; other values print nothing.
void put_name(Printer *printer, Value symbol);

// Any value in which printed_fields() finds nothing, but for vectors, records and values.
void print_atom(Printer *printer, Value value);
