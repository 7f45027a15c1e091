// Choosing procedures of a profile, as `#:only`, `#:within`, `#:match` and `#:in` do. Results are
// in scratch memory.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// Which procedures to show. Each is a list of *designators*: procedures, and what selector_of()
// takes. With the first two empty, all show; then each of the last two that is a pair narrows them.
typedef struct Selection {
  Value only;   // These, wherever they run.
  Value within; // These, and all that runs while one of them is active.
  Value match;
  Value in;
} Selection;

#define EVERYTHING ((Selection){VALUE_NULL, VALUE_NULL, VALUE_NULL, VALUE_NULL})

static inline bool selects_everything(Selection selection) {
  return !is_pair(selection.only) && !is_pair(selection.within) && !is_pair(selection.match) &&
         !is_pair(selection.in);
}

// For each procedure, whether one of a list of designators stands for it.
const bool *designated_procedures(Vm *vm, const Profile *profile, Value designators);

// What a selection makes of one procedure.
typedef struct Role {
  bool selected;  // Wherever it runs.
  bool opens;     // It selects all that it calls,
  bool is_barred; // but for those that `match` or `in` leaves out.
} Role;

// `is_open` says whether the procedure runs inside one that opens.
static inline bool role_is_shown(Role role, bool is_open) {
  return role.selected || (is_open && !role.is_barred);
}

// One for each procedure.
const Role *assign_roles(Vm *vm, const Profile *profile, Selection selection);

// For each context, whether its newest frame is selected, and so its samples and allocations.
const bool *selected_contexts(Vm *vm, const Profile *profile, Selection selection);
