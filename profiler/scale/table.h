// The table that `,scale` prints.
#pragma once

#include "profiler/scale/growth.h"
#include "profiler/views/view.h"

// The report's profile is that of the largest size.
void print_scaling(Vm *vm, Report report, const Scaling *scaling);
