// The C heap, for the VM's own tables.
#include "vm/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *must_allocate(size_t bytes) {
  return memset(must_reallocate(NULL, bytes), 0, bytes);
}

void *must_reallocate(void *memory, size_t bytes) {
  memory = realloc(memory, bytes ? bytes : 1);
  if (!memory)
    fatal("the system refused %zu bytes of memory", bytes);
  return memory;
}

void *must_copy(const void *memory, size_t bytes) {
  void *copy = must_reallocate(NULL, bytes);
  return bytes ? memcpy(copy, memory, bytes) : copy;
}

char *must_copy_text(const char *text) {
  return must_copy(text, strlen(text) + 1);
}

char *must_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  if (vasprintf(&text, format, arguments) < 0)
    fatal("the system refused memory for a text");
  va_end(arguments);
  return text;
}
