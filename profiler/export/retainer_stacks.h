// A census of the heap as formats of stacks take it.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// A profile in scratch memory, in which each retainer is a stack that has allocated what it owns.
// Its frames are the terms on the way from its root. With no retainers, each type is a stack.
const Profile *retainers_as_stacks(Vm *vm, const Profile *census);
