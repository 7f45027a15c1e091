// The memory limits, which the command line and `,option` set, and sizes as users write them.
#pragma once

#include "vm/api/values.h"

// Reads a number of bytes, with an optional K, M, G or T for a power of 1024: "512M", "1.5G".
// Returns false unless it is from SMALLEST_LIMIT to `largest`.
bool parse_limit(const char *text, size_t largest, size_t *bytes);

// A size in the largest unit that keeps it whole, in scratch memory.
const char *limit_text(Vm *vm, size_t bytes);
