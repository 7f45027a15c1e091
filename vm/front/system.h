// The system environment: special forms, built-ins in C, and the definitions in Sonde's own Scheme
// files. Start-up only lists their names; each is loaded when it is first used.
#pragma once

#include "vm/exec/builtin.h"
#include "vm/front/environment.h"

void system_create(Vm *vm);
void system_destroy(Vm *vm);

// The system environment's binding for a symbol, or null. It is made when first asked for, so call
// the second before going through that environment's table.
Binding *system_binding(Vm *vm, Value symbol);
void system_bind_all(Vm *vm);

// The loading of one variable, with all that it refers to.
typedef struct SystemLoad SystemLoad;

// The cell of a system variable. Outside a `load` it holds its value on return; inside one, it will
// when that load ends. This never collects, but runs the definitions that are not procedures.
Global *system_cell(Vm *vm, Binding *binding, SystemLoad *load);

// The rules of a macro, the system's or not.
Value binding_macro(Vm *vm, Binding *binding);

// The `define-library` form of a built-in library whose name is written so, or #f.
Value system_library(Vm *vm, const char *name);
void system_for_each_library(Vm *vm, void (*visit)(const char *name, void *context), void *context);

// What system_value() calls.
SystemLookup load_system_value;

// Whether any code has wanted this built-in variable yet.
bool system_has_loaded(Vm *vm, const char *name);
