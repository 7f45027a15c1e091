// Lists of the code that assumes something, so that a change withdraws it without a search.
//
// Members are held by number: a Code's serial, or a unit's. So one may be freed without notice.
#pragma once

#include "vm/base/memory.h"
#include "vm/object/state.h"

typedef ARRAY(uint64_t) Dependents;

// Before the list grows, it drops repeats and those that no longer exist.
void dependents_add(Vm *vm, Dependents *dependents, uint64_t number,
                    bool (*exists)(const Vm *vm, uint64_t number));

// Empties the list, and calls `withdraw` for each member, which may have been freed.
void dependents_withdraw(Vm *vm, Dependents *dependents,
                         void (*withdraw)(Vm *vm, uint64_t number, const void *cause),
                         const void *cause);
