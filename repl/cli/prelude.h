// What the command line has done before and after the program: loading files, and Guile's flags.
#pragma once

#include "repl/cli/command_line.h"

// Sets up the top level and the search path, and loads the files that come first. For the REPL it
// calls the procedure of -e too.
Outcome run_prelude(Vm *vm, const CommandLine *line);

// Reads what is to run after the program, and makes it part of that. It may raise.
void queue_sequels(Vm *vm, const CommandLine *line);
