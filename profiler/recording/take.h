// A take: a recorder at work, and the file, if any, to which its profile is written as it grows.
#pragma once

#include "profiler/recording/writer.h"

typedef struct Take {
  Profile *profile;
  Recorder *recorder;
  Writer *writer; // Or null.
} Take;

// As recorder_start(), but it raises if there is no clock, or if the file cannot be made. `path`
// may be null.
Take take_start(Vm *vm, Profile *profile, RecorderSettings settings, const char *path);

// Completes the profile and ends its file. It never raises.
void take_stop(Take take);
