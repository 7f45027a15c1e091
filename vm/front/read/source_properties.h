// Where Guile's `read` found each object, for `source-properties`. The table is weak, and
// vm/scheme/guile/properties.scm keeps a program's own properties in it too.
#pragma once

#include "vm/front/read/lexer.h"

// Notes that the datum starts at the token, unless it cannot have properties or has some already.
// `filename` is a string or #f.
void note_source_properties(Vm *vm, Value datum, Value filename, const Token *token);
