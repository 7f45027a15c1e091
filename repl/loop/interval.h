// Intervals: a stopped program is let run for a time while a command watches, as `#:for` asks.
//
// There is one at a time. It is planned at a stop, begins as the program goes on, and ends at the
// next stop or with the evaluation. Only planning raises.
#pragma once

#include "repl/session/command.h"
#include "repl/session/session.h"

// Runs a meta-command that has #:for, and leaves the stop.
Outcome interval_plan(Vm *vm, const Watch *watch, const Invocation *invocation);
bool interval_is_planned(Vm *vm);

// Begins the one that is planned, if any.
void interval_begin(Vm *vm);

// For a visitor: the session that is to pause the program, since its time is up; or null.
Session *interval_expired(Vm *vm);

// Ends the interval of a session; or for null, anyone's.
void interval_end(Vm *vm, const Session *session);
