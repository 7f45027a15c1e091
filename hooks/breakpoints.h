// What the table of traps asks of breakpoints. Others use traps.h.
#pragma once

#include "vm/vm.h"

// Makes the probes fit the breakpoints that are enabled now.
void breakpoints_changed(Vm *vm);

// A list of the names and procedures that it stops at, or of one string, "FILE:LINE".
Value breakpoint_targets(Vm *vm, Value trap);
