// Stop points: the instructions that a reader of the source takes to be one step each.
//
// They are the calls, once their arguments are known; assignments and definitions; a loop's next
// iteration; and a variable or constant that is tested, or that is a branch's or procedure's value.
// They depend on the bytecode alone. Nothing here raises or collects.
#pragma once

#include "vm/exec/code.h"

bool is_stop_point(Vm *vm, const Code *clause, uint32_t pc);

// Whether it is one that can be the first of its line to run, in a call or in an iteration.
// A top-level definition is not: a breakpoint on a procedure's line is for its calls.
bool begins_line(Vm *vm, const Code *clause, uint32_t pc);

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
