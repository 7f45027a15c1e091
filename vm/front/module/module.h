// Guile's modules. A module is a library whose body is the rest of its file, which can be imported
// as soon as it is named, and whose exports may grow.
#pragma once

#include "vm/front/expand/forms.h"

// Takes a whole `define-module` form, and returns the tasks that are then left.
Value module_define(Expander *expander, Value syntax, Value rest);

// Takes a TASK_USE. If the module is yet to be loaded, the tasks for that come first, and then it.
Value module_use(Expander *expander, Value task, Value rest);

// Takes a whole `export` or `re-export` form, or one that also replaces.
void module_export(Expander *expander, const SpecialForm *form, Value syntax);

typedef struct ExportStyle {
  bool is_imported;
  bool replaces;
} ExportStyle;

// Returns false if the name should be imported, and is not.
bool module_export_name(Vm *vm, Environment *module, Value inner, Value outer, ExportStyle style);

// As library_inside(). If it must be loaded, that is done as in stage.h.
Environment *module_require(Expander *expander, Value name);

// For a whole `@` or `@@` form: an identifier that means that binding wherever it stands.
Value module_reference(Expander *expander, const SpecialForm *form, Value syntax);

// Whether such a form finds its variable only when it is run; see library_is_deferred().
bool is_deferred_reference(Expander *expander, const SpecialForm *form, Value syntax);
