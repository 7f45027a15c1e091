// Callgrind's format, for KCachegrind and callgrind_annotate: the costs of each line, and of each
// call that a line makes.
//
// Readers take a procedure's inclusive cost to be that of the calls to it. So every stack starts
// with a call from a made-up <program>, and a call that re-enters a procedure costs nothing.

#include "profiler/analysis/label.h"
#include "profiler/export/names.h"
#include "profiler/export/stacks.h"
#include "vm/base/order.h"

static const char *const event_names[] = {[MEASURE_TIME] = "Nanoseconds",
                                          [MEASURE_SAMPLES] = "Samples",
                                          [MEASURE_BYTES] = "Bytes",
                                          [MEASURE_OBJECTS] = "Objects"};

static const Weight NO_WEIGHT;
static const Procedure program = {PROCEDURE_RUNTIME, .name = "<program>"};

typedef struct CostLine {
  ProcedureId procedure; // One past the profile's last is <program>.
  uint32_t line;
  ProcedureId callee; // Or NO_INDEX, for the line's own cost.
  uint64_t samples;   // That found this call running.
  Weight weight;
} CostLine;

typedef ARRAY(CostLine) CostLines;

static int compare_cost_lines(const void *first, const void *second) {
  const CostLine *a = first;
  const CostLine *b = second;
  int order = rising(a->procedure, b->procedure);
  if (order == 0)
    order = rising(a->line, b->line);
  return order != 0 ? order : rising(a->callee, b->callee);
}

static bool is_weightless(Weight weight) {
  return memcmp(&weight, &NO_WEIGHT, sizeof weight) == 0;
}

static void merge_cost_lines(CostLines *lines) {
  qsort(lines->items, lines->count, sizeof(CostLine), compare_cost_lines);
  CostLine *last = lines->items;
  for (size_t i = 1; i < lines->count; i++) {
    if (compare_cost_lines(last, &lines->items[i]) != 0) {
      *++last = lines->items[i];
    } else {
      last->samples += lines->items[i].samples;
      weight_add(&last->weight, lines->items[i].weight);
    }
  }
  lines->count = last + 1 - lines->items;
}

static CostLines cost_lines(const Export *export) {
  Stacks stacks = merge_stacks(export, STACKS_OF_LINES);
  StackNode *nodes = stacks.nodes.items;
  nodes[EMPTY_STACK].procedure = (ProcedureId) export->profile->procedures.count;
  Weight *inclusive = SCRATCH(export->vm, Weight, stacks.nodes.count);
  CostLines lines = {SCRATCH(export->vm, CostLine, 2 * stacks.nodes.count), .count = 0};
  for (size_t i = stacks.nodes.count - 1; i > EMPTY_STACK; i--) {
    const StackNode *node = &nodes[i];
    const StackNode *caller = &nodes[node->below];
    weight_add(&inclusive[i], node->self);
    weight_add(&inclusive[node->below], inclusive[i]);
    if (!is_weightless(node->self))
      lines.items[lines.count++] = (CostLine){node->procedure, node->line, NO_INDEX, 0, node->self};
    if (!is_weightless(inclusive[i]))
      lines.items[lines.count++] = (CostLine){caller->procedure, caller->line, node->procedure,
                                              inclusive[i].of[MEASURE_SAMPLES],
                                              .weight = node->reentered ? NO_WEIGHT : inclusive[i]};
  }
  merge_cost_lines(&lines);
  return lines;
}

typedef struct Writer {
  Export *export;
  Measures measures;
  const char *const *names;
  // A file or a procedure is given a number where it is first named.
  bool *file_is_named;
  bool *procedure_is_named;
} Writer;

static const Procedure *procedure_at(const Writer *writer, ProcedureId id) {
  const Profile *profile = writer->export->profile;
  return id < profile->procedures.count ? &profile->procedures.items[id] : &program;
}

static void write_procedure(Writer *writer, ProcedureId id, const char *prefix) {
  Export *export = writer->export;
  const Procedure *procedure = procedure_at(writer, id);
  SourceId source = procedure->file ? position_source(procedure->position) : 0;
  WRITE_FORMATTED(export, "%sfl=(%u)", prefix, source + 1);
  if (!writer->file_is_named[source])
    WRITE_FORMATTED(export, " %s", source ? safe_text(export->vm, procedure->file) : "???");
  WRITE_FORMATTED(export, "\n%sfn=(%u)", prefix, id + 1);
  if (!writer->procedure_is_named[id])
    WRITE_FORMATTED(export, " %s", procedure == &program ? program.name : writer->names[id]);
  write_text(export, "\n");
  writer->file_is_named[source] = writer->procedure_is_named[id] = true;
}

static void write_weight(const Writer *writer, Weight weight) {
  for (size_t i = 0; i < writer->measures.count; i++)
    WRITE_FORMATTED(writer->export, " %" PRIu64, weight.of[writer->measures.items[i]]);
  write_text(writer->export, "\n");
}

static void write_header(const Writer *writer) {
  const Export *export = writer->export;
  WRITE_FORMATTED(export, "# callgrind format\nversion: 1\ncreator: sonde\ncmd: %s\n",
                  safe_text(export->vm, profile_title(export->profile)));
  if (export->profile->damage)
    WRITE_FORMATTED(export, "desc: Partial: %s\n", safe_text(export->vm, export->profile->damage));
  write_text(export, "positions: line\nevents:");
  for (size_t i = 0; i < writer->measures.count; i++)
    WRITE_FORMATTED(export, " %s", event_names[writer->measures.items[i]]);
  write_text(export, "\nsummary:");
  write_weight(writer, export->total);
}

static void write_cost_line(Writer *writer, const CostLine *line) {
  if (line->callee != NO_INDEX) {
    write_procedure(writer, line->callee, "c");
    // After `calls=0`, readers would take the next line for the caller's own cost.
    WRITE_FORMATTED(writer->export, "calls=%" PRIu64 " %u\n", line->samples ? line->samples : 1,
                    position_line(procedure_at(writer, line->callee)->position));
  }
  WRITE_FORMATTED(writer->export, "%u", line->line);
  write_weight(writer, line->weight);
}

static void write_callgrind(Export *export) {
  const Profile *profile = export->profile;
  Writer writer = {export, present_measures(export), procedure_names(export, SPELLING_LINE),
                   SCRATCH(export->vm, bool, profile->listings.sources.count + 1),
                   SCRATCH(export->vm, bool, profile->procedures.count + 1)};
  write_header(&writer);
  CostLines lines = cost_lines(export);
  for (size_t i = 0; i < lines.count; i++) {
    if (i == 0 || lines.items[i].procedure != lines.items[i - 1].procedure) {
      write_text(export, "\n");
      write_procedure(&writer, lines.items[i].procedure, "");
    }
    write_cost_line(&writer, &lines.items[i]);
  }
}

const Format callgrind_format = {write_callgrind, CONTENT_STACKS, MEASURE_TIME, .is_binary = false};
