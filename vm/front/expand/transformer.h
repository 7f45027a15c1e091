// Macros that are procedures, and syntax as those procedures see it.
//
// To Scheme code, syntax is a syntax object, or a list or vector that has some among its items:
// templates make bare lists, so that `map` works on them. While a transformer runs,
// a weak table remembers where each bare list was written, until the output is wrapped again.
#pragma once

#include "vm/front/expand/expander.h"

// A macro is either this or compiled rules.
static inline bool is_transformer(Value macro) {
  return is_procedure(macro);
}

// Whether it is a transformer that also takes uses in `set!`.
bool is_variable_transformer(Value macro);

// The expansion of one use.
Value apply_transformer(Expander *expander, Value transformer, Value syntax);

// One call of a transformer. Syntax can also be handled outside any.
typedef struct Transformation {
  Expander *expander;
  Value use;     // #f outside any transformer.
  Value origins; // From a bare list to its position: a hash table and a root, or #f while empty.
} Transformation;

// The one that is running, or else a new one in scratch memory.
Transformation *current_transformation(Vm *vm);

// The renaming that this transformation gives to the templates that were written at `home`.
Value transformation_renaming(Vm *vm, Value home);

// Has a bare list take the position of `origin`, if it should be wrapped.
void note_origin(Transformation *transformation, Value list, Value origin);

// A syntax object for what Scheme code takes as syntax.
Value wrap_syntax(Transformation *transformation, Value value);

Value identifier_argument(Vm *vm, const Value *argv, size_t index);
