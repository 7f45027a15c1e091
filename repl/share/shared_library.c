#include "repl/share/shared_library.h"

#include "vm/api/run.h"

#include <dlfcn.h>

void *shared_function(Vm *vm, const SharedLibrary *library, const char *name) {
  void *handle = dlopen(library->soname, RTLD_NOW | RTLD_LOCAL);
  void *function = handle ? dlsym(handle, name) : NULL;
  if (!function)
    raise_error(vm, ERROR_FILE, VALUE_NULL, "this command needs %s, from Debian's package %s: %s",
                library->soname, library->package, dlerror());
  return function;
}
