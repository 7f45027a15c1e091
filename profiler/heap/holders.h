// Why one object is alive: the shortest paths to it from the roots.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// A new profile, whose retainers are paths with no sizes: the shortest from each of the `most`
// nearest roots, one after another. Sonde's own roots count only if none of the program's does. It
// has no retainers if nothing holds the object.
//
// It is as take_census() in what it may be used on, and in when it gives null.
Profile *find_holders(Vm *vm, Value object, size_t most);
