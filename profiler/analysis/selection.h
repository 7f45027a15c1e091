// Choosing procedures of a profile by name, as `#:only` and `#:within` do. Results are in scratch
// memory.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// Which procedures to show. Each is a list of symbols and procedures; with both empty, all show.
// A symbol is a procedure's name, or the end of its path, as in `fact/iter`.
typedef struct Selection {
  Value only;   // These, wherever they run.
  Value within; // These, and all that runs while one of them is active.
} Selection;

#define EVERYTHING ((Selection){VALUE_NULL, VALUE_NULL})

static inline bool selects_everything(Selection selection) {
  return selection.only == VALUE_NULL && selection.within == VALUE_NULL;
}

// Whether `end` is the last parts of `path`, which slashes divide.
bool path_ends_with(const char *path, const char *end);

// Whether `name` is this procedure's name, or the end of its path.
bool names_procedure(const char *name, const Procedure *procedure);

// Whether one element of a selection stands for this procedure.
bool designates(Vm *vm, Value designator, const Procedure *procedure);

// What a selection makes of one procedure.
typedef struct Role {
  bool selected; // Wherever it runs.
  bool opens;    // It selects all that it calls.
} Role;

// One for each procedure.
const Role *assign_roles(Vm *vm, const Profile *profile, Selection selection);

// For each context, whether its newest frame is selected, and so its samples and allocations.
const bool *selected_contexts(Vm *vm, const Profile *profile, Selection selection);
