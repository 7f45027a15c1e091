// Compiling a form as if it stood inside some code, for debuggers.
//
// `names` lists the local variables that it is to see. Its other names are those of the top level;
// but if it mentions one that the library of `code` has for itself, that library's come first.
//
// These may raise, and never collect.
#pragma once

#include "vm/exec/code.h"

// Whether the form may mean something else there than at the top level.
bool differs_within(Vm *vm, Value form, const Code *code, Value names);

// A procedure of no arguments, whose free variables the caller fills with boxes before calling it;
// see Code.free_names. Gives #f for a form that can stand only at the top level: one that imports,
// or that defines a macro or a procedure.
Value compile_within(Vm *vm, Value form, const Code *code, Value names);
