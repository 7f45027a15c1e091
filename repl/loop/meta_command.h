// Reading a meta-command from the REPL's input, as its definition says. Both steps may raise.
#pragma once

#include "repl/loop/input.h"
#include "repl/session/command.h"

// The input is at a comma. Takes the whole command from it, and leaves all that follows the name,
// options included, in invocation->forms. Nothing is evaluated.
const Command *read_meta_command(Vm *vm, Input *input, Invocation *invocation);

// Sorts those forms into options and operands, evaluates the options and compiles the program.
void prepare_meta_command(Vm *vm, const Command *command, Invocation *invocation);

// Such as ",up [COUNT]", in scratch memory.
const char *command_usage(Vm *vm, const Command *command);

// Raises an error at `place`, with the nearest name, if there is no such command.
const Command *command_named(Vm *vm, const char *name, Position place);
