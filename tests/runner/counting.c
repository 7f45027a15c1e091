// Linked into every program of `make test-coverage`.
#include <stdlib.h>
#include <sys/resource.h>

// All runs add to the same counters. One whose files have a limit would leave them half written.
__attribute__((constructor)) static void spare_counters(void) {
  struct rlimit size;
  if (getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur != RLIM_INFINITY)
    setenv("GCOV_PREFIX", "/dev/null", 1);
  setenv("GCOV_ERROR_FILE", "/dev/null", 1);
}
