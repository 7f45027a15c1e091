// A copy is (name original . box).
#include "hooks/core/scope.h"

#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

enum {
  NAME_COLUMNS = 60
};

Value scope_names(Vm *vm, const Scope *scope) {
  Value names = VALUE_NULL;
  for (size_t i = 0; i < scope->variables.count; i++)
    names = cons(vm, scope->variables.items[i].name, names);
  return names;
}

static Value box_for(Vm *vm, const ShownVariable *variable, Value *copies) {
  if (is_box(variable->box))
    return variable->box;
  Value box = make_box(vm, variable->value);
  if (copies)
    *copies = cons(vm, cons(vm, variable->name, cons(vm, variable->value, box)), *copies);
  return box;
}

Value scope_close(Vm *vm, const Scope *scope, Value compiled, Value *copies) {
  Code *code = procedure_code(compiled);
  Value *boxes = SCRATCH(vm, Value, code->free_names.count);
  for (size_t i = 0; i < code->free_names.count; i++)
    boxes[i] = box_for(vm, find_variable(scope->variables, code->free_names.items[i]), copies);
  Value thunk = make_closure(vm, code, code->free_names.count);
  for (size_t i = 0; i < code->free_names.count; i++)
    as_closure(thunk)->free[i] = boxes[i];
  return thunk;
}

void scope_write_back(Vm *vm, const Scope *scope, Value copies, Position place) {
  const ShownVariable *refused = NULL;
  for (; is_pair(copies); copies = cdr(copies)) {
    const ShownVariable *variable = find_variable(scope->variables, car(car(copies)));
    Value original = car(cdr(car(copies)));
    Value value = as_box(cdr(cdr(car(copies))))->value;
    if (!variable || value == original)
      continue;
    if (variable->refusal)
      refused = variable;
    else
      frame_set_register(vm, variable->frame, variable->index, value);
  }
  if (refused)
    raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "%s keeps its value: %s",
                   bounded_text(vm, refused->name, NAME_COLUMNS), refused->refusal);
}
