// Evaluating what is typed at a level, in the scope of its selected frame. These may raise.
#pragma once

#include "hooks/debug/level.h"

// As front_compile(), which it is at the top. A name that was defined at this level means that
// definition from then on, not the frame's variable.
Value level_compile(Vm *vm, Level *level, Value form);

// Compiles and calls it. An error in either goes on to the caller.
Value level_evaluate(Vm *vm, Level *level, Value form);

// Carries what those forms have assigned back to the frame, or says at `place` why it cannot.
void level_write_back(Vm *vm, Level *level, Position place);

// The variables that an expression would see, as a list of (name . box). One that the program never
// assigns has a box of its own, and is not written back.
Value level_variables(Vm *vm, Level *level);
