// A profile's names and places as text that is safe in a terminal. Results are in scratch memory.
#pragma once

#include "profiler/profile.h"

// Any text of the model, with U+FFFD for whatever would act on a terminal.
const char *safe_text(Vm *vm, const char *text);

typedef struct Label {
  const char *text;
  size_t columns;
} Label;

// As `write` shows the symbol, but cut if it is very long.
Label name_label(Vm *vm, const char *name);
Label procedure_label(Vm *vm, const Procedure *procedure);

// FILE:LINE:COLUMN, or `<built-in>`.
const char *procedure_place(Vm *vm, const Procedure *procedure);

// FILE and FILE:LINE; or `<unknown>`.
const char *position_file(Vm *vm, const Profile *profile, Position position);
const char *line_place(Vm *vm, const Profile *profile, Position position);

// The width of a column of names, from 0, once it has this one too. An outsize name sticks out.
size_t widen_for(size_t width, Label label);
const char *padded(Vm *vm, Label label, size_t width);
