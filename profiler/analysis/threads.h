// A profile by thread. Results are in scratch memory, and share the rest of the profile.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// Such as "2 worker". The name is as it was written, and so may hold any character.
const char *thread_title(Vm *vm, const ProfiledThread *thread);

bool has_thread_numbered(const Timeline *timeline, uint32_t number);

// For each thread, a timeline with its own samples, allocations and events alone. The events have
// no fitted texts.
const Timeline *split_by_thread(Vm *vm, const Timeline *timeline);

// The profile as if only the thread with this number had been sampled. It keeps all events.
Profile *profile_of_thread(Vm *vm, const Profile *profile, uint32_t number);
