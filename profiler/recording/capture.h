// A capture: a recorder at work, and the file, if any, to which its profile is written as it grows.
#pragma once

#include "profiler/recording/writer.h"

typedef struct ProfileCapture {
  Profile *profile;
  Recorder *recorder;
  Writer *writer; // Or null.
} ProfileCapture;

// As recorder_start(), but it raises if there is no clock, or if the file cannot be made. `path`
// may be null.
ProfileCapture capture_start(Vm *vm, Profile *profile, RecorderSettings settings, const char *path);

// The same for another process's file; see writer_adopt().
ProfileCapture capture_to_descriptor(Vm *vm, Profile *profile, RecorderSettings settings,
                                     int descriptor);

// Completes the profile and ends its file. It never raises.
void capture_stop(ProfileCapture capture);
