// Starting other programs.
#pragma once

#include "vm/object/state.h"

#include <sys/types.h>

enum {
  STREAM_COUNT = 3 // Standard input, output and error.
};

// The descriptors of the current ports. One that has none gives NO_DESCRIPTOR.
void current_streams(Vm *vm, int streams[STREAM_COUNT]);

// Flushes every port, and starts a program from the PATH. `words` ends with null. The program has
// no descriptors but `streams`, among which NO_DESCRIPTOR stands for /dev/null; or if that is null,
// it inherits them all. One that cannot be run ends at once, with the status that shells give.
pid_t spawn_program(Vm *vm, char *const *words, const int *streams);
