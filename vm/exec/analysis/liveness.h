// Which bytecode registers are live where: for the JIT's frame states, and for the collector.
#pragma once

#include "vm/exec/analysis/bits.h"
#include "vm/exec/code.h"

// Analysing or compiling takes time and memory in proportion to a clause's length times its
// registers.
static inline bool is_too_large_to_compile(const Code *clause) {
  const uint32_t most_words = 60000;
  const uint32_t most_registers = 2000;
  return clause->length > most_words || clause->register_count > most_registers;
}

// By pc, in scratch memory.
Bits *find_live_registers(Vm *vm, const Code *clause);

// Has interpreted frames let go of the structures that they will not use again, as native ones do.
// Backtraces then lack those variables, so it is for when memory is at stake; and it does nothing
// under --jit=off, which is for seeing them all.
void shed_dead_variables(Vm *vm);
