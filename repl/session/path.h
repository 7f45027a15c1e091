// Paths as they are typed at the REPL. Results are in scratch memory.
#pragma once

#include "repl/session/command.h"

// As a shell would take it, and as Tab completes it: `~` and `~USER` are home directories.
const char *expand_tilde(Vm *vm, const char *path);

// The operand of a meta-command that `takes_file`, expanded.
const char *file_operand(Vm *vm, const Invocation *invocation);
