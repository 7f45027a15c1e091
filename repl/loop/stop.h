// Stops: the levels that breakpoints, steps and pauses open.
//
// The level runs on top of the program's frames, once every hook client has had the event. So
// anything can be done there, and to leave the level is to let the program go on.
#pragma once

#include "hooks/debug/stepper.h"
#include "repl/session/session.h"

// Makes breakpoints and Ctrl-C open levels in the process's own session.
void stops_enable(Vm *vm);

// Lets a guest session stop the program, by its own traps, steps and pauses. There is room for one;
// this returns false if that is taken.
bool stops_admit(Vm *vm, Session *guest);

// Takes out all that the guest has set. It must have no level open.
void stops_dismiss(Vm *vm);

// For a visitor: opens a level in a session, now or at the first step of the call that is next.
void pause_program(Vm *vm, Session *session, const Visit *visit);

// Stops after a stride, as step_begin() describes it. For STRIDE_RETURN, `callee` names what is to
// return; else it is null.
void stop_after(Vm *vm, Stride stride, const Frame *caller, const char *callee);

// The line for a built-in that a level's cause names and that has no frame, if there is one.
void show_level_builtin(Vm *vm, Port *port, const Level *level, size_t columns);
