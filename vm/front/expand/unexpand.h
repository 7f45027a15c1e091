// The core language as Scheme data again, for `,expand` and `macroexpand`.
#pragma once

#include "vm/front/expand/expander.h"

// A top-level form with its macros expanded. It defines nothing. A variable that would be confused
// with another gets a number after its name, such as `tmp.1`.
Value expand_to_datum(Vm *vm, Environment *environment, Value form);
