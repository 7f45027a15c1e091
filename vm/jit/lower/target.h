// What the JIT needs from a CPU's back end.
#pragma once

#include "vm/jit/ir.h"
#include "vm/jit/unit/unit.h"

// Whether this CPU has IR_FLOAT_ROUND.
bool target_can_round(void);

// Fills in jit->stubs. The first return addresses of the unit are the fixed ones; see stack.h.
Unit *target_make_stubs(Vm *vm, Jit *jit);

// Returns null if the arena is full.
Unit *target_compile(Graph *graph);

// Overwrites the code at `address` with a jump. It takes fewer than SITE_SPACING bytes.
void target_patch_jump(const Arena *arena, const uint8_t *address, const void *destination);

typedef struct Disassembly {
  char text[128];
  size_t length;
  const char *mnemonic;       // For a direct jump or call,
  const uint8_t *destination; // with where it leads; otherwise both are null.
} Disassembly;

// Addresses in the text count from `origin`.
Disassembly target_disassemble(const uint8_t *address, const uint8_t *origin);

// Where a signal interrupted the thread.
typedef struct Interruption {
  const uint8_t *instruction;
  const Value *stack;
} Interruption;

Interruption target_interruption(const void *context);
