// One go at something that the user asked for: an expression, a meta-command or a program.
//
// It can fail in two ways. Sonde may refuse it, while reading, compiling or checking options; or
// the user's code may run and fail, and only that leaves frames worth looking at.
#pragma once

#include "repl/session/command.h"

typedef struct Attempt {
  Invocation invocation;
  Outcome result; // Of the user's code. It starts as command_done().
} Attempt;

typedef struct Verdict {
  Outcome outcome; // Its values are not roots.
  bool refused;    // The outcome is not the user's code's: the body itself was ended.
} Verdict;

// Runs `body` inside vm_protect(), with a fresh Attempt whose values are roots.
Verdict make_attempt(Vm *vm, void (*body)(Vm *vm, Attempt *attempt, void *context), void *context);
