// The names that exports give to procedures. Most readers know a procedure by its name alone, so no
// two are alike: an anonymous procedure, and each of several with one name, is
// NAME@FILE:LINE:COLUMN.
#pragma once

#include "profiler/export/format.h"

typedef enum Spelling {
  SPELLING_EXACT, // For formats that can hold any text.
  // The same as a JSON string, with its quotes. A name with a capital has its place too: DevTools
  // would take `Paint` or `firstPaint` for an event of the browser's, and fail on its arguments.
  SPELLING_CHROME,
  // For formats that are lines of text, with no escapes: as `write` shows the symbol. So it has no
  // control character, and a space only between bars.
  SPELLING_LINE,
  SPELLING_FOLDED, // The same, with a full-width semicolon for each plain one.
} Spelling;

// One for each procedure, in scratch memory.
const char *const *procedure_names(Export *export, Spelling spelling);
