// The printer: any value as text, in UTF-8. It never collects and never calls Scheme, and the depth
// of the data does not touch the C stack.
#pragma once

#include "vm/io/port.h"

#include <stdio.h>

typedef enum PrintStyle {
  PRINT_DISPLAY,
  PRINT_WRITE,         // Labels cycles, as PRINT_DISPLAY does.
  PRINT_WRITE_SHARED,  // Labels all that is shared.
  PRINT_WRITE_SIMPLE,  // Labels nothing, so only Ctrl-C ends it on a cycle.
  PRINT_GUILE_DISPLAY, // These two have Guile's forms, such as #{a b}# and #vu8(1).
  PRINT_GUILE_WRITE,
} PrintStyle;

// Inside an evaluation, Ctrl-C ends these two.
void print_to_port(Vm *vm, Port *port, Value value, PrintStyle style);

// The same up to the first value that has a printer of its own; see own_printer(). Gives a list of
// what is left, which is for `%print-rest`: such values, each followed by a string of text. In
// Guile's styles an error object counts as one, since it is written as its components.
Value print_until_own_printer(Vm *vm, Port *port, Value value, PrintStyle style);

// NUL-terminated, in scratch memory. `length` may be null.
char *print_to_text(Vm *vm, Value value, PrintStyle style, size_t *length);

// The bounded form: as `write`, on one line, cut with `…` to at most `columns` display columns. Its
// cost depends on `columns` alone, so cycles are safe. Control characters are escaped. It never
// raises, and allocates nothing on the Scheme heap.

#define BOUNDED_BYTES(columns) (4 * (size_t)(columns) + 4)

typedef struct BoundedText {
  size_t length;  // In bytes, before the NUL.
  size_t columns; // That it takes.
  bool cut;
} BoundedText;

// `buffer` has room for BOUNDED_BYTES(columns).
BoundedText print_bounded(Vm *vm, Value value, char *buffer, size_t columns);

// Values that stand side by side, such as the arguments of a call.
typedef struct ValueRow {
  size_t count;
  const Value *values;
  const Value *names; // Null; or for each value a symbol, to print it as `name=value`, or #f.
} ValueRow;

// The abridged form: the same while the values fit. Otherwise they share the columns, and so do the
// parts of each, as in `((0 . 0) (1 . 1) …) 42 none`. The result is cut only if not even that fits.
BoundedText print_abridged(Vm *vm, ValueRow row, char *buffer, size_t columns);

// The bounded form in scratch memory.
char *bounded_text(Vm *vm, Value value, size_t columns);

// What a raised value says, on one line and without its position, in scratch memory:
// "car: expected a pair as argument 1, got 5", or "uncaught exception: 42" if it is no error
// object. Each irritant is bounded, and control characters are escaped.
char *condition_message(Vm *vm, Value condition);

// The name that ASCII gives to a code point up to that of the space, such as "esc".
const char *ascii_name(uint32_t code_point);

// The character that follows `#\` under this name, such as "space", in either case; or -1.
int32_t char_from_name(const char *name, size_t length);
