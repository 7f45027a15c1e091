// JSON values as text that is safe to print at a terminal.
#pragma once

#include "vm/api/values.h"
#include "vm/base/memory.h"

#include <jansson.h>

// Scratch memory, which starts zeroed and is used again by each call.
typedef struct JsonBuffer {
  char *text;
  size_t capacity;
} JsonBuffer;

// Printable ASCII alone. It releases `value`, and the text is good until the buffer's next use.
// `flags` are Jansson's.
const char *json_printable(Vm *vm, JsonBuffer *buffer, json_t *value, size_t flags);
