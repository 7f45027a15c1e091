// The front end, as the rest of Sonde sees it: from forms and files to procedures that run them.
//
// A form is a syntax object, from reader.h or syntax_from_datum(). "The top level" is the
// environment of the REPL, or of the program that is being run.
//
// Nothing here collects. Functions that compile or load may raise, so call them inside
// vm_protect() or a control built-in.
#pragma once

#include "vm/exec/builtin.h"
#include "vm/exec/global.h"
#include "vm/exec/run.h"
#include "vm/exec/source/source.h"

void front_create(Vm *vm);
void front_destroy(Vm *vm);

// Libraries are looked for in these directories, in order, and then beside the importing file.
void front_add_library_directory(Vm *vm, const char *directory);

// Makes those directories absolute. Call it before changing the current directory.
void front_anchor_library_directories(Vm *vm);

// Whether it is one of the names that Sonde keeps for its own Scheme code.
static inline bool is_internal_name(Value symbol) {
  return symbol_name(symbol)[0] == '%';
}

// An identifier that no other equals, and that means the system's binding unless it is bound.
Value system_identifier(Vm *vm, const char *name, Position position);

// Each of these gives a procedure of no arguments, to be called once. Of several forms, each is
// read and compiled when the one before it has run.

// Evaluates a form at the top level.
Value front_compile(Vm *vm, Value form);

// Evaluates every form of a source at the top level, as `load` does.
Value front_compile_source(Vm *vm, SourceId source);

// The same for the forms from a cursor until one has reached the offset `end`.
Value front_compile_part(Vm *vm, Cursor cursor, size_t end);

// The same for a program and its sequels. A file that starts with `import` gets a new top level
// with nothing else, unless there are sequels or the top level is Guile's.
Value front_compile_program(Vm *vm, SourceId source);

// Adds a source that is evaluated after the program, at the top level where that began.
void front_add_sequel(Vm *vm, SourceId source);

// Runs the file of a module or a library again, so that its importers see the new definitions.
Value front_compile_reload(Vm *vm, Value name);

// The same for a new version of any file. One that defines neither is evaluated where it was
// before, or else at the top level.
Value front_compile_reload_file(Vm *vm, SourceId source);

// Loads a module or a library if need be, and makes it the top level.
Value front_compile_enter(Vm *vm, Value name);

// Those above assume that a module's file that has not ended never will. Between these two, the
// work in progress only waits.
void front_suspend(Vm *vm);
void front_resume(Vm *vm);

// The name of the top level, as a list; #f for that of a program.
Value front_toplevel_name(Vm *vm);

// The top level as a value, and going back to it.
Value front_toplevel(Vm *vm);
void front_set_toplevel(Vm *vm, Value toplevel);

// The names of the modules and libraries that are loaded, as a list.
Value front_module_names(Vm *vm);

// The source that defined one of those; 0 if it is built in, or not loaded. `name` is syntax.
SourceId front_module_source(Vm *vm, Value name);

// Compile and call. These always return, and may collect.
Outcome front_eval(Vm *vm, Value form);
Outcome front_load(Vm *vm, const char *path);

// Calls the procedures of Guile's `exit-hook`, as a REPL does when it ends.
Outcome front_run_exit_hook(Vm *vm);

// A form with its macros expanded, as a datum. It defines nothing.
Value front_expand(Vm *vm, Value form);

// The cell of a top-level variable, loaded if it is built in; null if the symbol names a macro.
// For an unknown name it is the unbound cell that a definition will fill.
Global *front_cell(Vm *vm, Value symbol);

// The value of a top-level variable; VALUE_UNBOUND if it has none or is a macro.
Value front_lookup(Vm *vm, Value symbol);

bool front_is_macro(Vm *vm, Value symbol);

// Where a top-level variable or macro was last defined; or NO_POSITION.
Position front_definition_place(Vm *vm, Value symbol);

// Never raises.
void front_define(Vm *vm, Value symbol, Value value);

// Visits each variable and macro that the top level sees, once, in no order. It loads nothing and
// never raises.
void front_for_each_name(Vm *vm, void (*visit)(Vm *vm, Value symbol, void *context), void *context);
