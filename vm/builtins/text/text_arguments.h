// Argument accessors, as in builtin.h, for text that C is to read and for words from a list.
#pragma once

#include "vm/exec/builtin.h"

// A string as UTF-8, NUL-terminated and in scratch memory. `length` may be null.
static inline char *utf8_argument(Vm *vm, const Value *argv, size_t index, size_t *length) {
  return string_to_utf8(vm, tag_object(string_argument(vm, argv, index)), length);
}

// The same for a C function, which would take a null character for the end; so that is an error.
static inline char *c_string_argument(Vm *vm, const Value *argv, size_t index) {
  size_t length;
  char *text = utf8_argument(vm, argv, index, &length);
  if (strlen(text) != length)
    raise_wrong_type(vm, index, argv[index], "a string with no null character");
  return text;
}

// The place of a symbol's name among `names`, which end with null.
static inline size_t choice_argument(Vm *vm, const Value *argv, size_t index,
                                     const char *const *names, const char *expected) {
  for (size_t i = 0; is_symbol(argv[index]) && names[i]; i++)
    if (strcmp(symbol_name(argv[index]), names[i]) == 0)
      return i;
  raise_wrong_type(vm, index, argv[index], expected);
}
