// What `sonde profile`, `trace`, `heap` and `top` share when they have --pid.
#pragma once

#include "profiler/model/profile.h"
#include "repl/remote/client.h"

// A file in memory for another process to record in. `path` reads it for as long as the VM lasts.
typedef struct MemoryFile {
  int descriptor; // For an Asking.
  const char *path;
} MemoryFile;

MemoryFile make_memory_file(Vm *vm);

// Runs a service that records, for as long as the invocation says, and leaves the recording in its
// output file if it has one. Gives null, with a `*status` that is not 0, if the process refused.
const Profile *record_remotely(Vm *vm, const Invocation *invocation, Asking asking, int *status);
