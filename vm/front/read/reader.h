// The reader: text to data, or to syntax objects that carry positions.
//
// Bad text raises a read error, so call these inside vm_protect() or a built-in. Nothing here
// collects, and the depth of the data does not touch the C stack.
#pragma once

#include "vm/exec/source/source.h"
#include "vm/front/read/syntax.h"
#include "vm/io/port.h"

// The next form of a source, as a syntax object; VALUE_EOF if only blanks and comments are left.
// Moves the cursor to just after it. After an error the cursor has not moved.
Value read_syntax(Vm *vm, Cursor *cursor);

// The same for a source that may yet grow. If the text ends inside a form or a comment, it returns
// VALUE_FALSE and leaves the cursor alone: append a line and ask again.
Value read_syntax_if_complete(Vm *vm, Cursor *cursor);

// The next datum of a textual input port, or VALUE_EOF.
Value read_datum(Vm *vm, Port *port);
