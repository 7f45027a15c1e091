// From the counts of landmarks to those of lines, tests and procedures, for each text once.
#include "hooks/coverage/findings.h"

#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"
#include "vm/base/order.h"

// Sources.

// The file may have been a pipe, or be gone by now.
static char *resolve_path(Vm *vm, const char *name) {
  char *path = realpath(name, NULL);
  return path ? path : must_copy_text(absolute_path(vm, name));
}

SeenSource *see_source(Vm *vm, Findings *findings, SourceId source) {
  while (findings->sources.count <= source)
    ARRAY_PUSH(findings->sources, (SeenSource){0});
  SeenSource *seen = &findings->sources.items[source];
  if (!seen->is_seen && source_is_file(vm, source))
    seen->path = resolve_path(vm, source_path(vm, source));
  seen->is_seen = true;
  return seen;
}

static bool have_same_text(Vm *vm, SourceId one, SourceId other) {
  size_t length;
  size_t other_length;
  const char *text = source_text(vm, one, &length);
  const char *other_text = source_text(vm, other, &other_length);
  return length == other_length && memcmp(text, other_text, length) == 0;
}

// A file may be read by several names, and may change. This gives the latest source of the same
// file if that has the same text, and otherwise 0.
static SourceId standing_source(Vm *vm, const Findings *findings, SourceId source) {
  const SeenSource *seen = findings->sources.items;
  if (!seen[source].path) {
    size_t length;
    source_text(vm, source, &length);
    return length > 0 ? source : 0; // Evaluated data has no text.
  }
  SourceId latest = (SourceId)findings->sources.count - 1;
  while (!seen[latest].path || strcmp(seen[latest].path, seen[source].path) != 0)
    latest--;
  return have_same_text(vm, source, latest) ? latest : 0;
}

const CoveredSource *coverage_of_source(Vm *vm, const CoverageData *data, SourceId source) {
  const CoveredSource *same_text = NULL;
  for (size_t i = 0; source && i < data->sources.count; i++) {
    const CoveredSource *covered = &data->sources.items[i];
    if (covered->source == source)
      return covered;
    if (have_same_text(vm, source, covered->source))
      same_text = covered;
  }
  return same_text;
}

// Forms that loading never got to. They cannot be expanded without being run, so every list in them
// counts as an expression, but for those that plainly hold data.

typedef ARRAY(Finding) FindingList;

typedef struct Remainder {
  Cursor cursor;
  FindingList *list;
} Remainder;

static bool holds_no_code(Value keyword) {
  static const char *const keywords[] = {"quote",  "define-syntax", "define-syntax-rule",
                                         "import", "export",        "use-modules"};
  for (size_t i = 0; i < COUNT_OF(keywords); i++) {
    if (is_word(keyword, keywords[i]))
      return true;
  }
  return false;
}

static Finding unread_finding(Vm *vm, Value form) {
  Value items = syntax_content(vm, form);
  bool is_definition = is_word(car(items), "define") && is_pair(cdr(items));
  Value header = is_definition ? syntax_content(vm, car(cdr(items))) : VALUE_FALSE;
  if (is_pair(header) && is_identifier(car(header)))
    return (Finding){
        syntax_position(form), LANDMARK_PROCEDURE, identifier_symbol(car(header)), {0}};
  return (Finding){syntax_position(form), LANDMARK_EXPRESSION, VALUE_FALSE, {0}};
}

static Value read_remainder(Vm *vm, void *context) {
  Remainder *remainder = context;
  ARRAY(Value) pending = {0};
  for (Value form; (form = read_syntax(vm, &remainder->cursor)) != VALUE_EOF;) {
    SCRATCH_PUSH(vm, pending, form);
    while (pending.count > 0) {
      form = pending.items[--pending.count];
      Value items = as_syntax(form)->content; // Labelled data, which may be circular, stays shut.
      if (!is_pair(items) || holds_no_code(car(items)))
        continue;
      ARRAY_PUSH(*remainder->list, unread_finding(vm, form));
      for (; is_pair(items); items = cdr(items))
        SCRATCH_PUSH(vm, pending, car(items));
    }
  }
  return VALUE_UNSPECIFIED;
}

// Text that cannot be read just ends them.
static void add_unread_forms(Vm *vm, SourceId source, FindingList *list) {
  Remainder remainder = {source_loaded(vm, source), list};
  if (!remainder.cursor.source)
    return;
  heap_pause(vm);
  vm_protect(vm, read_remainder, &remainder);
  heap_resume(vm);
}

// Gathering.

static const char *name_text(Value name) {
  return is_symbol(name) ? symbol_name(name) : "";
}

static int compare_findings(const void *left, const void *right) {
  const Finding *one = left;
  const Finding *other = right;
  if (one->position != other->position)
    return rising(one->position, other->position);
  if (one->kind != other->kind)
    return rising(one->kind, other->kind);
  return strcmp(name_text(one->name), name_text(other->name));
}

// Copies the findings that still stand, in order.
static FindingList standing_findings(Vm *vm, const Findings *findings) {
  FindingList list = {0};
  SourceId *standing = must_allocate((findings->sources.count + 1) * sizeof *standing);
  for (SourceId source = 1; source < findings->sources.count; source++) {
    if (findings->sources.items[source].is_seen)
      standing[source] = standing_source(vm, findings, source);
    if (findings->sources.items[source].was_loading && standing[source] == source)
      add_unread_forms(vm, source, &list);
  }
  for (size_t i = 0; i < findings->all.count; i++) {
    Finding finding = findings->all.items[i];
    SourceId source = standing[position_source(finding.position)];
    finding.position =
        make_position(source, position_line(finding.position), position_column(finding.position));
    if (source)
      ARRAY_PUSH(list, finding);
  }
  free(standing);
  if (list.count > 0)
    qsort(list.items, list.count, sizeof(Finding), compare_findings);
  return list;
}

static uint64_t as_reported(const CoverageData *data, uint64_t count) {
  return data->exact ? count : count > 0;
}

static void add_to_source(const CoverageData *data, CoveredSource *source, const Finding *finding) {
  uint64_t count = as_reported(data, finding->counts[0] + finding->counts[1]);
  uint32_t number = position_line(finding->position);
  if (source->lines.count == 0 || source->lines.items[source->lines.count - 1].number != number)
    ARRAY_PUSH(source->lines, (CoveredLine){number, 0});
  CoveredLine *line = &source->lines.items[source->lines.count - 1];
  line->count = count > line->count ? count : line->count;

  if (finding->kind == LANDMARK_PROCEDURE)
    ARRAY_PUSH(source->procedures, (CoveredProcedure){finding->position, finding->name, count});
  if (finding->kind == LANDMARK_TEST)
    ARRAY_PUSH(source->tests, (CoveredTest){finding->position,
                                            {as_reported(data, finding->counts[0]),
                                             as_reported(data, finding->counts[1])}});
}

static void free_data(CoverageData *data) {
  for (size_t i = 0; i < data->sources.count; i++) {
    free(data->sources.items[i].lines.items);
    free(data->sources.items[i].tests.items);
    free(data->sources.items[i].procedures.items);
  }
  free(data->sources.items);
  *data = (CoverageData){.exact = data->exact};
}

static int compare_sources(const void *left, const void *right, void *vm) {
  const CoveredSource *one = left;
  const CoveredSource *other = right;
  int order = strcmp(source_name(vm, one->source), source_name(vm, other->source));
  return order ? order : rising(one->source, other->source);
}

void gather_findings(Vm *vm, Findings *findings) {
  CoverageData *data = &findings->data;
  FindingList list = standing_findings(vm, findings);
  free_data(data);
  SourceId current = 0;
  for (size_t i = 0; i < list.count;) {
    Finding sum = list.items[i++];
    for (; i < list.count && compare_findings(&sum, &list.items[i]) == 0; i++) {
      sum.counts[0] += list.items[i].counts[0];
      sum.counts[1] += list.items[i].counts[1];
    }
    if (position_source(sum.position) != current) {
      current = position_source(sum.position);
      ARRAY_PUSH(data->sources,
                 (CoveredSource){.source = current, .path = findings->sources.items[current].path});
    }
    add_to_source(data, &data->sources.items[data->sources.count - 1], &sum);
  }
  free(list.items);
  if (data->sources.count > 0)
    qsort_r(data->sources.items, data->sources.count, sizeof(CoveredSource), compare_sources, vm);
}

void free_findings(Findings *findings) {
  free_data(&findings->data);
  for (size_t i = 0; i < findings->sources.count; i++)
    free(findings->sources.items[i].path);
  free(findings->sources.items);
  free(findings->all.items);
}
