// Matching names against a profile's procedures, once for each procedure.

#include "profiler/analysis/selection.h"

#include "hooks/core/selector.h"
#include "vm/api/code.h"
#include "vm/api/values.h"

// A profile numbers its sources in its own way.
static bool is_written_at(Vm *vm, Position position, const Procedure *procedure) {
  return procedure->file && position_line(position) == position_line(procedure->position) &&
         position_column(position) == position_column(procedure->position) &&
         strcmp(source_name(vm, position_source(position)), procedure->file) == 0;
}

static bool is_code_of(Vm *vm, const Code *code, const Procedure *procedure) {
  if (strcmp(label_text(code->label, code->origin), procedure->name) != 0)
    return false;
  if (code->origin == ORIGIN_BUILTIN)
    return procedure->kind == PROCEDURE_BUILTIN;
  if (code->origin == ORIGIN_FOREIGN)
    return procedure->kind == PROCEDURE_FOREIGN;
  return procedure->kind == PROCEDURE_USER && is_written_at(vm, label_position(code), procedure);
}

static void mark_code_at(Vm *vm, const Profile *profile, Selector place, bool *marks) {
  for (size_t i = 0; i < profile->locations.count; i++) {
    const Location *location = &profile->locations.items[i];
    SourceId source = position_source(location->position);
    const char *file = source ? profile->listings.sources.items[source - 1].name : NULL;
    marks[location->procedure] |=
        selector_has_place(vm, place, (FilePlace){file, file, location->position});
  }
}

static void mark_selected(Vm *vm, const Profile *profile, Selector selector, bool *marks) {
  bool found = false;
  for (size_t i = 0; i < profile->procedures.count; i++) {
    const Procedure *procedure = &profile->procedures.items[i];
    ProcedureTraits traits = {procedure->name,
                              procedure->path,
                              procedure->module,
                              {procedure->file, procedure->file, procedure->position}};
    if (selector_matches(vm, selector, &traits))
      found = marks[i] = true;
  }
  if (!found && selector_is_place(vm, selector))
    mark_code_at(vm, profile, selector, marks);
}

const bool *designated_procedures(Vm *vm, const Profile *profile, Value designators) {
  bool *marks = SCRATCH(vm, bool, profile->procedures.count);
  for (; is_pair(designators); designators = cdr(designators)) {
    Value designator = car(designators);
    if (is_procedure(designator))
      for (size_t i = 0; i < profile->procedures.count; i++)
        marks[i] |= is_code_of(vm, procedure_code(designator), &profile->procedures.items[i]);
    else
      mark_selected(vm, profile, selector_of(vm, designator), marks);
  }
  return marks;
}

const Role *assign_roles(Vm *vm, const Profile *profile, Selection selection) {
  const bool *only = designated_procedures(vm, profile, selection.only);
  const bool *within = designated_procedures(vm, profile, selection.within);
  const bool *match = designated_procedures(vm, profile, selection.match);
  const bool *in = designated_procedures(vm, profile, selection.in);
  Role *roles = SCRATCH(vm, Role, profile->procedures.count);
  for (size_t i = 0; i < profile->procedures.count; i++) {
    Role *role = &roles[i];
    role->is_barred = (is_pair(selection.match) && !match[i]) || (is_pair(selection.in) && !in[i]);
    role->opens = within[i] || (!is_pair(selection.only) && !is_pair(selection.within));
    role->selected = (role->opens || only[i]) && !role->is_barred;
  }
  return roles;
}

const bool *selected_contexts(Vm *vm, const Profile *profile, Selection selection) {
  const Role *roles = assign_roles(vm, profile, selection);
  size_t count = profile->contexts.nodes.count;
  bool *open = SCRATCH(vm, bool, count);
  bool *selected = SCRATCH(vm, bool, count);
  selected[ROOT_CONTEXT] = selects_everything(selection);
  for (size_t i = ROOT_CONTEXT + 1; i < count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    open[i] = open[node->parent] || roles[node->procedure].opens;
    selected[i] = role_is_shown(roles[node->procedure], open[i]);
  }
  return selected;
}
