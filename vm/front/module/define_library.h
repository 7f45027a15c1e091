// R7RS's `define-library`.
#pragma once

#include "vm/front/expand/expander.h"

// Puts the tasks of a whole form before `rest`.
Value library_define(Expander *expander, Value syntax, Value rest);

// Makes the library importable, now that its body has run.
void library_export(Expander *expander, Value name, Value specs);
