// The libraries that a VM knows, and finding and loading others. Guile's modules share their names
// and their files; see module.h.
//
// A library's body runs once, when it is defined: for one in a file, at its first import.
#pragma once

#include "vm/front/expand/expander.h"

void libraries_create(Vm *vm);
void libraries_trace(Collection *collection, struct Libraries *libraries);
void libraries_destroy(Vm *vm);

// Whether it is what R6RS may put at the end of a name: (rnrs base (6)).
bool is_library_version(Expander *expander, Value syntax);

// Whether a library is defined, built in, or has a file. It loads nothing.
bool library_exists(Expander *expander, Value name);

// Whether a mention of one of its names should leave the loading until that code runs. It should if
// there is no such library, or if one of Guile's modules, which never mean a macro, mentions it.
bool library_is_deferred(Expander *expander, Value name);

// The module (guile), which has every name that the REPL starts with.
Environment *core_module(Vm *vm);

// The names of those that are defined or reserved, as a list.
Value library_names(Vm *vm);

// The environment of a library that needs no loading, or null.
Environment *library_find(Expander *expander, Value name);

// The environment, or null, for users' code to reach into. It loads nothing. A built-in library
// sees procedures that check nothing, so it has a stand-in, with its exports and the names that the
// REPL starts with.
Environment *library_inside(Expander *expander, Value name);
bool library_is_stand_in(Vm *vm, const Environment *environment);

// Puts the tasks that load a library before `rest`.
Value library_load(Expander *expander, Value name, Value rest);

// The environment of a module, new or not, which can be imported from now on.
Environment *library_begin_module(Expander *expander, Value name, Value rest);

// The environment for a `define-library`: a new one, unless the library is being loaded again.
Environment *library_environment(Expander *expander, Value name);

// Makes it importable under that name.
void library_register(Expander *expander, Value name, Environment *environment);

// Gives it that name. It can be imported once it has exports.
void library_reserve(Expander *expander, Value name, Environment *environment);

// A module with no name is reserved under a new one, by which a macro can find it again. Gives #f
// for an unnamed environment that is no module.
Value ensure_module_name(Vm *vm, Environment *module);

// Forgets that name, when the environment is freed.
void library_release(Vm *vm, const Environment *environment);

// Has the next import load again the modules whose files have failed to run to their end.
void libraries_forget_unfinished(Vm *vm);

// Has the next import run a library's file again, in the environment that it has.
void library_forget(Expander *expander, Value name);

// The same for each that a file has defined. Returns whether there is any.
bool libraries_forget_file(Vm *vm, const char *path);

// Makes a library that is loaded the top level.
void library_enter(Expander *expander, Value name);

// Raises an error unless the file at `path` has defined the library.
void library_require(Expander *expander, Value name, Value path);
