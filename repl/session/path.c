#include "repl/session/path.h"

#include "vm/api/run.h"
#include "vm/api/values.h"

#include <glob.h>

const char *expand_tilde(Vm *vm, const char *path) {
  int length = (int)strcspn(path, "/");
  glob_t home;
  if (*path != '~' || glob(scratch_printf(vm, "%.*s", length, path), GLOB_TILDE_CHECK, NULL, &home))
    return path;
  path = scratch_printf(vm, "%s%s", home.gl_pathv[0], path + length);
  globfree(&home);
  return path;
}

const char *file_operand(Vm *vm, const Invocation *invocation) {
  Value name = car(invocation->operands);
  if (!is_string(name))
    raise_error_at(vm, invocation->places[0], ERROR_GENERAL, invocation->operands,
                   "expected a file's name, got");
  return expand_tilde(vm, path_argument(vm, &name, 0));
}
