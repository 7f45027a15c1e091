// Unpacking a profile into a tree of plain text files, as docs/recordings.md lists them.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// Makes the folder if it is missing. It only ever adds files, for their owner alone to read, and
// follows no symbolic link inside the folder. If a name that it needs is taken, it raises a file
// error before it writes anything.
void decode_profile(Vm *vm, const Profile *profile, const char *folder);
