// Linked into every program of `make test-coverage`.
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// All runs add to the same counters, just after this. One whose files have a limit would leave them
// half written, so it is sent where it can write nothing, and cannot complain.
__attribute__((destructor)) static void spare_counters(void) {
  struct rlimit size;
  if (getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur != RLIM_INFINITY) {
    setenv("GCOV_PREFIX", "/dev/null", 1);
    close(STDERR_FILENO);
  }
}
