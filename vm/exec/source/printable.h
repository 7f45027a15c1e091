// Users' text, made harmless to a terminal. All rules about control characters are here. Data and
// messages have them escaped, so that nothing is lost. Source text and file names have them
// replaced, so that each character keeps its place.
#pragma once

#include "vm/base/position.h"
#include "vm/base/sink.h"
#include "vm/base/unicode.h"
#include "vm/object/state.h"

// Escaping.

bool shows_beyond_ascii(uint32_t character);

// Whether a terminal shows the character, and it does not move the cursor or reorder the line.
static inline bool shows_as_itself(uint32_t character) {
  return character < ASCII_LIMIT ? is_printable_ascii(character) : shows_beyond_ascii(character);
}

// The escape that `read` takes for the character, such as \n or \x1b; with its semicolon.
typedef struct CharEscape {
  char text[sizeof "\\xffffffff;"];
} CharEscape;

CharEscape char_escape(uint32_t character);

// Writes UTF-8 text with an escape for each character that does not show as itself.
void sink_escaped(Sink *sink, const char *text, size_t length);

// Writes JSON text with an escape for DEL, the one control character that JSON allows in a string.
void sink_escaped_json(Sink *sink, const char *text, size_t length);

// Replacing.

// A space for a tab, a vertical tab or a form feed; U+FFFD for another character that would act on
// a terminal; and any other as it is.
uint32_t printable_char(uint32_t character);

// A copy in scratch memory with that for each character, and U+FFFD for bytes that are not UTF-8.
char *printable(Vm *vm, const char *text, size_t length);

// The same for a line of a listing, where a tab is blanks up to the next multiple of 8 columns.
char *printable_line(Vm *vm, const char *text, size_t length);

// The same for text that ends with NUL. Plain ASCII is not copied, so that a million rows need no
// memory.
const char *safe_text(Vm *vm, const char *text);

// A printable FILE:LINE:COLUMN.
char *place_text(Vm *vm, Position position);
