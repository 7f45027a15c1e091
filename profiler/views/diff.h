// `sonde report REC --diff BASE`: a view of two profiles, side by side.
#pragma once

#include "profiler/views/view.h"

// Prints the rows and their footer. The view has a tally, and both profiles have its input.
void print_diff(Vm *vm, const Report *report, const View *view);
