// Stops: the levels that breakpoints and steps open.
//
// The level runs on top of the program's frames, once every hook client has had the event. So
// anything can be done there, and to leave the level is to let the program go on.
#pragma once

#include "hooks/debug/stepper.h"
#include "repl/session/session.h"

// Makes breakpoints open levels.
void stops_enable(Vm *vm);

// Stops after a stride, as step_begin() describes it. For STRIDE_RETURN, `callee` names what is to
// return; else it is null.
void stop_after(Vm *vm, Stride stride, const Frame *caller, const char *callee);

// The line for a built-in that a level's cause names and that has no frame, if there is one.
void show_level_builtin(Vm *vm, Port *port, const Level *level, size_t columns);
