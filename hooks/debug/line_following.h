// Following a line from one version of a file to another, by the expression that begins on it.
#pragma once

#include "vm/api/code.h"

// The line of `to` that has what `line` of `from` had. If that expression was changed or taken out,
// it is the line of what stands in its place; and 0 if its whole top-level form is gone. A text
// counts only as far as it can be read. It neither raises nor collects.
uint32_t follow_line(Vm *vm, SourceId from, uint32_t line, SourceId to);
