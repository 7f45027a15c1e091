// Running Scheme code in the middle of an expansion.
#include "vm/front/expand/stage.h"

#include "vm/object/shelter.h"

Outcome try_now(Vm *vm, Value procedure, size_t count, const Value *arguments) {
  const unsigned bans = vm->collection_bans;
  vm->collection_bans = 0;
  Shelter shelter;
  shelter_begin(vm, &shelter);
  Outcome outcome = vm_call(vm, procedure, count, arguments);
  heap_add_root(vm, &outcome.value);
  heap_add_root(vm, &outcome.continuation);
  shelter_end(vm, &shelter);
  heap_remove_root(vm, &outcome.continuation);
  heap_remove_root(vm, &outcome.value);
  vm->collection_bans = bans;
  return outcome;
}

Value take_outcome(Vm *vm, Outcome outcome, Value place) {
  if (outcome.kind != OUTCOME_RETURNED && outcome.position == NO_POSITION) {
    outcome.position = syntax_position(place);
    if (is_error(outcome.value))
      as_error(outcome.value)->position = as_syntax(place)->position;
  }
  return first_result(vm_propagate(vm, outcome));
}

Value call_now(Expander *expander, Value place, Value procedure, size_t count,
               const Value *arguments) {
  return take_outcome(expander->vm, try_now(expander->vm, procedure, count, arguments), place);
}

Value evaluate_now(Expander *expander, Value syntax) {
  uint32_t outer = expander->stage_depth;
  expander->stage_depth = expander->depth;
  Ast *tree = expand(expander, syntax);
  expander->stage_depth = outer;
  return call_now(expander, syntax, compile_toplevel(expander->vm, tree), 0, NULL);
}
