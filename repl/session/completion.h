// Tab completion: of bindings, meta-commands, their options and those options' values.
#pragma once

#include "vm/api/values.h"
#include "vm/base/sink.h"

// Writes each completion of `word` to `found`, with a null after it. `before` is the entry up to
// the word. Returns false if the word is a path, which is left to the caller. It never raises.
typedef bool Completer(Vm *vm, const char *before, const char *word, Sink *found);
Completer find_completions;
