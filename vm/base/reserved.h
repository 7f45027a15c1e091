// The descriptors that Sonde keeps open for itself while a program runs, such as a recording's.
//
// A daemon closes every descriptor, and a shell chooses numbers for its own. Either would have
// Sonde write into the program's files, so the built-ins act as if these were not there.
#pragma once

#include <stdbool.h>

// Takes over a descriptor, and gives the number that it has from now on, which is above those that
// programs choose if the system allows. A negative one is given back.
int reserve_descriptor(int descriptor);

bool is_reserved(int descriptor);

// Call the first just before a descriptor is closed, or the second in the place of close(). Either
// also takes one that is not reserved.
void release_descriptor(int descriptor);
int close_reserved(int descriptor);
