// `sonde report REC --diff BASE`: a view of two profiles, side by side.
#pragma once

#include "profiler/analysis/preorder.h"
#include "profiler/views/view.h"

// The view has a tally, and both of the report's profiles have its input.
Changes compare_profiles(Vm *vm, const Report *report, const View *view);

// The rows of `report->changes` to print, in order.
Preorder order_changes(Vm *vm, const Report *report);

// These print those rows: with their footer, or as a JSON object.
void print_diff(Vm *vm, const Report *report);
void print_diff_as_json(Vm *vm, const Report *report);
