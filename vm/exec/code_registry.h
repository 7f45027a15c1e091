// All the code that exists, and keeping bytecode patched to match probes and top-level variables.
#pragma once

#include "vm/exec/code.h"
#include "vm/exec/global.h"
#include "vm/object/collector.h"

typedef struct CodeRegistry {
  ARRAY(Code *) all; // Oldest first.
  size_t old_count;  // Those before this have no young constants.
  uint64_t last_serial;
  CodeListener *listeners;
} CodeRegistry;

void registry_create(Vm *vm);
void registry_destroy(Vm *vm);

// Null if it has been freed.
Code *code_with_serial(const Vm *vm, uint64_t serial);

void registry_trace(Vm *vm, Collection *collection);
void code_trace(Collection *collection, Code *code);

// Frees the code that a major collection did not reach, and gives the bytes of the rest.
size_t registry_sweep(Vm *vm);

// The opcode to run at `pc`, leaving probes aside: a primitive, or the original.
Word unprobed_opcode(const Code *clause, uint32_t pc);

// The probed instruction at `pc` is about to be interpreted. `index` is `pc`, or its edge_index().
void probe_count_hit(Vm *vm, Code *clause, uint32_t pc, uint32_t index);

// Brings a procedure's entry and patched bytecode up to date with its probes and the globals.
void code_patch(Vm *vm, Code *code);
void code_patch_all(Vm *vm);
void patch_instruction(Vm *vm, Code *clause, uint32_t pc);

// Whether patched code takes it for granted that a global holds this built-in.
bool primitive_is_assumed(const Code *code);

bool code_accepts(Code *code, size_t count);
