// Source text and file names, made harmless to a terminal.
#pragma once

#include "vm/base/position.h"
#include "vm/object/state.h"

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
