// The table of symbols and keywords. intern() is declared with the other constructors, in make.h.
//
// A major collection frees those that it has not reached, unless they are pinned. Pinned are the
// ones that a source, a procedure's name or Sonde's C code spells, so only what a program makes as
// it runs needs care.
#pragma once

#include "vm/object/state.h"

void symbols_create(Vm *vm);
void symbols_destroy(Vm *vm);

// A new symbol that intern() never finds.
Value make_uninterned_symbol(Vm *vm, const char *utf8, size_t length);

static inline void mark_symbol(Value symbol) {
  ASSERT(is_symbol(symbol) || is_keyword(symbol));
  as_symbol(symbol)->reached = true;
}

// Whether the major collection in progress will keep it.
static inline bool symbol_survives(Value symbol) {
  return as_symbol(symbol)->reached || as_symbol(symbol)->is_pinned;
}

// Frees those that do not, and gives the bytes of the rest.
size_t symbols_sweep(Vm *vm);
