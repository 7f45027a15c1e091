// Where a breakpoint goes when it is set on a line. Nothing here collects.
#pragma once

#include "vm/api/code.h"

// A search for the line that has code and is nearest to `wanted`; of two, the later.
typedef struct LineSearch {
  SourceId source;
  uint32_t wanted;
  uint32_t nearest; // 0 until there is one.
  uint32_t last;    // The last line that has code.
} LineSearch;

// Considers a procedure or top-level form, and the procedures inside it.
void search_code(Vm *vm, LineSearch *search, const Code *code);

// Considers the whole source. In forms of a file that have no code now, since they have run or have
// yet to be loaded, it goes by the text. It raises an error if that cannot be read.
void search_source(Vm *vm, LineSearch *search);
