// What the table of traps asks of breakpoints. Others use traps.h.
#pragma once

#include "vm/api/values.h"

// Makes the probes fit, after a breakpoint has been added, deleted, or turned on or off.
void breakpoint_changed(Vm *vm, Value trap);

// A list of the names and procedures that it stops at, or of one string, "FILE:LINE".
Value breakpoint_targets(Vm *vm, Value trap);

// See breakpoint_only_logs().
bool is_log_point(Value trap);
