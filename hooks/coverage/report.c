// Coverage for people: as a table, and as annotated source.
#include "hooks/coverage/report.h"

#include "vm/api/code.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <unistr.h>
#include <uniwidth.h>

enum {
  MAX_MISSED_RANGES = 10, // In the summary, for one source.
  SHARE_COLUMNS = 18,
  COUNT_COLUMNS = 10,
  LINE_COLUMNS = 5,
};

static void add_count(Share *share, uint64_t count) {
  share->found++;
  share->hit += count > 0;
}

Shares add_shares(Shares shares, const CoveredSource *source) {
  for (size_t i = 0; i < source->lines.count; i++)
    add_count(&shares.lines, source->lines.items[i].count);
  for (size_t i = 0; i < source->tests.count; i++) {
    add_count(&shares.branches, source->tests.items[i].outcomes[false]);
    add_count(&shares.branches, source->tests.items[i].outcomes[true]);
  }
  for (size_t i = 0; i < source->procedures.count; i++)
    add_count(&shares.procedures, source->procedures.items[i].calls);
  return shares;
}

const char *covered_name(Vm *vm, const CoveredProcedure *procedure) {
  return is_symbol(procedure->name) ? safe_text(vm, symbol_name(procedure->name)) : "lambda";
}

// The summary.

// It rounds down, so that 100% means all.
static const char *share_text(Vm *vm, Share share) {
  if (share.found == 0)
    return "-";
  size_t tenths = share.hit * 1000 / share.found;
  return scratch_printf(vm, "%zu/%zu %3zu.%zu%%", share.hit, share.found, tenths / 10, tenths % 10);
}

static void write_row(Vm *vm, Port *port, Shares shares, const char *name) {
  port_printf(vm, port, "%*s %*s %*s  %s", SHARE_COLUMNS, share_text(vm, shares.lines),
              SHARE_COLUMNS, share_text(vm, shares.branches), SHARE_COLUMNS,
              share_text(vm, shares.procedures), name);
}

// A range runs on over lines that have no code.
static void write_missed_lines(Vm *vm, Port *port, const CoveredSource *source) {
  const CoveredLine *lines = source->lines.items;
  size_t ranges = 0;
  for (size_t i = 0; i < source->lines.count; i++) {
    if (lines[i].count > 0)
      continue;
    if (ranges == MAX_MISSED_RANGES)
      return port_write_c(vm, port, ", …");
    size_t first = i;
    while (i + 1 < source->lines.count && lines[i + 1].count == 0)
      i++;
    port_printf(vm, port, "%s%u", ranges++ == 0 ? "  missed " : ", ", lines[first].number);
    if (i > first)
      port_printf(vm, port, "-%u", lines[i].number);
  }
}

void write_coverage_summary(Vm *vm, Port *port, const CoverageData *data) {
  if (data->sources.count == 0)
    return port_write_c(vm, port, ";; No coverage: there are no procedures or files of yours.\n");
  port_printf(vm, port, "%*s %*s %*s  file\n", SHARE_COLUMNS, "lines", SHARE_COLUMNS, "branches",
              SHARE_COLUMNS, "procedures");
  Shares total = {0};
  for (size_t i = 0; i < data->sources.count; i++) {
    const CoveredSource *source = &data->sources.items[i];
    write_row(vm, port, add_shares((Shares){0}, source),
              safe_text(vm, source_name(vm, source->source)));
    write_missed_lines(vm, port, source);
    port_write_c(vm, port, "\n");
    total = add_shares(total, source);
  }
  if (data->sources.count > 1)
    write_row(vm, port, total, "total\n");
}

// Annotated source.

typedef struct Annotator {
  Vm *vm;
  Port *port;
  const CoveredSource *source;
  bool exact;
  size_t next_test;
  size_t next_procedure;
} Annotator;

// Points at a place in the line above.
static void write_note(const Annotator *annotator, Position position, const char *note) {
  size_t length;
  const char *text = position_line_text(annotator->vm, position, &length);
  size_t before = 0;
  for (uint32_t column = 1; column < position_column(position) && before < length; column++) {
    ucs4_t character;
    before += u8_mbtouc(&character, (const uint8_t *)text + before, length - before);
  }
  const uint8_t *start = (const uint8_t *)printable_line(annotator->vm, text, before);
  int indent = COUNT_COLUMNS + 1 + LINE_COLUMNS + 2 + u8_strwidth(start, "UTF-8");
  port_printf(annotator->vm, annotator->port, "%*s^ %s\n", indent, "", note);
}

// Null if the line's own count says it all.
static const char *test_note(const Annotator *annotator, const CoveredTest *test) {
  const uint64_t *outcomes = test->outcomes;
  if (!outcomes[false] && !outcomes[true])
    return "never tested";
  if (!outcomes[false] || !outcomes[true])
    return outcomes[true] ? "never false" : "never true";
  if (!annotator->exact)
    return NULL;
  return scratch_printf(annotator->vm, "%" PRIu64 " true, %" PRIu64 " false", outcomes[true],
                        outcomes[false]);
}

// A line that never ran needs no notes.
static void write_notes(Annotator *annotator, const CoveredLine *line) {
  const CoveredSource *source = annotator->source;
  for (; annotator->next_procedure < source->procedures.count; annotator->next_procedure++) {
    const CoveredProcedure *procedure = &source->procedures.items[annotator->next_procedure];
    if (position_line(procedure->position) != line->number)
      break;
    if (line->count > 0 && procedure->calls == 0)
      write_note(annotator, procedure->position,
                 scratch_printf(annotator->vm, "%s was never called",
                                covered_name(annotator->vm, procedure)));
  }
  for (; annotator->next_test < source->tests.count; annotator->next_test++) {
    const CoveredTest *test = &source->tests.items[annotator->next_test];
    if (position_line(test->position) != line->number)
      break;
    const char *note = test_note(annotator, test);
    if (line->count > 0 && note)
      write_note(annotator, test->position, note);
  }
}

static const char *count_text(const Annotator *annotator, const CoveredLine *line) {
  if (line->count == 0)
    return "#####";
  return annotator->exact ? scratch_printf(annotator->vm, "%" PRIu64, line->count) : "+";
}

// Of the REPL's input it shows only the lines that have code.
static void write_annotated(Annotator *annotator) {
  Vm *vm = annotator->vm;
  const CoveredSource *source = annotator->source;
  port_printf(vm, annotator->port, ";; %s\n", safe_text(vm, source_name(vm, source->source)));
  size_t next = 0;
  size_t length;
  const char *text;
  for (uint32_t number = 1; number <= position_line(~NO_POSITION); number++) {
    if (!(text = position_line_text(vm, make_position(source->source, number, 1), &length)))
      break;
    bool has_code = next < source->lines.count && source->lines.items[next].number == number;
    if (!has_code && !source->path)
      continue;
    text = printable_line(vm, text, length);
    port_printf(vm, annotator->port, "%*s %*u%s%s\n", COUNT_COLUMNS,
                has_code ? count_text(annotator, &source->lines.items[next]) : "", LINE_COLUMNS,
                number, length > 0 ? "  " : "", text);
    if (has_code)
      write_notes(annotator, &source->lines.items[next++]);
  }
}

void write_annotated_sources(Vm *vm, Port *port, const CoverageData *data) {
  for (size_t i = 0; i < data->sources.count; i++)
    write_annotated(&(Annotator){vm, port, &data->sources.items[i], data->exact, 0, 0});
}
