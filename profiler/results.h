// For the procedures of (sonde profile).
#pragma once

#include "profiler/profiler.h"

// argv[index], which must be a profile.
const Profile *profile_argument(Vm *vm, const Value *argv, size_t index);
