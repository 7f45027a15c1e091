// R7RS's `import`.
#pragma once

#include "vm/front/expand/expander.h"

// The binding that `identifier` has among the names of an import, or else an error.
Binding *find_imported(Expander *expander, const Map *names, Value identifier);

// Takes a TASK_IMPORT, and returns the tasks that are then left. If the library is yet to be
// loaded, those for that come first, and then `task` again.
Value library_import(Expander *expander, Value task, Value rest);
