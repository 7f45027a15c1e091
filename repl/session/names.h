// The top-level names that the REPL offers to users.
#pragma once

#include "vm/api/eval.h"
#include "vm/api/io.h"

// As front_for_each_name(), without the internal ones.
void for_each_public_name(Vm *vm, void (*visit)(Vm *vm, Value symbol, void *context),
                          void *context);

// Considers each of those.
void nearest_consider_bindings(Vm *vm, Nearest *nearest);

// For an operator of other Schemes whose work a meta-command does here, such as `time`, the end of
// a message that says so; else null.
const char *command_hint(const char *name);
