// The parts of the heap's views that stand alone too.
#pragma once

#include "profiler/views/view.h"

// A heading and the report's `limit` largest retainers; or else the largest types.
void print_top_retainers(Vm *vm, const Report *report);

// The paths in a profile from find_holders().
void print_holders(Vm *vm, const Report *report);
