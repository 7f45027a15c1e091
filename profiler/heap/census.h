// A census of the heap: what is alive, what holds it, and where it was allocated.
//
// It reads the heap as it stands, and neither collects nor allocates there. So it can be taken of a
// program that waits in a built-in, or whose heap is full. Its own memory is the C heap's.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

enum {
  USUAL_MOST_OBJECTS = 1000000
};

typedef struct CensusSettings {
  size_t most_objects; // Every object is kept in the profile if there are no more than this.
  bool keeps_strings;  // With them, the first characters of each string.
} CensusSettings;

// A new profile of MODE_HEAP. `extra` counts as a root, as the continuation of an error should.
// It never raises, and gives null if Ctrl-C comes, or if there is not even memory to sum by type.
// The heap must pass heap_can_be_surveyed().
Profile *take_census(Vm *vm, CensusSettings settings, Value extra);
