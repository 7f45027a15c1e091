// Each sum gives every context its row, and then makes one pass over the contexts or the timeline.

#include "profiler/analysis/sums.h"

#include "vm/api/values.h"

Position context_line(const Profile *profile, const Context *node) {
  ProcedureKind kind = profile->procedures.items[node->procedure].kind;
  Position position = profile->locations.items[node->location].position;
  if ((kind != PROCEDURE_USER && kind != PROCEDURE_TOPLEVEL) || position_source(position) == 0)
    return NO_POSITION;
  return make_position(position_source(position), position_line(position), 0);
}

const ContextId *charged_contexts(Vm *vm, const Profile *profile) {
  size_t count = profile->contexts.nodes.count;
  ContextId *charged = SCRATCH(vm, ContextId, count);
  for (size_t i = ROOT_CONTEXT + 1; i < count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    charged[i] = context_line(profile, node) != NO_POSITION ? (ContextId)i : charged[node->parent];
  }
  return charged;
}

static int compare_lines(const void *first, const void *second) {
  const LineRow *a = first;
  const LineRow *b = second;
  int order = falling(a->self.nanoseconds, b->self.nanoseconds);
  if (order == 0)
    order = rising(a->line, b->line);
  return order != 0 ? order : rising((uintptr_t)a->procedure, (uintptr_t)b->procedure);
}

// A macro's template comes before the procedures that use it, or is in another file.
static bool is_in_template(Position line, const Procedure *owner) {
  return position_source(line) != position_source(owner->position) ||
         position_line(line) < position_line(owner->position);
}

// Makes the empty rows, and returns the index of each context's.
static uint32_t *assign_lines(Vm *vm, const Profile *profile, LineGrouping grouping,
                              LineRows *rows) {
  const Context *nodes = profile->contexts.nodes.items;
  size_t count = profile->contexts.nodes.count;
  const ContextId *charged = charged_contexts(vm, profile);
  uint32_t *indices = SCRATCH(vm, uint32_t, count);
  *rows = (LineRows){SCRATCH(vm, LineRow, count), 0};
  Map known = {0};
  for (size_t i = 0; i < count; i++) {
    Position line = context_line(profile, &nodes[charged[i]]);
    bool merged = grouping == BY_LINE && line != NO_POSITION;
    ProcedureId procedure = nodes[merged ? charged[i] : i].procedure;
    IndexKey key = {line, merged ? NO_INDEX : procedure};
    indices[i] = map_intern(&known, key, rows->count);
    rows->count += indices[i] == rows->count;
    LineRow *row = &rows->items[indices[i]];
    const Procedure *owner = &profile->procedures.items[procedure];
    bool has_several = row->is_shared || (row->procedure && row->procedure != owner);
    if (!row->procedure || owner->position < row->procedure->position)
      *row = (LineRow){line, .procedure = owner};
    row->is_shared = has_several && is_in_template(line, row->procedure);
  }
  map_free(&known);
  return indices;
}

LineRows line_rows(Vm *vm, const Profile *profile, Selection selection, LineGrouping grouping) {
  const bool *selected = selected_contexts(vm, profile, selection);
  LineRows all;
  const uint32_t *indices = assign_lines(vm, profile, grouping, &all);
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    if (selected[i])
      cost_add(&all.items[indices[i]].self, profile->contexts.nodes.items[i].self);
  for (size_t i = 0; i < profile->timeline.allocations.count; i++) {
    const Allocation *allocation = &profile->timeline.allocations.items[i];
    if (!selected[allocation->context])
      continue;
    all.items[indices[allocation->context]].bytes += allocation->bytes;
    all.items[indices[allocation->context]].objects += allocation->objects;
  }

  LineRows rows = {all.items, 0};
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].self.nanoseconds > 0 || all.items[i].bytes > 0)
      rows.items[rows.count++] = all.items[i];
  qsort(rows.items, rows.count, sizeof(LineRow), compare_lines);
  return rows;
}

LineRows timed_line_rows(Vm *vm, const Profile *profile, Selection selection) {
  LineRows rows = line_rows(vm, profile, selection, BY_LINE);
  while (rows.count > 0 && rows.items[rows.count - 1].self.nanoseconds == 0)
    rows.count--;
  return rows;
}

typedef enum Grouping {
  EACH_PROCEDURE,
  EACH_ZONE,
  EACH_THREAD,
} Grouping;

static Breakdown *break_down(Vm *vm, const Profile *profile, Selection selection, Grouping by) {
  const bool *selected = selected_contexts(vm, profile, selection);
  const Context *nodes = profile->contexts.nodes.items;
  const Timeline *timeline = &profile->timeline;
  const size_t counts[] = {profile->procedures.count, timeline->zones.count,
                           timeline->threads.count};
  Breakdown *all = SCRATCH(vm, Breakdown, counts[by]);
  for (size_t i = 0; i < timeline->samples.count; i++) {
    const Sample *sample = &timeline->samples.items[i];
    if (!selected[sample->context])
      continue;
    const uint32_t groups[] = {nodes[sample->context].procedure, sample->zone, sample->thread};
    Breakdown *sum = &all[groups[by]];
    cost_add(&sum->self, sample_cost(sample));
    sum->work[sample->work] += sample->nanoseconds;
  }
  for (size_t i = 0; i < timeline->allocations.count; i++) {
    const Allocation *allocation = &timeline->allocations.items[i];
    if (!selected[allocation->context])
      continue;
    const uint32_t groups[] = {nodes[allocation->context].procedure, allocation->zone,
                               allocation->thread};
    Breakdown *sum = &all[groups[by]];
    sum->bytes += allocation->bytes;
    sum->objects += allocation->objects;
  }
  return all;
}

Breakdown *procedure_breakdowns(Vm *vm, const Profile *profile, Selection selection) {
  return break_down(vm, profile, selection, EACH_PROCEDURE);
}

Breakdown *zone_breakdowns(Vm *vm, const Profile *profile, Selection selection) {
  return break_down(vm, profile, selection, EACH_ZONE);
}

Breakdown *thread_breakdowns(Vm *vm, const Profile *profile, Selection selection) {
  return break_down(vm, profile, selection, EACH_THREAD);
}

static int compare_times(const void *first, const void *second, void *context) {
  uint32_t a = *(const uint32_t *)first;
  uint32_t b = *(const uint32_t *)second;
  const Breakdown *all = context;
  int order = falling(all[a].self.nanoseconds, all[b].self.nanoseconds);
  return order != 0 ? order : rising(a, b);
}

static int compare_gc_times(const void *first, const void *second, void *context) {
  const Breakdown *all = context;
  int order = falling(all[*(const uint32_t *)first].self.gc_nanoseconds,
                      all[*(const uint32_t *)second].self.gc_nanoseconds);
  return order != 0 ? order : compare_times(first, second, context);
}

Ranking rank_breakdowns(Vm *vm, const Breakdown *all, size_t count, RowOrder order) {
  Ranking ranking = {SCRATCH(vm, uint32_t, count), 0};
  for (uint32_t i = 0; i < count; i++)
    if (all[i].self.nanoseconds > 0)
      ranking.items[ranking.count++] = i;
  qsort_r(ranking.items, ranking.count, sizeof *ranking.items,
          order == ORDER_GC ? compare_gc_times : compare_times, (void *)all);
  return ranking;
}
