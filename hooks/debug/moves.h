// Moves: the steps that pass over calls, planned from the selected frame of a stop's level.
//
// The debugger then lets the program go on. A step that enters calls needs no plan: see
// stop_after().
#pragma once

#include "hooks/debug/stops.h"

// Stops after the frame's next stride, or its caller's once it has returned.
void move_over(Vm *vm, Debugger *debugger, const Level *level, Stride stride);

// Stops as the frame returns.
void move_out(Vm *vm, Debugger *debugger, const Level *level);
