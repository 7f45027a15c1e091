// Help, as the tables of flags, options and commands give it.
#pragma once

#include "repl/session/command.h"

// What --help shows, for Sonde or for a subcommand.
void show_usage(Vm *vm, Port *port, const Command *subcommand);
