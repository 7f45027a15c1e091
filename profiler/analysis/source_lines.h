// A profile's source text, line by line. Results are in scratch memory, or point into the profile.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// As recorded, so it is not yet safe to print. It has no line feed, and there may be no NUL.
typedef struct SourceLine {
  const char *text;
  size_t length;
} SourceLine;

typedef ARRAY(SourceLine) SourceLines;

// The lines of each source, at its index.
const SourceLines *split_sources(Vm *vm, const Profile *profile);

// The line that holds `position`; it is empty if the profile does not have it.
SourceLine source_line_at(const SourceLines *sources, Position position);

SourceLine without_indentation(SourceLine line);

// The line that holds `position` without its indentation: printable, and cut if it is very long.
const char *source_excerpt(Vm *vm, const SourceLines *sources, Position position);
