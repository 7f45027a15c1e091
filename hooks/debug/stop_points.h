// Stop points: the instructions that a reader of the source takes to be one step each.
//
// They are the calls, once their arguments are known; assignments and definitions; a loop's next
// iteration; and a variable or constant that is tested, or that is a branch's or procedure's value.
// They depend on the bytecode alone. Nothing here raises or collects.
#pragma once

#include "vm/api/code.h"

bool is_stop_point(Vm *vm, const Code *clause, uint32_t pc);

// Whether it is one that can be the first of its line to run, in a call or in an iteration.
// A top-level definition is not: a breakpoint on a procedure's line is for its calls.
bool begins_line(Vm *vm, const Code *clause, uint32_t pc);

// Visits the line of each stop point in `source`, but for top-level definitions.
void for_each_line_with_code(Vm *vm, const Code *clause, SourceId source,
                             void (*visit)(void *context, uint32_t line), void *context);
