// Reporting a broken invariant.
#include "vm/base/assert.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void assertion_failed(const char *file, int line, const char *condition) {
  dprintf(STDERR_FILENO, "sonde: %s:%d: assertion failed: %s\n", file, line, condition);
  abort();
}
