// Ports that people read.
#pragma once

#include "vm/io/port.h"

// Both are 0 if it is no terminal, or does not say.
typedef struct TerminalSize {
  size_t rows;
  size_t columns;
} TerminalSize;

TerminalSize terminal_size(const Port *port);

// Ends the line, if one has been begun.
void fresh_line(Vm *vm, Port *port);
