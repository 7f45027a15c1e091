// Readline expands tildes.
#include "repl/session/path.h"

#include "vm/api/run.h"
#include "vm/api/values.h"

#include <stdlib.h>

#include <readline/tilde.h>

const char *expand_tilde(Vm *vm, const char *path) {
  char *expanded = tilde_expand_word(path);
  path = scratch_copy(vm, expanded);
  free(expanded);
  return path;
}

const char *file_operand(Vm *vm, const Invocation *invocation) {
  Value name = car(invocation->operands);
  if (!is_string(name))
    raise_error_at(vm, invocation->places[0], ERROR_GENERAL, invocation->operands,
                   "expected a file's name, got");
  return expand_tilde(vm, path_argument(vm, &name, 0));
}
