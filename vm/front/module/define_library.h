// R7RS's `define-library`.
#pragma once

#include "vm/front/expand/expander.h"

// Puts the tasks of a whole form before `rest`.
Value library_define(Expander *expander, Value syntax, Value rest);

// Makes the library importable, now that its body has run.
void library_export(Expander *expander, Value name, Value specs);

// Whether it is R6RS's `library` form, which library_define() takes too. The form is known by its
// shape, so that `library` stays free as the name of a variable.
bool is_r6rs_library(Expander *expander, Value syntax);
