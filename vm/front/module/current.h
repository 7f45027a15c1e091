// The current module: where `primitive-eval` evaluates, and what `current-module` gives.
//
// It is the value of a parameter, which `eval` and `load` bind, so an error or a jump restores it.
// While a file is read, it is that file's environment.
#pragma once

#include "vm/front/environment.h"

Environment *current_module(Vm *vm);

// The current module, unless that is only the environment of a library's file or of `environment`;
// then it is the top level.
Environment *interaction_environment(Vm *vm);

// Makes it current while the next form of a file, which belongs to it, is run.
void note_current_module(Vm *vm, Environment *module);

// Makes it current, and has the rest of the file that is being read go into it.
void choose_current_module(Vm *vm, Environment *module);

// The module that was chosen since one was last noted, or null.
Environment *chosen_module(Vm *vm);

// The state behind all of those, as a value. With #f, the top level is current.
Value save_current_module(Vm *vm);
void restore_current_module(Vm *vm, Value saved);

// Ends a control built-in by taking the tasks, with `module` current until they are done.
Value take_tasks_in(Vm *vm, Environment *module, Value tasks);
