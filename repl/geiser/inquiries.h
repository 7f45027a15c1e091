// What Geiser asks about the program, answered as data in the shapes that it expects.
//
// Names are those of the top level. These may raise, and never collect.
#pragma once

#include "vm/api/values.h"

// Each takes a request's operands, which are strings, and as many as it needs.
typedef Value Inquiry(Vm *vm, Value operands);

// For a prefix: a list of strings.
Inquiry inquire_completions, inquire_module_completions;

// For any number of names: the signature or the value of each that is bound.
Inquiry inquire_autodoc;

// For a name, or a module's name: an association list, which is empty if nothing is known.
Inquiry inquire_documentation, inquire_location, inquire_module_location;

// For the text of some forms: that of their expansions.
Inquiry inquire_expansion;

// For nothing: each line that took time in the last profile, hottest first, as
// (FILE LINE PERCENT TEXT).
Inquiry inquire_shares;

// The first form of a text, as syntax.
Value read_operand(Vm *vm, Value text);
