// Finding procedures by name, in a time that does not depend on how many others there are.
#pragma once

#include "vm/api/code.h"

typedef void CodeVisitor(Vm *vm, Code *code, void *context);

// As code_for_each(), for the procedures whose name or label is `symbol`, in any order. `visit`
// must not collect or make code.
void for_each_code_named(Vm *vm, Value symbol, CodeVisitor *visit, void *context);
