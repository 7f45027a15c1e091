// How much memory the system will let this process have.
#pragma once

#include <stddef.h>

// Each is SIZE_MAX where nothing limits it.
typedef struct Allowance {
  size_t addresses; // Mapped at all: `ulimit -v`, `ulimit -d`, or strict overcommit.
  size_t resident;  // In use at once: the machine's memory, or a control group's.
} Allowance;

// `root` is the folder that has /proc and /sys: the empty text, but for tests.
Allowance system_allowance(const char *root);

// How much more than it has now the process can have in use at once.
size_t spare_resident_bytes(const char *root);
