// Code as text: a procedure's label, and its bytecode with variable names.
#pragma once

#include "vm/base/sink.h"
#include "vm/exec/code.h"

// A procedure's label for a terminal, in scratch memory; with no label, `lambda@` and its place.
const char *code_label(Vm *vm, const Code *code);

// Writes the instruction at `pc`, such as `call r3 fibo r3`, with no position or newline. It
// allocates nothing on the Scheme heap.
void disassemble_instruction(Vm *vm, Sink *out, const Code *clause, uint32_t pc);

// Lists every clause of a procedure, and the procedures inside it, with source positions.
void disassemble_procedure(Vm *vm, Sink *out, const Code *code);
