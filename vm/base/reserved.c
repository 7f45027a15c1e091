#include "vm/base/reserved.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
  LOWEST_DESCRIPTOR = 32,
  DESCRIPTOR_LIMIT = 1 << 16, // Any from here up goes unguarded.
};

static atomic_bool reserved[DESCRIPTOR_LIMIT];

static bool is_in_range(int descriptor) {
  return descriptor >= 0 && descriptor < DESCRIPTOR_LIMIT;
}

int reserve_descriptor(int descriptor) {
  const bool is_low = descriptor >= 0 && descriptor < LOWEST_DESCRIPTOR;
  const int moved = is_low ? fcntl(descriptor, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR) : -1;
  if (moved >= 0) {
    close(descriptor);
    descriptor = moved;
  }
  if (is_in_range(descriptor))
    reserved[descriptor] = true;
  return descriptor;
}

bool is_reserved(int descriptor) {
  return is_in_range(descriptor) && reserved[descriptor];
}

void release_descriptor(int descriptor) {
  if (is_reserved(descriptor))
    reserved[descriptor] = false;
}

int close_reserved(int descriptor) {
  release_descriptor(descriptor);
  return close(descriptor);
}
