// What tools call a procedure. Programs see only Code.name, which is Guile's.
//
// A procedure's *label* is its name; or else that of the variable whose definition gives it, as in
// (define next (let (...) (lambda ...))). One with neither is OUTER/lambda, after the nearest
// procedure or top-level definition around it. One that only a macro's template has named is
// OUTER/NAME. With no OUTER either, a procedure has no label.
//
// Nothing here collects.
#pragma once

#include "vm/exec/code.h"

// What the expander knows of where a procedure comes from. A field that does not apply is zero.
typedef struct Provenance {
  Value variable;      // The symbol that a definition binds to the procedure.
  Value definition;    // The symbol that the top-level definition around the procedure binds.
  Value module;        // As Code.module.
  Position macro_use;  // As Code.macro_use.
  bool has_macro_name; // The procedure's name comes from a macro's template.
} Provenance;

// Labels a clause whose parent has been labelled.
void label_clause(Vm *vm, Code *clause, const Provenance *provenance);

// Where tools say that a procedure is.
static inline Position label_position(const Code *code) {
  return code->macro_use != NO_POSITION ? code->macro_use : code->position;
}

// The text of a label, which may be #f.
const char *label_text(Value label, CodeOrigin origin);

// Whether it is one of Sonde's own procedures that no tool shows: its name has a %, or that of its
// library has.
bool code_is_internal(const Code *code);

// A method's label is its generic's name followed by classes, as in `area<circle>` or
// `meet<cat><dog>`. This gives the length of that name, or 0 for any other label.
size_t generic_name_length(const char *label, size_t length);

// The label after those of the procedures around it, as in `fact/iter`. The caller frees it.
char *code_path(const Code *code);
