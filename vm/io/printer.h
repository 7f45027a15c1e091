// The inside of the printer. print.c walks a value and decides where its text goes; print_atom.c
// knows the text of each value that has no parts; print_abridged.c shares a line among values.
#pragma once

#include "vm/io/print.h"
#include "vm/object/make.h"

typedef struct Printer {
  Vm *vm;
  bool display; // Strings, characters and symbols appear as they are.
  bool as_guile;

  Sink out;
  size_t columns_left;

  // When a bounded printer runs out of bytes or columns it is cut, and from then on takes nothing.
  bool is_bounded;
  bool cut;

  // For print_until_own_printer(); otherwise `deferred` is null.
  Port *port;
  ListBuilder *deferred;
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

// Returns false, and prints nothing, for a value that Guile prints as R7RS does.
bool print_as_guile(Printer *printer, Value value);

// Any value in which printed_fields() finds nothing, but for vectors, records and values.
void print_atom(Printer *printer, Value value);

void print_value(Printer *printer, Value value, PrintStyle style);

// An object whose opening has been printed. In a list, `object` is the pair reached.
typedef struct Opened {
  Value object;
  size_t printed; // How many of its fields.
} Opened;

// Prints what comes before the value's fields, or returns false if it is an atom.
bool print_opening(Printer *printer, Value value);

// Prints what comes before the next field, and gives its address; or closes the object and gives
// null.
const Value *print_before_part(Printer *printer, Opened *opened);

// These three are for arrays. The last is for a typed or empty one, which counts as an atom.
void print_array_opening(Printer *printer, Value array);
const Value *advance_in_array(Printer *printer, Opened *opened);
void print_array_of_atoms(Printer *printer, Value array);

// These begin and end a bounded text. Both are given the same `columns`.
Printer bounded_printer(Vm *vm, char *buffer, size_t columns);
BoundedText finish_bounded(Printer *printer, size_t columns);
