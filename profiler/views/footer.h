// The lines below a view's rows.
#pragma once

#include "profiler/views/view.h"

// The totals, what the selection comes to, each reason to doubt the figures, and a few findings.
void print_footer(Vm *vm, const Report *report, ViewInput input);

// What stands in place of a view whose input the profile lacks.
void print_emptiness(Vm *vm, const Report *report, ViewInput input);

// The reasons to doubt a comparison.
void print_diff_caveats(Vm *vm, const Report *report);
void print_census_caveats(Vm *vm, const Report *report);

// A line for each name in the selection that the profile lacks.
void print_absent_names(Vm *vm, const Report *report);
