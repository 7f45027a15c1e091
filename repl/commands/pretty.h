// Writing code or data over several indented lines.
#pragma once

#include "vm/api/io.h"

// Writes a form that starts at `column`, within `width` where it can, and no newline after it.
void pretty_print(Vm *vm, Port *port, Value form, size_t column, size_t width);
