// Following brackets through text that may be unfinished or wrong, which the reader would refuse.
// It knows just enough of the syntax to pass over strings, characters and comments.
#pragma once

#include "vm/base/memory.h"

#include <stdbool.h>

typedef enum BracketContext {
  IN_CODE,
  IN_STRING,
  IN_SYMBOL,        // Between bars.
  IN_BRACED_SYMBOL, // #{ }#
  IN_BANG_COMMENT,  // #! !#
  IN_LINE_COMMENT,
  IN_BLOCK_COMMENT,
} BracketContext;

// It starts zeroed.
typedef struct Brackets {
  size_t offset; // How much has been scanned.
  BracketContext context;
  size_t comment_depth;
  ARRAY(size_t) open; // The offsets of the brackets that are yet to be closed.
} Brackets;

// Scans on to `length`. The text may have grown by whole lines since the last call.
void brackets_scan(Brackets *brackets, const char *text, size_t length);

// Whether the text so far cannot be the end of a form.
bool brackets_want_more(const Brackets *brackets);

void brackets_free(Brackets *brackets);

// The offset of the bracket that the last character of `text` closes, or -1 if it closes none.
ptrdiff_t matching_bracket(const char *text, size_t length);
