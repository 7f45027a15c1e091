// Only the user's own frames lend their variables: those of a built-in would hide global names.
#include "hooks/debug/level_scope.h"

#include "hooks/core/hooks.h"
#include "hooks/core/scope.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/values.h"

static bool find_frame_scope(Vm *vm, const Level *level, Scope *scope) {
  ShownFrame shown;
  if (!level_find_frame(vm, level, level->cause.continuation, level->selected, &shown) ||
      !is_user_code(vm, shown.procedure))
    return false;
  *scope = (Scope){shown.procedure, frame_variables(vm, &shown)};
  return true;
}

// An expression that was typed at a level still stands there when it has failed or stopped, so a
// slip does not lose that level's variables. Those that it has bound itself hide them.
static void borrow_scope(Vm *vm, const Level *lender, Scope *scope) {
  ShownVariables own = scope->variables;
  if (!find_frame_scope(vm, lender, scope))
    return;
  for (size_t i = 0; i < own.count; i++) {
    ShownVariable *lent = find_variable(scope->variables, own.items[i].name);
    if (!lent)
      SCRATCH_PUSH(vm, scope->variables, own.items[i]);
    else if (own.items[i].frame)
      *lent = own.items[i];
  }
}

static void hide_defined(const Level *level, Scope *scope) {
  for (Value rest = level->defined; is_pair(rest); rest = cdr(rest)) {
    ShownVariable *hidden = find_variable(scope->variables, car(rest));
    if (hidden)
      *hidden = scope->variables.items[--scope->variables.count];
  }
}

static bool is_typed_form(Vm *vm, const Code *code) {
  return code->origin == ORIGIN_TOPLEVEL && !source_is_file(vm, position_source(code->position));
}

static bool find_scope(Vm *vm, Level *level, Scope *scope) {
  if (!level)
    return false;
  level->lender = NULL;
  if (!find_frame_scope(vm, level, scope))
    return false;
  bool borrows = level->outer && level->outer->lender && is_typed_form(vm, scope->code);
  level->lender = borrows ? level->outer->lender : level;
  if (borrows)
    borrow_scope(vm, level->lender, scope);
  hide_defined(level, scope);
  hide_defined(level->lender, scope);
  return true;
}

// The name in (define name ...) or (define (name ...) ...); or #f.
static Value defined_name(Vm *vm, Value form) {
  Value items = syntax_content(vm, form);
  if (!is_pair(items) || !is_pair(cdr(items)) ||
      syntax_content(vm, car(items)) != intern_c(vm, "define"))
    return VALUE_FALSE;
  Value subject = syntax_content(vm, car(cdr(items)));
  return is_pair(subject) ? syntax_content(vm, car(subject)) : subject;
}

Value level_compile(Vm *vm, Level *level, Value form) {
  Scope scope;
  if (!find_scope(vm, level, &scope))
    return front_compile(vm, form);
  Value names = scope_names(vm, &scope);
  Value compiled = differs_within(vm, form, scope.code, names)
                       ? compile_within(vm, form, scope.code, names)
                       : VALUE_FALSE;
  Value thunk = compiled == VALUE_FALSE ? front_compile(vm, form)
                                        : scope_close(vm, &scope, compiled, &level->copies);
  if (is_symbol(defined_name(vm, form)))
    level->defined = cons(vm, defined_name(vm, form), level->defined);
  return thunk;
}

Value level_evaluate(Vm *vm, Level *level, Value form) {
  return first_result(vm_propagate(vm, vm_call(vm, level_compile(vm, level, form), 0, NULL)));
}

Value level_variables(Vm *vm, Level *level) {
  Value list = VALUE_NULL;
  Scope scope;
  if (!find_scope(vm, level, &scope))
    return list;
  for (size_t i = 0; i < scope.variables.count; i++) {
    const ShownVariable *variable = &scope.variables.items[i];
    Value box = is_box(variable->box) ? variable->box : make_box(vm, variable->value);
    list = cons(vm, cons(vm, variable->name, box), list);
  }
  return list;
}

void level_write_back(Vm *vm, Level *level, Position place) {
  Scope scope;
  if (level && level->copies != VALUE_NULL && find_scope(vm, level, &scope))
    scope_write_back(vm, &scope, level->copies, place);
}
