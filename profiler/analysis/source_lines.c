// Splitting source text once, so that any line is then found at once.

#include "profiler/analysis/source_lines.h"

#include "vm/api/code.h"
#include "vm/api/values.h"

enum {
  SOURCE_BYTES = 200 // A longer excerpt is cut.
};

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

const char *source_excerpt(Vm *vm, const SourceLines *sources, Position position) {
  SourceLine line = without_indentation(source_line_at(sources, position));
  size_t length = line.length < SOURCE_BYTES ? line.length : SOURCE_BYTES;
  while (length > 0 && length < line.length && (line.text[length] & 0xC0) == 0x80)
    length--;
  return scratch_printf(vm, "%s%s", printable(vm, line.text, length),
                        length < line.length ? "…" : "");
}
