// Collecting beneath C code that cannot root what it holds, as the expander cannot.
//
// Inside a shelter, every object and all scratch memory that existed when it began stays alive and
// in place. Collections compact only what is newer, within the nursery, and promote nothing. So the
// C code can keep its values across a call that makes any amount of garbage; but it must not be
// given newer ones, except through a root or the barrier.
#pragma once

#include "vm/object/spaces.h"

// Shelters nest. Nothing may unwind past one.
void shelter_begin(Vm *vm, Shelter *shelter);

// It may collect once more, so root the results first.
void shelter_end(Vm *vm, Shelter *shelter);
