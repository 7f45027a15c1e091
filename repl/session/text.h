// Writing for a terminal: colour and width.
#pragma once

#include "vm/api/code.h"
#include "vm/api/io.h"

typedef enum Style {
  STYLE_ERROR,
  STYLE_NAME,
  STYLE_PLACE,
  STYLE_PROMPT,
  STYLE_TITLE,
  STYLE_NONE,
} Style;

// Whether TERM names a terminal that takes escape sequences.
bool terminal_takes_escapes(void);

// The escape sequence for a style. It is "" unless both `port` and standard input are terminals
// and NO_COLOR is unset or empty.
const char *style_escape(const Port *port, Style style);

// `text` in a style, in scratch memory.
const char *styled(Vm *vm, const Port *port, Style style, const char *text);

// The terminal's width, or a usual one for other ports.
size_t port_columns(const Port *port);

// The display columns that printable text takes.
size_t text_columns(const char *text, size_t length);

// The room for a value after `used` columns of a line: never too little to be of use.
size_t columns_left(size_t columns, size_t used);
