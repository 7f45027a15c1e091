// Top-level bindings as Scheme values: Guile's variables, and its macros as objects.
#pragma once

#include "vm/front/environment.h"

// The one variable object of a binding. For a system binding it is that of the core module, so that
// no assignment reaches Sonde's own code. This may load.
Value binding_variable(Vm *vm, Binding *binding);

Binding *variable_argument(Vm *vm, const Value *argv, size_t index);

// A macro gives an object that stands for it. VALUE_UNBOUND if the binding is null or has no value.
// This may load.
Value binding_value(Vm *vm, Binding *binding);

// Makes the binding its environment's own, as a definition does. The value may stand for a macro.
void binding_define(Vm *vm, Binding *binding, Value value);
