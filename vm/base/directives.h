// What the directives of a text, such as #!fold-case, have done to the way that it is read.
#pragma once

#include <stdint.h>

// Both are sets of ReadOption; see vm/front/read/lexer.h.
typedef struct Directives {
  uint16_t enabled;
  uint16_t disabled;
} Directives;
