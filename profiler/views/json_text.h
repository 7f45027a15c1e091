// JSON values as text that is safe to print at a terminal.
#pragma once

#include "vm/api/values.h"
#include "vm/base/memory.h"

#include <jansson.h>

// Printable ASCII alone. It releases `value`, and the text is good until the buffer's next use.
// `flags` are Jansson's.
const char *json_printable(Sink *buffer, json_t *value, size_t flags);
