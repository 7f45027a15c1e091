// The rows of help: how something is written, and what it does.
#pragma once

#include "vm/api/io.h"

void describe_use(Vm *vm, Port *port, const char *use, const char *summary);
void describe_option(Vm *vm, Port *port, const Option *option, const char *use);

// Lists a table with examples, as `,help trace` does.
void describe_keywords(Vm *vm, Port *port, const Option *table);
