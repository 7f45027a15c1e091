// Recordings: a whole profile in a file. recording.proto describes the format.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// The profile in a file, which the caller frees. It keeps every promise of the model's headers,
// whatever the file holds. If only a first part could be read, its `damage` says why; if not even
// that, this raises a file error. A folder gives the sum of its recordings, with its `runs`.
Profile *recording_read(Vm *vm, const char *path);

// The sum of these files and folders, likewise, but without `runs`. `paths` ends with null.
Profile *recordings_add_up(Vm *vm, const char *const *paths);

// Writes a finished profile as write_output_file() does, for its owner alone to read.
void recording_save(Vm *vm, const Profile *profile, const char *path);
