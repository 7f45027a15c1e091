// Loading a library only when a command needs it.
//
// libcurl and libmicrohttpd bring some thirty others with them, TLS among them. Linking them would
// slow every start of `sonde`, and put them in the process that is being observed.
#pragma once

#include "vm/api/values.h"

typedef struct SharedLibrary {
  const char *soname;
  const char *package; // Debian's, to name if the library is missing.
} SharedLibrary;

// The address of a function in the library, which stays loaded. It raises a file error.
void *shared_function(Vm *vm, const SharedLibrary *library, const char *name);
