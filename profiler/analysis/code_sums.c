// Each sum is one pass over the contexts or the samples, with a search for each.

#include "profiler/analysis/code_sums.h"

#include "vm/api/values.h"

// The last item of a rising array whose `field` is at most `wanted`; or the first.
#define LAST_AT_OR_BEFORE(array, field, wanted)          \
  ({                                                     \
    size_t low = 0;                                      \
    for (size_t high = (array).count; high - low > 1;) { \
      size_t middle = (low + high) / 2;                  \
      if ((array).items[middle].field <= (wanted))       \
        low = middle;                                    \
      else                                               \
        high = middle;                                   \
    }                                                    \
    (uint32_t) low;                                      \
  })

// Bytecode.

const BytecodePlace *bytecode_places(Vm *vm, const Profile *profile) {
  size_t count = profile->contexts.nodes.count;
  BytecodePlace *places = SCRATCH(vm, BytecodePlace, count);
  places[ROOT_CONTEXT].clause = NO_INDEX;
  for (ContextId i = ROOT_CONTEXT + 1; i < count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    const Location *location = &profile->locations.items[node->location];
    const Clause *clause =
        location->clause == NO_INDEX ? NULL : &profile->listings.clauses.items[location->clause];
    if (clause && clause->lines.count > 0)
      places[i] =
          (BytecodePlace){location->clause, LAST_AT_OR_BEFORE(clause->lines, pc, location->pc), i};
    else
      places[i] = places[location->tier == TIER_BUILTIN ? node->parent : ROOT_CONTEXT];
  }
  return places;
}

Cost *const *bytecode_costs(Vm *vm, const Profile *profile, const bool *selected) {
  const BytecodePlace *places = bytecode_places(vm, profile);
  Cost **costs = SCRATCH(vm, Cost *, profile->listings.clauses.count);
  for (size_t i = 0; i < profile->listings.clauses.count; i++)
    costs[i] = SCRATCH(vm, Cost, profile->listings.clauses.items[i].lines.count);
  for (size_t i = 0; i < profile->contexts.nodes.count; i++) {
    if (selected[i] && places[i].clause != NO_INDEX)
      cost_add(&costs[places[i].clause][places[i].line], profile->contexts.nodes.items[i].self);
  }
  return costs;
}

// Units.

typedef struct RowFinder {
  Vm *vm;
  UnitRows *rows; // For each zone; or one list, for zone 0.
  Map known;      // By number and zone.
} RowFinder;

static void free_finder(UNUSED Vm *vm, void *finder) {
  map_free(&((RowFinder *)finder)->known);
}

// The one finder, emptied. It belongs to the VM, so that its table outlives no error.
static RowFinder *start_finding(Vm *vm, UnitRows *rows) {
  static const ExtensionClass class = {sizeof(RowFinder), free_finder};
  RowFinder *finder = vm_extension(vm, &class);
  free_finder(vm, finder);
  *finder = (RowFinder){vm, rows, {0}};
  return finder;
}

static UnitRow *row_for(RowFinder *finder, uint32_t number, ZoneId zone) {
  UnitRows *rows = &finder->rows[zone];
  uint32_t index = map_intern(&finder->known, (IndexKey){number, zone}, rows->count);
  if (index == rows->count)
    SCRATCH_PUSH(finder->vm, *rows, (UnitRow){number, .procedure = NO_INDEX});
  return &rows->items[index];
}

static int compare_units(const void *first, const void *second) {
  const UnitRow *a = first;
  const UnitRow *b = second;
  int order = falling(a->sum.cost.nanoseconds, b->sum.cost.nanoseconds);
  return order != 0 ? order : rising(a->number, b->number);
}

static void sort_units(UnitRows rows) {
  if (rows.count > 1)
    qsort(rows.items, rows.count, sizeof(UnitRow), compare_units);
}

static void add_listings(RowFinder *finder, const Listings *listings) {
  for (size_t i = 0; i < listings->units.count; i++) {
    const UnitListing *listing = &listings->units.items[i];
    UnitRow *row = row_for(finder, listing->number, 0);
    row->listing = listing;
    row->procedure = listing->procedure;
    row->lines = SCRATCH(finder->vm, Cost, listing->machine_code.count);
  }
}

// An event from before the run may name a unit that had no part in it.
static void add_log(RowFinder *finder, const Listings *listings) {
  for (size_t i = 0; i < listings->log.count; i++) {
    const JitEvent *event = &listings->log.items[i];
    uint32_t index;
    if (event->unit == 0 ||
        (event->time == 0 && !map_find_index(&finder->known, (IndexKey){event->unit, 0}, &index)))
      continue;
    UnitRow *row = row_for(finder, event->unit, 0);
    row->procedure = event->procedure;
    row->retired |= event->kind == JIT_RETIRED;
    if (event->kind == JIT_DEOPTIMIZED && event->time > 0)
      row->exits_taken += event->count;
  }
}

static void add_sample(UnitRow *row, const Sample *sample) {
  work_sum_add(&row->sum, sample);
  if (row->listing && row->listing->machine_code.count > 0)
    cost_add(&row->lines[LAST_AT_OR_BEFORE(row->listing->machine_code, offset, sample->offset)],
             sample_cost(sample));
}

UnitRows unit_rows(Vm *vm, const Profile *profile, const bool *selected) {
  UnitRows rows = {0};
  RowFinder *finder = start_finding(vm, &rows);
  add_listings(finder, &profile->listings);
  for (size_t i = 0; i < profile->timeline.samples.count; i++) {
    const Sample *sample = &profile->timeline.samples.items[i];
    if (selected[sample->context])
      add_sample(row_for(finder, sample->unit, 0), sample);
  }
  add_log(finder, &profile->listings);
  sort_units(rows);
  return rows;
}

UnitRows *unit_rows_by_zone(Vm *vm, const Profile *profile, UnitRows all) {
  const ZoneId whole = (ZoneId)profile->timeline.zones.count;
  UnitRows *zones = SCRATCH(vm, UnitRows, whole + 1);
  RowFinder *finder = start_finding(vm, zones);
  for (size_t i = 0; i < all.count; i++)
    *row_for(finder, all.items[i].number, whole) = all.items[i];
  for (size_t i = 0; i < profile->timeline.samples.count; i++) {
    const Sample *sample = &profile->timeline.samples.items[i];
    work_sum_add(&row_for(finder, sample->unit, sample->zone)->sum, sample);
  }
  for (ZoneId zone = 0; zone < whole; zone++) {
    for (size_t i = 0; i < zones[zone].count; i++) {
      UnitRow *row = &zones[zone].items[i];
      WorkSum sum = row->sum;
      *row = *row_for(finder, row->number, whole);
      row->sum = sum;
      row->lines = NULL;
    }
    sort_units(zones[zone]);
  }
  return zones;
}
