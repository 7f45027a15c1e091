// Filters: sets of procedures, given by name or by value.
//
// A name stands for every procedure that is defined under it, now or later: global, built in or
// internal. `fact/iter` is an `iter` inside `fact`. It also stands for the value of the top-level
// variable, as in (define g f), which is looked up again before each top-level form.
//
// Places, patterns, modules and files select too; see selector.h.
//
// A filter is a heap value; #f serves as an empty one. Nothing here collects.
#pragma once

#include "hooks/core/code_index.h"

// `targets` is a list of procedures and of what selector_of() takes. It may load built-ins, and so
// raise.
Value make_filter(Vm *vm, Value targets);

// The list of symbols and procedures that it was made from.
Value filter_targets(Vm *vm, Value filter);

// Without whatever stands for the symbol or procedure `target`; the same filter if nothing does.
Value filter_without(Vm *vm, Value filter, Value target);

bool filter_has_procedure(Value filter, Value procedure);

// Whether it has some procedure with this code; and whether it has all of them.
bool filter_has_code(Value filter, const Code *code);
bool filter_has_all(Value filter, const Code *code);

// The name by which the filter has this very procedure, as the value of a variable; or #f.
Value filter_variable_of(Value filter, Value procedure);

// Visits each Code that filter_has_code() is true of, perhaps more than once.
void filter_for_each_code(Vm *vm, Value filter, CodeVisitor *visit, void *context);

// A filter of what has stood for no procedure since a filter was last made with it.
Value filter_unknown(Vm *vm, Value filter);

// Why the first of such a filter is unknown, with the nearest name that is known, in scratch
// memory.
const char *explain_unknown(Vm *vm, Value unknown);

// Raises that explanation as an error, if there is such a name. `place` may be NO_POSITION.
void filter_check(Vm *vm, Value filter, Position place);

// The same for a list of targets. It may load built-ins.
void check_procedure_names(Vm *vm, Value targets, Position place);
