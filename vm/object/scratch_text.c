// The text is formatted twice, first to measure it, so that it needs no memory but its own.
#include "vm/object/scratch_text.h"

#include "vm/object/heap.h"

#include <stdio.h>

static void grow_in_scratch(Sink *sink, size_t wanted) {
  const size_t spare = 64;
  size_t capacity = 2 * sink->length + wanted + spare;
  sink->bytes = scratch_grow(sink->vm, sink->bytes, sink->length, capacity);
  sink->capacity = capacity;
}

Sink scratch_sink(Vm *vm) {
  return (Sink){.make_room = grow_in_scratch, .vm = vm};
}

char *scratch_copy(Vm *vm, const char *text) {
  size_t size = strlen(text) + 1;
  return memcpy(heap_scratch(vm, size), text, size);
}

char *scratch_vprintf(Vm *vm, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);

  char *text = heap_scratch(vm, size);
  vsnprintf(text, size, format, arguments);
  return text;
}

char *scratch_printf(Vm *vm, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = scratch_vprintf(vm, format, arguments);
  va_end(arguments);
  return text;
}
