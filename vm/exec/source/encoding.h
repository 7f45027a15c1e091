// Source files that declare an encoding in a comment, as in `;; -*- coding: iso-8859-1 -*-`.
#pragma once

#include "vm/object/state.h"

enum {
  DECLARATION_BYTES = 500 // How much of a file's start is searched.
};

// The name after `coding:` or `encoding:` in a `;` comment, in Emacs's `-*-` line, or in a line of
// a script's header that starts with `#`, in scratch memory; or null.
const char *declared_encoding(Vm *vm, const char *bytes, size_t length);

typedef struct Recoding {
  const char *encoding; // As declared, in scratch memory. Null if the bytes need no conversion.
  char *text;           // In UTF-8, as far as the bytes could be converted. The caller frees it.
  size_t length;
  size_t bytes_converted; // Fewer than all, if the next is not of that encoding.
} Recoding;

Recoding recode_as_declared(Vm *vm, const char *bytes, size_t length);
