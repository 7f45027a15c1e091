// Help, as the tables of flags, options and commands give it.
#pragma once

#include "repl/session/command.h"

// One row: how something is written, and what it does.
void describe_use(Vm *vm, Port *port, const char *use, const char *summary);

// Lists a table with examples, as `,help trace` does.
void describe_keywords(Vm *vm, Port *port, const Option *table);

// What --help shows, for Sonde or for a subcommand.
void show_usage(Vm *vm, Port *port, const Command *subcommand);
