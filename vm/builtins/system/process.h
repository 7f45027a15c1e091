// What a program can learn about its process.
#pragma once

#include "vm/object/state.h"

// Sets what `command-line` returns: the program's name, then its arguments. The strings are not
// copied, and must outlast the VM.
void set_command_line(Vm *vm, size_t count, char *const *arguments);
