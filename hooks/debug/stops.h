// Stops: deciding when the program is to stop, why, and for which debugger.
//
// A debugger is whatever talks to a user at a stop: a session of the REPL, or an editor's. Its stop
// runs on top of the program's frames, once every hook client has had the event. So anything can be
// done there, and to return is to let the program go on.
#pragma once

#include "hooks/debug/level.h"
#include "hooks/debug/stepper.h"

// Several reasons may meet at one place. Its values are roots.
typedef struct Stop {
  Outcome cause;   // For the stop's Level.
  Value trap;      // The first that was reached, or #f.
  Value raised;    // What is being raised, or has gone uncaught; or VALUE_UNBOUND.
  Arrival arrival; // Zeroed if no step ended.
  Value callee;    // After STRIDE_RETURN: the name of what has returned, as a string.
  bool is_pause;
} Stop;

// Embed it in your own state, zeroed but for the functions.
typedef struct Debugger {
  // Holds the program for as long as it likes, and never raises. Any outcome but OUTCOME_RETURNED
  // goes on into the program.
  Outcome (*open)(Vm *vm, struct Debugger *self, const Stop *stop);
  // Whether traps and raises are to stop the code that is running. Null means always.
  bool (*is_heeding)(Vm *vm, struct Debugger *self);
  bool wants_failures; // See stop_at_failure().

  // For a guest: a debugger whose user is in another process.
  ARRAY(Value) traps; // The numbers of those that it has set.
  bool holds_program; // It has stopped the program, which has yet to go on.
} Debugger;

// Makes this the debugger for every trap that is no guest's.
void stops_serve(Vm *vm, Debugger *own);

// Lets a guest stop the program, by its own traps, steps and pauses. There is room for one; this
// returns false if that is taken.
bool stops_admit(Vm *vm, Debugger *guest);

// Takes out all that the guest has set. It must not hold the program.
void stops_dismiss(Vm *vm);

// The number of the newest trap, for the next function.
Value newest_trap_number(Vm *vm);

// Makes the traps that have been added since then the guest's.
void claim_traps_after(Vm *vm, Debugger *guest, Value number);

// Stops after a stride, as step_begin() describes it. For STRIDE_RETURN, `callee` names what is to
// return; else it is null.
void stop_after(Vm *vm, Debugger *debugger, Stride stride, const Frame *caller, const char *callee);

// Stops at the first step in the file of the program that is about to be run.
void stop_at_start(Vm *vm, Debugger *debugger);

// For a visitor: stops now, or at the first step of the call that is next.
void stop_for_pause(Vm *vm, Debugger *debugger, const Visit *visit);

// Turns on or off a stop for the guest at each raise, before any handler runs.
void stop_at_raises(Vm *vm, bool is_wanted);

// For an outcome that is about to end the process: stops if it is an error in the program, and the
// guest wants those. Gives the outcome to end with. It may collect, and never raises.
Outcome stop_at_failure(Vm *vm, Outcome outcome);
