// A profile's names and places as text that is safe in a terminal. Results are in scratch memory.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/code.h"

typedef struct ShownName {
  const char *text;
  size_t columns;
} ShownName;

// For text that is printable already.
ShownName measured(const char *text);

// As `write` shows the symbol, but cut if it is very long.
ShownName name_label(Vm *vm, const char *name);
ShownName procedure_label(Vm *vm, const Procedure *procedure);

// FILE:LINE:COLUMN, or `<built-in>`.
const char *procedure_place(Vm *vm, const Procedure *procedure);

// FILE and FILE:LINE; or `<unknown>`.
const char *position_file(Vm *vm, const Profile *profile, Position position);
const char *line_place(Vm *vm, const Profile *profile, Position position);

// The width of a column of names, from 0, once it has this one too. An outsize name sticks out.
size_t widen_for(size_t width, ShownName label);
const char *padded(Vm *vm, ShownName label, size_t width);

// Null if an element of a selection stands for some procedure of the profile. Otherwise the
// end of a sentence about a procedure: "named fibbo; did you mean fibo?" or "in the file a.scm."
const char *absent_name(Vm *vm, const Profile *profile, Value designator);
