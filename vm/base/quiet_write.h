// Writing without the signals that end a process.
#pragma once

#include <sys/types.h>

// As write(), but a closed pipe or the limit on a file's size gives only EPIPE or EFBIG. It changes
// no signal's action, so other threads are not affected.
ssize_t quiet_write(int descriptor, const void *bytes, size_t length);

// Writes all of the bytes in that way, and waits for room even if the descriptor is non-blocking.
// Returns an errno value, or 0. A signal handler may call it.
int quiet_write_all(int descriptor, const void *bytes, size_t length);

// Writes to standard error in that way, for code that cannot use a port.
void print_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
