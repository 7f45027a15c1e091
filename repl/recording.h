// What the commands that take a recording share.
#pragma once

#include "profiler/profile.h"

// The profile in a file, which lasts as long as the VM. If it is partial, this warns on standard
// error; if there is none to read, it raises a file error.
const Profile *load_recording(Vm *vm, const char *path);
