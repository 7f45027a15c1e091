// Names that are unbound because of how they were typed or pasted, and not by a slip of one letter.
#pragma once

#include "vm/front/environment.h"

// Each gives what to add to a message, starting with "; ", in scratch memory; or null.

// For a name with a character that a word processor or a PDF puts in place of ASCII.
const char *lookalike_hint(Vm *vm, const char *name);

// For that, or for a name in capitals that the environment has in lower case.
const char *typography_hint(Vm *vm, const Environment *environment, const char *name);
