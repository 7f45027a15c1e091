// Runs a target on inputs without libFuzzer: replay --target=NAME ABSOLUTE-PATH...
#include "tests/fuzz/fuzz.h"
#include "vm/base/memory.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

static void replay(const char *path) {
  struct stat status;
  FILE *file = fopen(path, "rb");
  if (!file || fstat(fileno(file), &status) != 0)
    fuzz_fail("cannot read %s: %m", path);
  uint8_t *bytes = must_allocate((size_t)status.st_size);
  size_t size = fread(bytes, 1, (size_t)status.st_size, file);
  (void)fclose(file);
  (void)fprintf(stderr, "%s\n", path);
  LLVMFuzzerTestOneInput(bytes, size);
  free(bytes);
}

int main(int argc, char **argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  (void)signal(SIGVTALRM, SIG_IGN); // Each runs to its end, however slow the build is.
  for (int i = 2; i < argc; i++)
    replay(argv[i]);
  (void)fputs("done\n", stderr);
  return EXIT_SUCCESS;
}
