// A pull is one profile of a running program, taken for a client of `sonde serve`.
//
// Each is a child that runs `sonde profile --pid` or `sonde heap --pid`, so several go on at once,
// and one that waits for a stuck program holds up no other.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

#include <sys/types.h>

typedef struct Pull {
  pid_t child; // 0 once it has ended.
  int status;  // As waitpid() gave it.
  int errors;  // A descriptor of what the child writes to standard error.
  char *path;  // Of its recording.
} Pull;

// `seconds` may be 0 for MODE_HEAP. The recording is a new file in `folder`. It raises a file
// error.
Pull pull_start(Vm *vm, pid_t target, ProfileMode mode, int64_t seconds, const char *folder);

bool pull_has_ended(Pull *pull);

// For one that has ended: null if it succeeded, and otherwise why not, in scratch memory.
const char *pull_failure(Vm *vm, const Pull *pull);

// Ends the child if need be.
void pull_free(Pull *pull, bool keeps_recording);
