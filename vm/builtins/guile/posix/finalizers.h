// What (ice-9 fdes-finalizers) has a program do before it closes a descriptor.
#pragma once

#include "vm/object/state.h"

// For a built-in that is about to close the descriptor, and whose only argument is `argument`. If
// there are finalizers, they run in its place, and then it is called again.
void finalize_descriptor(Vm *vm, int descriptor, Value argument);
