// Shared libraries and their symbols; vm/scheme/foreign.scm finds the files. A library is never
// closed, since any pointer may lead into it.
#include "vm/builtins/foreign/pointer.h"
#include "vm/builtins/text/text_arguments.h"

#include <dlfcn.h>

static const ResourceClass library_class = {.name = "foreign-library"};

static bool is_library(Value value) {
  return is_resource_of(value, &library_class);
}

BUILTIN(is_library, "%foreign:foreign-library?", 1, 1, "object",
        "Whether the object is a foreign library.") {
  return make_boolean(is_library(argv[0]));
}

BUILTIN(open_library, "%open-library", 3, 3, "file lazy? global?",
        "Loads a library, or with #f gives the program's own. A string says why it could not.") {
  const char *file = argv[0] == VALUE_FALSE ? NULL : c_string_argument(vm, argv, 0);
  int binding = argv[1] != VALUE_FALSE ? RTLD_LAZY : RTLD_NOW;
  int scope = argv[2] != VALUE_FALSE ? RTLD_GLOBAL : RTLD_LOCAL;
  void *library = dlopen(file, binding | scope);
  if (file && library && dlsym(library, "scm_init_guile"))
    raise_error(vm, ERROR_GENERAL, LIST(vm, argv[0]),
                "Sonde cannot use a C extension, which is linked to libguile:");
  return library ? make_resource(vm, &library_class, library) : string_from_c(vm, dlerror());
}

BUILTIN(library_symbol, "%library-symbol", 2, 2, "library name",
        "A pointer to a function or variable. A string says why there is none.") {
  Value library = checked_argument(vm, argv, 0, is_library, "a foreign library");
  const char *name = c_string_argument(vm, argv, 1);
  dlerror();
  void *address = dlsym(as_resource(library)->data, name);
  const char *failure = dlerror();
  return failure ? string_from_c(vm, failure)
                 : make_foreign_pointer(vm, address, intern_c(vm, name));
}
