// Finding the name that a user most likely meant.
//
//   Nearest nearest = {.wanted = "fibbo"};
//   for (...) nearest_consider(&nearest, name);
//   raise_error(vm, ..., "unknown procedure %s%s", nearest.wanted, nearest_hint(vm, &nearest));
#pragma once

#include "vm/object/state.h"

typedef struct Nearest {
  const char *wanted;
  const char *name; // The best so far, not copied; null while none is close enough to suggest.
  size_t distance;
  const char *prefix; // Written before the name in the hint, such as "#:"; or null.
} Nearest;

// Of equally near names, the first in the alphabet stays.
void nearest_consider(Nearest *nearest, const char *name);

// "; did you mean NAME?", printable and in scratch memory; or "" if no name was close.
const char *nearest_hint(Vm *vm, const Nearest *nearest);
