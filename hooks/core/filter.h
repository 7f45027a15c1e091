// Filters: sets of procedures, given by name or by value.
//
// A name stands for every procedure that is defined under it, now or later: global, built in or
// internal. `fact/iter` is an `iter` inside `fact`. It also stands for the value of the top-level
// variable, as in (define g f), which is looked up again before each top-level form.
//
// A filter is a heap value; #f serves as an empty one. Nothing here collects.
#pragma once

#include "hooks/core/code_index.h"

// `targets` is a list of symbols and procedures. It may load built-ins, and so raise.
Value make_filter(Vm *vm, Value targets);

// The list that it was made from.
Value filter_targets(Vm *vm, Value filter);

// Without whatever stands for the symbol or procedure `target`; the same filter if nothing does.
Value filter_without(Vm *vm, Value filter, Value target);

bool filter_has_procedure(Value filter, Value procedure);

// Whether it has some procedure with this code; and whether it has all of them.
bool filter_has_code(Value filter, const Code *code);
bool filter_has_all(Value filter, const Code *code);

// Visits each Code that filter_has_code() is true of, perhaps more than once.
void filter_for_each_code(Vm *vm, Value filter, CodeVisitor *visit, void *context);

// A list of the names that have stood for no procedure since a filter was last made with them.
Value filter_unknown_names(Vm *vm, Value filter);

// Why such a name is unknown, with the nearest that is known, in scratch memory.
const char *explain_unknown_name(Vm *vm, Value name);

// Raises that explanation as an error, if there is such a name. `place` may be NO_POSITION.
void filter_check(Vm *vm, Value filter, Position place);

// The same for a list of symbols and procedures. It may load built-ins.
void check_procedure_names(Vm *vm, Value targets, Position place);
