// Logarithms, roots and angles that stay accurate for exact numbers outside a double's range.
#pragma once

#include "vm/number/tower.h"

// The natural logarithm of a real's absolute value.
double log_magnitude(Vm *vm, Value real);

double complex complex_log(Vm *vm, Value number);
double complex complex_square_root(Vm *vm, Value number);

// As atan2(y, x), for two reals.
double angle_of_point(Vm *vm, Value x, Value y);
