// Which code users see, and under what name.
#include "profiler/sampler/naming.h"

#include "vm/api/code.h"
#include "vm/api/eval.h"

// Inner lambdas of a built-in are part of it, and a built-in whose name starts with % is private.
static Code *public_builtin(Code *code) {
  Code *outermost = NULL;
  for (; code && code->origin != ORIGIN_TOPLEVEL; code = code->parent)
    if (is_symbol(code->name))
      outermost = code->first_clause;
  return outermost && !is_internal_name(outermost->name) ? outermost : NULL;
}

Code *shown_code(Vm *vm, Code *clause) {
  Code *owner = code_owner(clause);
  if (code_is_users(owner))
    return owner;
  if (owner->origin == ORIGIN_BUILTIN)
    return public_builtin(owner);
  return position_is_user(vm, owner->position) ? owner : NULL;
}

Code *shown_or_own_code(Vm *vm, Code *clause) {
  Code *shown = shown_code(vm, clause);
  return shown ? shown : code_owner(clause);
}

const Origin *shown_origin(Vm *vm, const Origin *origin) {
  while (origin->caller && !shown_code(vm, origin->clause))
    origin = origin->caller;
  return origin;
}

const char *shown_name(Value name, CodeOrigin origin) {
  if (origin == ORIGIN_TOPLEVEL || origin == ORIGIN_WRAPPER)
    return "<top-level>";
  return is_symbol(name) ? symbol_name(name) : "lambda";
}

char *procedure_path(const char *name, const Code *parent) {
  char *path = must_copy_text(name);
  for (; parent; parent = parent->parent) {
    if (parent->origin != ORIGIN_USER || !is_symbol(parent->name))
      continue;
    char *longer = must_printf("%s/%s", symbol_name(parent->name), path);
    free(path);
    path = longer;
  }
  return path;
}
