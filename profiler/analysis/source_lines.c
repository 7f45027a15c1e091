// Splitting source text once, so that any line is then found at once.

#include "profiler/analysis/source_lines.h"

#include "vm/api/values.h"

const SourceLines *split_sources(Vm *vm, const Profile *profile) {
  SourceLines *sources = SCRATCH(vm, SourceLines, profile->listings.sources.count);
  for (size_t i = 0; i < profile->listings.sources.count; i++) {
    const char *text = profile->listings.sources.items[i].text;
    while (text && *text) {
      const char *end = strchrnul(text, '\n');
      SCRATCH_PUSH(vm, sources[i], (SourceLine){text, (size_t)(end - text)});
      text = *end ? end + 1 : end;
    }
  }
  return sources;
}

SourceLine source_line_at(const SourceLines *sources, Position position) {
  SourceId source = position_source(position);
  uint32_t line = position_line(position);
  if (source == 0 || line == 0 || line > sources[source - 1].count)
    return (SourceLine){"", 0};
  return sources[source - 1].items[line - 1];
}

SourceLine without_indentation(SourceLine line) {
  size_t blanks = strspn(line.text, " \t");
  return (SourceLine){line.text + blanks, line.length - blanks};
}
