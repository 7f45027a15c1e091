// Making and destroying a virtual machine.
#pragma once

#include "vm/base/allowance.h"
#include "vm/object/state.h"

// The limits are the usual ones, or as much lower as the system needs.
VmOptions vm_default_options(void);
VmOptions vm_options_within(Allowance allowed);

// Returns null, with errno set, if the system refuses memory, or the addresses that the limits
// need.
Vm *vm_create(const VmOptions *options);
void vm_destroy(Vm *vm);

// For a VM that fatal() has left in no known state: gives back its heap, stack and native code. Its
// tables in the C heap, and its open files, are lost.
void vm_abandon(Vm *vm);
