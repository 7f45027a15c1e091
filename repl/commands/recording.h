// What the commands that make or take a recording share.
#pragma once

#include "profiler/model/profile.h"
#include "repl/session/command.h"

// The profile in a file, which lasts as long as the VM. If it is partial, this warns on standard
// error; if there is none to read, it raises a file error.
const Profile *load_recording(Vm *vm, const char *path);
void warn_if_partial(Vm *vm, const Profile *profile, const char *path);

// The last profile that was made at the REPL. It raises, at `place`, if there is none.
const Profile *require_last_profile(Vm *vm, Position place);

// A command line as a title, in scratch memory. `words` ends with null.
const char *join_words(Vm *vm, const char *const *words);
