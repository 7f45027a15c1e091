// Which code users see.
#include "profiler/sampler/naming.h"

#include "vm/api/code.h"
#include "vm/api/eval.h"

// Inner lambdas of a built-in are part of it, and a built-in whose name starts with % is private.
static Code *public_builtin(Code *code) {
  Code *outermost = NULL;
  for (; code && code->origin != ORIGIN_TOPLEVEL; code = code->parent)
    if (is_symbol(code->name))
      outermost = code->first_clause;
  return outermost && !code_is_internal(outermost) ? outermost : NULL;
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
