// The lines below a view's rows.
#pragma once

#include "profiler/views/view.h"

// The totals, what the selection comes to, and each reason to doubt the figures.
void print_footer(Vm *vm, const Report *report);
