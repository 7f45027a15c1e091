// Matching names against a profile's procedures, once for each procedure.

#include "profiler/analysis/selection.h"

#include "profiler/sampler/naming.h"
#include "vm/api/code.h"
#include "vm/api/values.h"

bool path_ends_with(const char *path, const char *end) {
  size_t length = strlen(path);
  size_t end_length = strlen(end);
  if (end_length > length || strcmp(path + length - end_length, end) != 0)
    return false;
  return end_length == length || path[length - end_length - 1] == '/';
}

bool names_procedure(const char *name, const Procedure *procedure) {
  return strlen(name) >= strlen(procedure->name) && path_ends_with(procedure->path, name);
}

// A profile numbers its sources in its own way.
static bool is_written_at(Vm *vm, Position position, const Procedure *procedure) {
  return procedure->file && position_line(position) == position_line(procedure->position) &&
         position_column(position) == position_column(procedure->position) &&
         strcmp(source_name(vm, position_source(position)), procedure->file) == 0;
}

bool designates(Vm *vm, Value designator, const Procedure *procedure) {
  if (is_symbol(designator))
    return names_procedure(symbol_name(designator), procedure);
  const Code *code = procedure_code(designator);
  if (strcmp(shown_name(code->name, code->origin), procedure->name) != 0)
    return false;
  if (code->origin == ORIGIN_BUILTIN)
    return procedure->kind == PROCEDURE_BUILTIN;
  if (code->origin == ORIGIN_FOREIGN)
    return procedure->kind == PROCEDURE_FOREIGN;
  return procedure->kind == PROCEDURE_USER && is_written_at(vm, code->position, procedure);
}

static bool is_listed(Vm *vm, Value designators, const Procedure *procedure) {
  for (; is_pair(designators); designators = cdr(designators))
    if (designates(vm, car(designators), procedure))
      return true;
  return false;
}

const Role *assign_roles(Vm *vm, const Profile *profile, Selection selection) {
  Role *roles = SCRATCH(vm, Role, profile->procedures.count);
  for (size_t i = 0; i < profile->procedures.count; i++) {
    const Procedure *procedure = &profile->procedures.items[i];
    roles[i].opens = selects_everything(selection) || is_listed(vm, selection.within, procedure);
    roles[i].selected = roles[i].opens || is_listed(vm, selection.only, procedure);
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
    selected[i] = open[i] || roles[node->procedure].selected;
  }
  return selected;
}
