// Calling the procedures that a Guile program has given to a module: its lazy binder, its handlers
// of duplicate imports, and its observers. vm/scheme/guile/module_callbacks.scm keeps them.
//
// They run as a macro's transformer does, while the caller waits in C; see stage.h. A module that
// has none costs the test of a flag.
#pragma once

#include "vm/front/environment.h"

void settle_name_slowly(Vm *vm, Environment *module, Value symbol);

// Lets binders and handlers decide what a name means, before it is looked up in the module.
static inline void settle_name(Vm *vm, Environment *module, Value symbol) {
  if (UNLIKELY(vm->front->has_lazy_modules))
    settle_name_slowly(vm, module, symbol);
}

// Call this once the module's names have changed.
void notify_observers(Vm *vm, Environment *module);
