// What users take a piece of code to be, for profiles and for perf alike. Nothing here uses the
// Scheme heap.
#pragma once

#include "vm/api/code.h"

// The procedure whose row a frame of `clause` counts in; or null if that is its caller's.
Code *shown_code(Vm *vm, Code *clause);

// The same where there is no caller to count it in: a private built-in stands for itself.
Code *shown_or_own_code(Vm *vm, Code *clause);

// The innermost of an inlined chain that has a row; failing that, the outermost.
const Origin *shown_origin(Vm *vm, const Origin *origin);
