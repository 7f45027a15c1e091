// Formatted text in scratch memory (see heap.h), for messages.
#pragma once

#include "vm/object/state.h"

#include <stdarg.h>

char *scratch_copy(Vm *vm, const char *text);
char *scratch_printf(Vm *vm, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *scratch_vprintf(Vm *vm, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
