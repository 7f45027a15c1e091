// Reading the limits that getrlimit(2), proc(5) and cgroups(7) describe.
#include "vm/base/allowance.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  STRICT_OVERCOMMIT = 2,
  KILOBYTE = 1024,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static FILE *open_in(const char *folder, const char *name) {
  char path[PATH_MAX];
  bool fits = (size_t)snprintf(path, sizeof path, "%s/%s", folder, name) < sizeof path;
  return fits ? fopen(path, "re") : NULL;
}

// The number on the first line of a file that fits `format`; or SIZE_MAX.
static size_t scan_file(const char *folder, const char *name, const char *format) {
  size_t number = SIZE_MAX;
  FILE *file = open_in(folder, name);
  if (!file)
    return number;
  char line[LINE_MAX];
  while (fgets(line, sizeof line, file) && sscanf(line, format, &number) != 1)
    continue;
  fclose(file);
  return number;
}

static size_t resource_limit(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

// Under strict overcommit, whatever is mapped is taken from all other processes. So this asks for
// only a part of what is left, and a fork can still double that.
static size_t commit_share(const char *root) {
  if (scan_file(root, "proc/sys/vm/overcommit_memory", "%zu") != STRICT_OVERCOMMIT)
    return SIZE_MAX;
  size_t limit = scan_file(root, "proc/meminfo", "CommitLimit: %zu");
  size_t committed = scan_file(root, "proc/meminfo", "Committed_AS: %zu");
  return (limit - smaller(committed, limit)) / 3 * KILOBYTE;
}

// The lowest limit of a group and its ancestors. Inside a container, only the last may be there.
static size_t group_limit(const char *root, const char *mount, char *group, const char *name) {
  size_t limit = SIZE_MAX;
  for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
    *end = '\0';
    char folder[PATH_MAX];
    if ((size_t)snprintf(folder, sizeof folder, "%s%s%s", root, mount, group) < sizeof folder)
      limit = smaller(limit, scan_file(folder, name, "%zu"));
  }
  return limit;
}

static size_t cgroup_limit(const char *root) {
  static const char unified[] = "0::";
  static const char controller[] = ":memory:";
  size_t limit = SIZE_MAX;
  FILE *groups = open_in(root, "proc/self/cgroup");
  if (!groups)
    return limit;
  char line[PATH_MAX];
  while (fgets(line, sizeof line, groups)) {
    char *version_1 = strstr(line, controller);
    if (strncmp(line, unified, strlen(unified)) == 0)
      limit =
          smaller(limit, group_limit(root, "/sys/fs/cgroup", line + strlen(unified), "memory.max"));
    else if (version_1)
      limit = smaller(limit, group_limit(root, "/sys/fs/cgroup/memory",
                                         version_1 + strlen(controller), "memory.limit_in_bytes"));
  }
  fclose(groups);
  return limit;
}

Allowance system_allowance(const char *root) {
  size_t limits = smaller(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
  size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  return (Allowance){smaller(limits, commit_share(root)), smaller(machine, cgroup_limit(root))};
}

size_t spare_resident_bytes(const char *root) {
  size_t allowed = system_allowance(root).resident;
  size_t pages = scan_file(root, "proc/self/statm", "%*u %zu");
  size_t used = pages == SIZE_MAX ? 0 : pages * (size_t)sysconf(_SC_PAGESIZE);
  size_t available = scan_file(root, "proc/meminfo", "MemAvailable: %zu");
  return smaller(allowed - smaller(used, allowed),
                 available == SIZE_MAX ? SIZE_MAX : available * KILOBYTE);
}
