// The read-eval-print loop.
#pragma once

#include "repl/session/session.h"

// Runs until the user leaves, and returns the exit status. It first loads ~/.sonde, if asked.
// `editor` is null if the input is no terminal.
int repl_run(Vm *vm, Console *editor, bool with_init_file);

// Takes turns until the present level is left. Gives OUTCOME_RETURNED if the user left just that,
// and otherwise what is to end the evaluation beneath it.
Outcome repl_run_level(Vm *vm);
