#include "profiler/analysis/live_data.h"

#include "hooks/core/selector.h"
#include "profiler/analysis/matching.h"
#include "profiler/analysis/sums.h"
#include "vm/base/order.h"

// Terms.

static const char *file_of(const Profile *profile, Position position) {
  SourceId source = position_source(position);
  return source == 0 ? NULL : profile->listings.sources.items[source - 1].name;
}

ShownName term_label(Vm *vm, const HeapTerm *term) {
  if (term->kind == TERM_TYPE || term->kind == TERM_FIELD || term->kind == TERM_RUNTIME ||
      term->kind == TERM_GAP)
    return measured(safe_text(vm, term->name));
  const char *prefix = term->kind == TERM_FRAME    ? "frame of "
                       : term->kind == TERM_THREAD ? "thread "
                                                   : "";
  return measured(scratch_printf(vm, "%s%s", prefix, name_label(vm, term->name).text));
}

const char *term_place(Vm *vm, const Profile *profile, const HeapTerm *term) {
  if (term->position == NO_POSITION)
    return "";
  return scratch_printf(vm, "%s:%u", line_place(vm, profile, term->position),
                        position_column(term->position));
}

static bool is_designated(Vm *vm, const ProcedureTraits *term, Value designators) {
  for (; is_pair(designators); designators = cdr(designators)) {
    const Code *code = is_procedure(car(designators)) ? procedure_code(car(designators)) : NULL;
    if (code ? strcmp(label_text(code->label, code->origin), term->label) == 0
             : selector_matches(vm, selector_of(vm, car(designators)), term))
      return true;
  }
  return false;
}

const bool *selected_terms(Vm *vm, const Profile *profile, Selection selection) {
  bool *selected = SCRATCH(vm, bool, profile->heap.terms.count);
  for (size_t i = 0; i < profile->heap.terms.count; i++) {
    const HeapTerm *term = &profile->heap.terms.items[i];
    const char *file = file_of(profile, term->position);
    ProcedureTraits traits = {term->name, term->name, term->module, {file, file, term->position}};
    selected[i] = ((!is_pair(selection.only) && !is_pair(selection.within)) ||
                   is_designated(vm, &traits, selection.only) ||
                   is_designated(vm, &traits, selection.within)) &&
                  (!is_pair(selection.match) || is_designated(vm, &traits, selection.match)) &&
                  (!is_pair(selection.in) || is_designated(vm, &traits, selection.in));
  }
  return selected;
}

static FeatureList features_of_terms(Vm *vm, const Profile *profile) {
  const SourceLines *sources = split_sources(vm, profile);
  FeatureList list = {SCRATCH(vm, Features, profile->heap.terms.count), profile->heap.terms.count};
  for (size_t i = 0; i < list.count; i++) {
    const HeapTerm *term = &profile->heap.terms.items[i];
    list.items[i] =
        (Features){term->kind, term->name, file_of(profile, term->position), term->position,
                   without_indentation(source_line_at(sources, term->position))};
  }
  return list;
}

// For each of the base's terms, the profile's; or an index past those, if it has none.
static const TermId *match_terms(Vm *vm, const Profile *profile, const Profile *base) {
  FeatureList sides[] = {features_of_terms(vm, base), features_of_terms(vm, profile)};
  return match_features(vm, sides).match_of[BEFORE];
}

// Retainers.

static const Bulk *retained_sums(Vm *vm, const HeapCensus *heap) {
  Bulk *sums = SCRATCH(vm, Bulk, heap->retainers.count);
  for (size_t i = heap->retainers.count; i-- > 0;) {
    const Retainer *retainer = &heap->retainers.items[i];
    bulk_add(&sums[i], retainer->own);
    if (retainer->parent != NO_INDEX)
      bulk_add(&sums[retainer->parent], sums[i]);
  }
  return sums;
}

static IndexKey branch_key(uint32_t parent, TermId term, TermId sharer) {
  return (IndexKey){(uint64_t)parent << 32 | term, sharer};
}

// A branch names the sharer of its largest part.
static void add_present(Vm *vm, HeapBranches *branches, Map *known, const HeapCensus *heap,
                        bool joins_shared) {
  const Bulk *sums = retained_sums(vm, heap);
  uint32_t *branch_of = SCRATCH(vm, uint32_t, heap->retainers.count);
  for (size_t i = 0; i < heap->retainers.count; i++) {
    const Retainer *retainer = &heap->retainers.items[i];
    uint32_t parent = retainer->parent == NO_INDEX ? 0 : branch_of[retainer->parent];
    IndexKey key = branch_key(parent, retainer->term, joins_shared ? NO_INDEX : retainer->sharer);
    branch_of[i] = map_intern(known, key, branches->count);
    if (branch_of[i] == branches->count)
      SCRATCH_PUSH(vm, *branches, (HeapBranch){parent, retainer->term, .sharer = retainer->sharer});
    HeapBranch *branch = &branches->items[branch_of[i]];
    if (sums[i].bytes > branch->sum.now.bytes)
      branch->sharer = retainer->sharer;
    bulk_add(&branch->sum.now, sums[i]);
  }
}

static void add_past(Vm *vm, HeapBranches *branches, const Map *known, const HeapCensus *heap,
                     const TermId *terms) {
  const Bulk *sums = retained_sums(vm, heap);
  uint32_t *branch_of = SCRATCH(vm, uint32_t, heap->retainers.count);
  for (size_t i = 0; i < heap->retainers.count; i++) {
    const Retainer *retainer = &heap->retainers.items[i];
    uint32_t parent = retainer->parent == NO_INDEX ? 0 : branch_of[retainer->parent];
    branch_of[i] = NO_INDEX;
    if (map_find_index(known, branch_key(parent, terms[retainer->term], NO_INDEX), &branch_of[i]))
      bulk_add(&branches->items[branch_of[i]].sum.before, sums[i]);
  }
}

static int compare_growth(LiveSum a, LiveSum b) {
  return (growth_of(a) < growth_of(b)) - (growth_of(a) > growth_of(b));
}

static int compare_branches(const void *first, const void *second, void *branches) {
  uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
  int order =
      compare_growth(((const HeapBranch *)branches)[a].sum, ((const HeapBranch *)branches)[b].sum);
  return order ? order : rising(a, b);
}

static void link_children(Vm *vm, HeapBranches branches) {
  uint32_t *order = SCRATCH(vm, uint32_t, branches.count);
  for (uint32_t i = 1; i < branches.count; i++)
    order[i - 1] = i;
  qsort_r(order, branches.count - 1, sizeof *order, compare_branches, branches.items);
  for (size_t i = branches.count - 1; i-- > 0;) {
    HeapBranch *branch = &branches.items[order[i]];
    branch->next_sibling = branches.items[branch->parent].first_child;
    branches.items[branch->parent].first_child = order[i];
  }
}

HeapBranches retainer_branches(Vm *vm, const Profile *profile, const Profile *base) {
  HeapBranches branches = {0};
  LiveSum all = {profile->heap.live, base ? base->heap.live : (Bulk){0}};
  SCRATCH_PUSH(vm, branches, (HeapBranch){0, NO_INDEX, NO_INDEX, .sum = all});
  Map known = scratch_map(vm);
  add_present(vm, &branches, &known, &profile->heap, base != NULL);
  if (base)
    add_past(vm, &branches, &known, &base->heap, match_terms(vm, profile, base));
  link_children(vm, branches);
  return branches;
}

// Types and sites.

static int compare_rows(const void *first, const void *second) {
  const LiveRow *a = first, *b = second;
  int order = compare_growth(a->sum, b->sum);
  order = order ? order : strcmp(a->name.text, b->name.text);
  return order ? order : strcmp(a->place, b->place);
}

static LiveRows sorted(LiveRows rows) {
  if (rows.count > 0)
    qsort(rows.items, rows.count, sizeof(LiveRow), compare_rows);
  return rows;
}

LiveRows type_rows(Vm *vm, const Profile *profile, const Profile *base, Selection selection) {
  size_t count = profile->heap.terms.count;
  Bulk *before = SCRATCH(vm, Bulk, count);
  const TermId *matches = base ? match_terms(vm, profile, base) : NULL;
  for (size_t i = 0; base && i < base->heap.terms.count; i++)
    if (matches[i] < count)
      before[matches[i]] = base->heap.terms.items[i].live;
  const bool *selected = selected_terms(vm, profile, selection);
  LiveRows rows = {0};
  for (TermId i = 0; i < count; i++) {
    const HeapTerm *term = &profile->heap.terms.items[i];
    if (term->live.objects == 0 || !selected[i])
      continue;
    ShownName name = term_label(vm, term);
    if (term->kind == TERM_CLOSURE)
      name = measured(scratch_printf(vm, "closure of %s", name.text));
    SCRATCH_PUSH(vm, rows,
                 (LiveRow){i, name, term_place(vm, profile, term), {term->live, before[i]}});
  }
  return sorted(rows);
}

static FeatureList features_of_lines(Vm *vm, const Profile *profile, LineRows lines) {
  const SourceLines *sources = split_sources(vm, profile);
  FeatureList list = {SCRATCH(vm, Features, lines.count), lines.count};
  for (size_t i = 0; i < lines.count; i++)
    list.items[i] =
        procedure_features(profile, sources, lines.items[i].procedure, lines.items[i].line);
  return list;
}

LiveRows site_rows(Vm *vm, const Profile *profile, const Profile *base, Selection selection) {
  LineRows lines = line_rows(vm, profile, selection, BY_PROCEDURE_AND_LINE);
  LiveRows rows = {0};
  for (const LineRow *line = lines.items; rows.count < lines.count; line++)
    SCRATCH_PUSH(vm, rows,
                 (LiveRow){NO_INDEX, procedure_label(vm, line->procedure),
                           line->line == NO_POSITION ? "" : line_place(vm, profile, line->line),
                           .sum.now = {line->bytes, line->objects}});
  if (!base)
    return sorted(rows);
  LineRows earlier = line_rows(vm, base, selection, BY_PROCEDURE_AND_LINE);
  FeatureList sides[] = {features_of_lines(vm, base, earlier),
                         features_of_lines(vm, profile, lines)};
  const uint32_t *matches = match_features(vm, sides).match_of[BEFORE];
  for (size_t i = 0; i < earlier.count; i++)
    if (matches[i] < rows.count)
      rows.items[matches[i]].sum.before = (Bulk){earlier.items[i].bytes, earlier.items[i].objects};
  return sorted(rows);
}
