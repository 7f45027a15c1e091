// Top-level variables. A cell never moves, so code refers to it by address.
//
// Bytecode and native code may assume that a cell keeps its value; every change goes through this
// module, which first withdraws such code.
#pragma once

#include "vm/exec/dependents.h"
#include "vm/object/collector.h"

typedef struct Global {
  Value value; // VALUE_UNBOUND until it is defined.
  Value name;
  Position position; // Of its latest definition; or NO_POSITION.
  bool assigned;     // Code that `set!`s it exists, so it is never taken for a constant.
  uint8_t
      withdrawals; // How often bytecode has had to give up a primitive in place of a call to it.
  // The serial of the newest Code when a definition last replaced its value; 0 if none has.
  uint64_t redefined_at;
  Owner *owner; // Whatever refers to the cell keeps this alive, which traces and frees it.
  Dependents patched_codes; // Bytecode that has its primitive in place of a call.
  Dependents units;         // Native code that has its value built in.
  struct Global *leader;    // See global_follow().
  struct Global *first_follower;
  struct Global *next_follower;
  struct Global **link; // In its leader's list of followers: what points to it.
} Global;

Global *global_create(Vm *vm, Value name, Owner *owner);
void global_trace(Collection *collection, Global *cell);
void global_free(Vm *vm, Global *cell);

// Whether bytecode may assume its value. One that keeps changing would have each of its callers
// patched again every time.
static inline bool global_is_steady(const Global *cell) {
  const unsigned most_withdrawals = 4;
  return !cell->assigned && cell->withdrawals < most_withdrawals;
}

// Makes `follower` mirror `leader` until it is defined itself. A top level imports through
// followers, so that redefining `+` there reaches its earlier code and nobody else's.
void global_follow(Vm *vm, Global *follower, Global *leader);

void global_define(Vm *vm, Global *cell, Value value);

// The compiler calls this on meeting a `set!`. That assigns to the leader, if there is one.
void global_note_assignment(Vm *vm, Global *cell);
void global_set(Vm *vm, Global *cell, Value value);
