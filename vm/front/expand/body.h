// Definitions, and the places where they may stand: bodies and the top level.
//
// Both are expanded in two passes. A scan expands just enough of each form to tell whether it is a
// definition, and binds the names; then the expressions are expanded, and see all of those names.
#pragma once

#include "vm/front/expand/forms.h"

// It starts with `forms` set to a list of syntax objects, and `outer` to VALUE_NULL.
typedef struct Scan {
  Value forms;
  Value outer; // The lists of forms that follow those, innermost first.

  // The latest form, which is no macro use and splices nothing.
  Value syntax;
  const SpecialForm *form; // Null for a call, a variable or a constant.
  Position written;        // Of the form, or of the macro's use that gave it first; see Ast.
} Scan;

// Returns false at the end.
bool scan_next(Expander *expander, Scan *scan);

static inline bool scan_found(const Scan *scan, FormId id) {
  return scan->form == &special_forms[id];
}

// These take a whole `define` form.
Value defined_identifier(Expander *expander, Value syntax);
Ast *expand_defined_value(Expander *expander, Value syntax);

// Takes a whole `define-syntax` form, and binds the macro in the innermost scope or the top level.
void define_syntax(Expander *expander, Value syntax);

// Definitions and expressions, in a scope of their own. `owner` is the form that has the body.
Ast *expand_body(Expander *expander, Items forms, Value owner);

// A top-level form, for showing: it defines nothing, and its definitions are an AST_LETREC with no
// body.
Ast *expand_for_show(Expander *expander, Value syntax);

// The names in a parameter list; `has_rest` says whether the last stands after a dot, or alone.
Items open_parameters(Expander *expander, Value syntax, bool *has_rest);

// The string that a procedure's body starts with, if more follows; or zero.
Value documentation_of(Items body);

// The forms that stand for a `let-syntax` or a `letrec-syntax` that opens no scope.
Value splice_let_syntax(Expander *expander, const Use *use);

// Gives the forms that an `include` has read the macros of each spliced `let-syntax` around it.
Value within_let_syntax(Expander *expander, Value keyword_name, Value forms);
