// Formatted text in scratch memory (see heap.h), for messages.
#pragma once

#include "vm/base/sink.h"
#include "vm/object/state.h"

#include <stdarg.h>

// An empty sink that grows in scratch memory.
Sink scratch_sink(Vm *vm);

char *scratch_copy(Vm *vm, const char *text);
char *scratch_printf(Vm *vm, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *scratch_vprintf(Vm *vm, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
