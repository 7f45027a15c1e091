// Adding up runs, for a profiler that is started and stopped many times. To keep all that
// the runs hold, see profiler/model/merger.h.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// Adds the time, the samples and the calls of `run` to `sum`, which is empty or was made this way.
// It keeps stacks of procedures, and nothing finer: no lines, code or timeline. It uses scratch
// memory.
void profile_merge(Vm *vm, Profile *sum, const Profile *run);
