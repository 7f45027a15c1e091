// Writing without the signals that end a process.
#pragma once

#include <sys/types.h>

// As write(), but a closed pipe or the limit on a file's size gives only EPIPE or EFBIG. It changes
// no signal's action, so other threads are not affected.
ssize_t quiet_write(int descriptor, const void *bytes, size_t length);
