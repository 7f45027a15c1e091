// Tab completion: of bindings, meta-commands, their options and those options' values, and paths.
#pragma once

#include "vm/api/values.h"

#define WORD_BREAKS " \t\n()[]'`,\";"

// An rl_completion_func_t, given the entry up to the word. It never raises.
char **complete_word(Vm *vm, const char *before, const char *word);
