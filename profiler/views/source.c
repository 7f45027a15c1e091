// The source view: the text of each file that took time, hottest file first, with figures beside
// its lines. A selection narrows it to the definitions that took time, and the limit to the
// surroundings of the hottest lines.

#include "profiler/analysis/sums.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"
#include "vm/api/code.h"
#include "vm/api/values.h"

typedef struct Annotation {
  Cost cost;
  bool wanted; // By the selection.
  bool shown;  // The limit has room for it too.
} Annotation;

typedef struct AnnotatedFile {
  SourceId source;
  SourceLines text;
  Annotation *lines; // At the same indices; null if the file took no time.
  uint64_t nanoseconds;
} AnnotatedFile;

typedef struct Annotator {
  const SourceLines *sources;
  AnnotatedFile *files; // One for each source.
  size_t wanted;        // Lines, in all files.
  uint64_t unplaced;    // Nanoseconds that have no text to stand beside.
} Annotator;

// Null if the profile lacks the text of that line.
static AnnotatedFile *file_at(const Annotator *annotator, Position position) {
  SourceId source = position_source(position);
  size_t line = position_line(position);
  if (source == 0 || line == 0 || line > annotator->sources[source - 1].count)
    return NULL;
  return &annotator->files[source - 1];
}

static void want(Annotator *annotator, Annotation *line) {
  annotator->wanted += !line->wanted;
  line->wanted = true;
}

// A definition runs from its first line through those that are indented further.
static void want_definition(Annotator *annotator, AnnotatedFile *file, size_t first) {
  const SourceLine *text = file->text.items;
  size_t margin = text[first].length - without_indentation(text[first]).length;
  size_t last = first;
  for (size_t i = first + 1; i < file->text.count; i++) {
    size_t rest = without_indentation(text[i]).length;
    if (rest > 0 && text[i].length - rest <= margin)
      break;
    if (rest > 0)
      last = i;
  }
  for (size_t i = first; i <= last; i++)
    want(annotator, &file->lines[i]);
}

static void annotate(Vm *vm, Annotator *annotator, const LineRow *row, bool whole_files) {
  AnnotatedFile *file = file_at(annotator, row->line);
  if (!file) {
    annotator->unplaced += row->self.nanoseconds;
    return;
  }
  if (!file->lines) {
    file->source = position_source(row->line);
    file->text = annotator->sources[file->source - 1];
    file->lines = SCRATCH(vm, Annotation, file->text.count);
    for (size_t i = 0; whole_files && i < file->text.count; i++)
      want(annotator, &file->lines[i]);
  }
  Annotation *line = &file->lines[position_line(row->line) - 1];
  line->cost = row->self;
  file->nanoseconds += row->self.nanoseconds;
  if (!line->wanted && file_at(annotator, row->procedure->position) == file) {
    size_t first = position_line(row->procedure->position) - 1;
    if (!file->lines[first].wanted)
      want_definition(annotator, file, first);
  }
  want(annotator, line);
}

// Shows the hot lines, hottest first, and then ever more of their neighbours, while there is room.
// Returns how many lines that makes.
static size_t show_hottest(const Annotator *annotator, LineRows rows, size_t limit) {
  static const int distances[] = {0, -1, 1, -2, 2};
  size_t shown = 0;
  for (size_t step = 0; step < COUNT_OF(distances); step++) {
    for (size_t i = 0; i < rows.count && shown < limit; i++) {
      AnnotatedFile *file = file_at(annotator, rows.items[i].line);
      size_t index = (size_t)position_line(rows.items[i].line) - 1 + distances[step];
      if (!file || index >= file->text.count)
        continue;
      Annotation *line = &file->lines[index];
      shown += line->wanted && !line->shown;
      line->shown = line->wanted;
    }
  }
  return shown;
}

static void print_line(Vm *vm, const Report *report, const AnnotatedFile *file, size_t index) {
  SourceLine text = file->text.items[index];
  print_line_cost(vm, report->port, report->profile, file->lines[index].cost);
  port_printf(vm, report->port, " %5zu%s", index + 1, text.length > 0 ? "  " : "");
  port_write_c(vm, report->port, printable_line(vm, text.text, text.length));
  port_write_c(vm, report->port, "\n");
}

static void print_file(Vm *vm, const Report *report, const AnnotatedFile *file, bool all_fit) {
  size_t last = 0; // The number of the last line that was printed.
  for (size_t i = 0; i < file->text.count; i++) {
    if (!(all_fit ? file->lines[i].wanted : file->lines[i].shown))
      continue;
    if (last == 0)
      port_printf(vm, report->port, "%s (%.2f%%)\n",
                  position_file(vm, report->profile, make_position(file->source, 1, 1)),
                  percent_of_total(report->profile, file->nanoseconds));
    else if (last < i)
      port_printf(vm, report->port, "%22s\n", "...");
    print_line(vm, report, file, i);
    last = i + 1;
  }
}

static int compare_files(const void *first, const void *second) {
  const AnnotatedFile *a = first;
  const AnnotatedFile *b = second;
  int order = falling(a->nanoseconds, b->nanoseconds);
  return order != 0 ? order : rising(a->source, b->source);
}

static void print_source(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  size_t file_count = profile->listings.sources.count;
  Annotator annotator = {split_sources(vm, profile),
                         .files = SCRATCH(vm, AnnotatedFile, file_count)};
  LineRows rows = timed_line_rows(vm, profile, report->selection);
  for (size_t i = 0; i < rows.count; i++)
    annotate(vm, &annotator, &rows.items[i], selects_everything(report->selection));
  size_t shown = show_hottest(&annotator, rows, report->limit);

  bool all_fit = annotator.wanted <= report->limit;
  port_write_c(vm, report->port, "% time   samples  line  source\n");
  qsort(annotator.files, file_count, sizeof *annotator.files, compare_files);
  for (size_t i = 0; i < file_count; i++)
    print_file(vm, report, &annotator.files[i], all_fit);
  if (!all_fit)
    print_more(vm, report, annotator.wanted - shown);
  if (annotator.unplaced > 0)
    print_note(vm, report, "(%.2f%% of the time has no source text)",
               percent_of_total(profile, annotator.unplaced));
}

const View source_view = {.print = print_source};
