// What the commands that make or take a recording share.
#pragma once

#include "profiler/recording/reader.h"
#include "profiler/views/view.h"
#include "repl/session/command.h"

// The profile in a file, which lasts as long as the VM. If it is partial, this warns on standard
// error; if there is none to read, it raises a file error.
const Profile *load_recording(Vm *vm, const char *path);
void warn_if_partial(Vm *vm, const Profile *profile, const char *path);

// The same for a file that this run has had made, which warnings call `name`.
const Profile *load_recording_as(Vm *vm, const char *path, const char *name);

// The same for a profile that has been read in another way.
const Profile *keep_loaded(Vm *vm, Profile *profile, const char *name);

// These two take values for REPORT_OPTIONS. The first gives the recording of --diff, or null. The
// second prints a report that has only its profiles and its subject so far, and gives the exit
// status.
const Profile *load_base(Vm *vm, const OptionValues *options);
int report_recording(Vm *vm, const OptionValues *options, Report report, Value port);

// As reader_open(), for a program that may have been started a moment ago, in the background: it
// waits briefly for the file to be there, and to have its first bytes.
Reader *open_growing_recording(Vm *vm, const char *path);

// The time now, in a run that is still going.
uint64_t present_time(const Profile *profile);

// The last profile that was made at the REPL. It raises, at `place`, if there is none.
const Profile *require_last_profile(Vm *vm, Position place);

// A command line as a title, in scratch memory. `words` ends with null.
const char *join_words(Vm *vm, const char *const *words);
