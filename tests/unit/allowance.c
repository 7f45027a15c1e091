// Tests of reading the system's limits on memory, from a made-up /proc and /sys.
#include "vm/base/allowance.h"

#include "vm/base/memory.h"
#include "vm/object/spaces.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include <cmocka.h>

static char *new_root(void) {
  char *root = must_printf("%s/root-XXXXXX", getenv("TMPDIR") ?: "/tmp");
  assert_non_null(mkdtemp(root));
  return root;
}

static void put(const char *root, const char *name, const char *text) {
  char *path = must_printf("%s/%s", root, name);
  for (char *slash = path + strlen(root); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  FILE *file = fopen(path, "w");
  fputs(text, file);
  fclose(file);
  free(path);
}

static void takes_the_lowest_limit_of_a_group_and_its_ancestors(UNUSED void **state) {
  char *root = new_root();
  put(root, "proc/self/cgroup", "0::/a/b/c\n");
  put(root, "sys/fs/cgroup/a/b/c/memory.max", "max\n");
  put(root, "sys/fs/cgroup/a/b/memory.max", "300000000\n");
  put(root, "sys/fs/cgroup/a/memory.max", "400000000\n");
  assert_int_equal(system_allowance(root).resident, 300000000);
  free(root);
}

static void finds_the_limit_of_a_container_that_sees_only_its_own_group(UNUSED void **state) {
  char *root = new_root();
  put(root, "proc/self/cgroup", "5:cpu,cpuacct:/x\n4:memory:/docker/abc\n0::/\n");
  put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "200000000\n");
  assert_int_equal(system_allowance(root).resident, 200000000);
  free(root);
}

static void takes_a_share_of_what_strict_overcommit_has_left(UNUSED void **state) {
  char *root = new_root();
  put(root, "proc/meminfo", "MemTotal: 1 kB\nCommitLimit:  4000000 kB\nCommitted_AS: 1000000 kB\n");
  size_t lenient = system_allowance(root).addresses;
  put(root, "proc/sys/vm/overcommit_memory", "2\n");
  assert_int_equal(system_allowance(root).addresses, (size_t)1000000 * 1024);
  assert_true(lenient > (size_t)1000000 * 1024);
  free(root);
}

static void the_limits_leave_room_to_collect(UNUSED void **state) {
  VmOptions options = vm_options_within((Allowance){SIZE_MAX, (size_t)512 * MEGABYTE});
  assert_in_range(options.heap_limit, 128 * MEGABYTE, 170 * MEGABYTE);
  assert_in_range(options.stack_limit, 32 * MEGABYTE, 64 * MEGABYTE);
  options = vm_options_within((Allowance){SIZE_MAX, SIZE_MAX});
  assert_int_equal(options.heap_limit, (size_t)2048 * MEGABYTE);
  assert_int_equal(options.stack_limit, (size_t)1024 * MEGABYTE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_the_lowest_limit_of_a_group_and_its_ancestors),
      cmocka_unit_test(finds_the_limit_of_a_container_that_sees_only_its_own_group),
      cmocka_unit_test(takes_a_share_of_what_strict_overcommit_has_left),
      cmocka_unit_test(the_limits_leave_room_to_collect),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
