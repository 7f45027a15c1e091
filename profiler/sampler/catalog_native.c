// The JIT's log and its units, copied into a profile's listings.
//
// A unit is noted, if there is room, when a sample, a location or an event of the run names it. Its
// clauses are listed at once, because their constants cannot be read in the collection that may
// come to free it. The unit itself waits until the run can afford it, the hottest first.
#include "profiler/sampler/catalog_native.h"

#include "profiler/sampler/naming.h"
#include "vm/api/values.h"
#include "vm/base/order.h"

#include <sys/param.h>

enum {
  MAX_EVENTS = 100000,
  BYTES_FOR_A_LINE = 3, // Of machine code, for each line of a unit's listing; roughly.
  LINES_FOR_CATCHING_UP = 2000,

  // A line takes about a microsecond to list and to write. Listings get the lines that 20 ms and 1%
  // of the run pay for, so that a large program is not much dearer to profile than a small one.
  LINES_AT_FIRST = 20000,
  NANOSECONDS_FOR_A_LINE = 100000,
  MAX_UNSAMPLED_LINES = 200000,
  HOT_UNIT_PERCENT = 1, // A unit with this share of the time is listed, whatever it costs.
};

typedef struct NotedUnit {
  uint32_t number;
  uint32_t lines;       // Roughly; 0 once it no longer waits.
  uint64_t nanoseconds; // Of its samples.
} NotedUnit;

// Listing a unit.

static void copy_contour(Catalog *catalog, const UnitOutline *outline, UnitListing *listing) {
  for (size_t i = 0; i < outline->contour_count; i++) {
    const InlinedCall *call = &outline->contour[i];
    ARRAY_PUSH(listing->contour,
               (ContourLine){call->depth, catalog_procedure(catalog, call->clause),
                             catalog_clause(catalog, call->clause),
                             catalog_position(catalog, call->position)});
  }
}

static void copy_exits(Catalog *catalog, const UnitDescription *description, UnitListing *listing) {
  for (size_t i = 0; i < description->exits.count; i++) {
    const SideExit *exit = &description->exits.items[i];
    ARRAY_PUSH(listing->exits, (ExitLine){exit->offset, catalog_position(catalog, exit->position),
                                          must_copy_text(exit->condition)});
  }
}

static void copy_ir(Catalog *catalog, const UnitDescription *description, UnitListing *listing) {
  for (size_t i = 0; i < description->ir.count; i++) {
    const IrOperation *operation = &description->ir.items[i];
    ARRAY_PUSH(listing->ir,
               (IrLine){catalog_position(catalog, operation->position),
                        must_printf("%s%s", operation->is_label ? "" : "  ", operation->text)});
  }
}

static void copy_machine_code(Catalog *catalog, const UnitDescription *description,
                              UnitListing *listing) {
  _Static_assert(NO_TARGET == NO_INDEX, "targets are copied as they are");
  MachineLine line = {0};
  for (size_t i = 0; i < description->machine_code.count; i++) {
    const MachineInstruction *instruction = &description->machine_code.items[i];
    if (i == 0 || instruction->origin != instruction[-1].origin) {
      const Origin *origin = shown_origin(catalog->vm, instruction->origin);
      line.procedure = catalog_procedure(catalog, origin->clause);
      line.position = catalog_position(catalog, origin_position(origin));
    }
    line.offset = instruction->offset;
    line.target = instruction->target;
    line.text = must_copy_text(instruction->text);
    ARRAY_PUSH(listing->machine_code, line);
  }
}

typedef struct UnitJob {
  Catalog *catalog;
  const struct Unit *unit;
  uint32_t exit;
  char *condition; // The result of copy_condition().
} UnitJob;

// Only the description takes scratch memory, so a job that is abandoned has changed nothing.
static void copy_unit(void *context) {
  const UnitJob *job = context;
  Catalog *catalog = job->catalog;
  UnitDescription description = unit_describe(catalog->vm, job->unit);
  const UnitOutline *outline = &description.outline;
  UnitListing listing = {.number = outline->number,
                         .procedure = catalog_procedure(catalog, outline->clause),
                         .clause = catalog_clause(catalog, outline->clause),
                         .loop = catalog_position(catalog, outline->loop),
                         .bytes = (uint32_t)outline->bytes};
  copy_contour(catalog, outline, &listing);
  copy_exits(catalog, &description, &listing);
  copy_ir(catalog, &description, &listing);
  copy_machine_code(catalog, &description, &listing);
  ARRAY_PUSH(catalog->profile->listings.units, listing);
}

static void stop_waiting(Catalog *catalog, NotedUnit *noted) {
  catalog->waiting_lines -= noted->lines;
  noted->lines = 0;
}

static void list_unit(Catalog *catalog, NotedUnit *noted) {
  stop_waiting(catalog, noted);
  UnitJob job = {catalog, .unit = jit_find_unit(catalog->vm, noted->number)};
  heap_with_scratch(catalog->vm, copy_unit, &job);
}

// Choosing units.

static uint64_t earned_lines(const Catalog *catalog) {
  const Profile *profile = catalog->profile;
  uint64_t run = profile->mode == MODE_TRACE ? profile_now(profile) : profile->total.nanoseconds;
  return LINES_AT_FIRST + run / NANOSECONDS_FOR_A_LINE;
}

static size_t listed_lines(const Catalog *catalog) {
  return catalog->line_count - catalog->waiting_lines;
}

// For a unit that can wait no longer.
static bool deserves_listing(const Catalog *catalog, const NotedUnit *noted) {
  uint64_t hot = catalog->profile->total.nanoseconds * HOT_UNIT_PERCENT / 100;
  return catalog->all_code || noted->nanoseconds > hot ||
         listed_lines(catalog) < earned_lines(catalog);
}

// The oldest of equals; null if none waits.
static NotedUnit *hottest_waiting(Catalog *catalog) {
  NotedUnit *hottest = NULL;
  for (size_t i = 0; catalog->waiting_lines > 0 && i < catalog->units.count; i++) {
    NotedUnit *noted = &catalog->units.items[i];
    if (noted->lines > 0 && (!hottest || noted->nanoseconds > hottest->nanoseconds))
      hottest = noted;
  }
  return hottest;
}

// It leaves half of the first lines for the end, when the hot units are known.
static void list_some_units(Catalog *catalog) {
  size_t most = listed_lines(catalog) + LINES_FOR_CATCHING_UP;
  if (!catalog->all_code)
    most = MIN(most, earned_lines(catalog) - LINES_AT_FIRST / 2);
  for (NotedUnit *noted; listed_lines(catalog) < most && (noted = hottest_waiting(catalog));)
    list_unit(catalog, noted);
}

static int compare_heat(const void *first, const void *second) {
  const NotedUnit *a = first;
  const NotedUnit *b = second;
  int order = falling(a->nanoseconds, b->nanoseconds);
  return order != 0 ? order : rising(a->number, b->number);
}

// It leaves `unit_indices` out of date.
static void list_last_units(Catalog *catalog) {
  NotedUnit *units = catalog->units.items;
  if (catalog->units.count > 1)
    qsort(units, catalog->units.count, sizeof *units, compare_heat);
  for (size_t i = 0; i < catalog->units.count; i++)
    if (units[i].lines > 0 && deserves_listing(catalog, &units[i]))
      list_unit(catalog, &units[i]);
}

// Noting units.

static bool has_room(const Catalog *catalog, bool sampled) {
  if (sampled || catalog->all_code)
    return catalog->line_count < MAX_LISTED_LINES;
  return catalog->line_count < MIN(MAX_UNSAMPLED_LINES, earned_lines(catalog));
}

void catalog_note_unit(Catalog *catalog, uint32_t number, uint64_t nanoseconds) {
  uint32_t index = (uint32_t)catalog->units.count;
  if (map_find_index(&catalog->unit_indices, (IndexKey){number, 0}, &index)) {
    catalog->units.items[index].nanoseconds += nanoseconds;
    return;
  }
  const struct Unit *unit = jit_find_unit(catalog->vm, number);
  if (!unit || !has_room(catalog, nanoseconds > 0))
    return;
  UnitOutline outline = unit_outline(unit);
  NotedUnit noted = {number, (uint32_t)(1 + outline.bytes / BYTES_FOR_A_LINE), nanoseconds};
  map_intern(&catalog->unit_indices, (IndexKey){number, 0}, index);
  ARRAY_PUSH(catalog->units, noted);
  catalog->line_count += noted.lines;
  catalog->waiting_lines += noted.lines;
  catalog_clause(catalog, outline.clause);
  for (size_t i = 0; i < outline.contour_count; i++)
    catalog_clause(catalog, outline.contour[i].clause);
}

static void unit_freed(UNUSED Vm *vm, JitListener *listener, const struct Unit *unit) {
  Catalog *catalog = (Catalog *)listener;
  uint32_t index;
  if (!map_find_index(&catalog->unit_indices, (IndexKey){unit_outline(unit).number, 0}, &index))
    return;
  NotedUnit *noted = &catalog->units.items[index];
  if (noted->lines > 0 && deserves_listing(catalog, noted))
    list_unit(catalog, noted);
  catalog->line_count -= noted->lines;
  stop_waiting(catalog, noted);
}

// The log.

static bool log_is_full(const Catalog *catalog) {
  return catalog->profile->listings.log.count >= MAX_EVENTS;
}

static void add_event(Catalog *catalog, const LogEntry *entry, Code *clause, uint64_t time) {
  if (log_is_full(catalog))
    return;
  JitEvent event = {.time = time,
                    .kind = entry->kind,
                    .procedure = catalog_procedure(catalog, clause),
                    .unit = entry->unit,
                    .exit = entry->exit,
                    .count = entry->kind == JIT_DEOPTIMIZED,
                    .reason = must_copy_text(entry->reason)};
  ARRAY_PUSH(catalog->profile->listings.log, event);
}

void catalog_copy_history(Catalog *catalog, Code *clause) {
  IndexKey key = {code_owner(clause)->serial, 0};
  uint64_t first = jit_log_extent(catalog->vm).first;
  uint32_t unused;
  if (first >= catalog->first_event || map_find_index(&catalog->histories, key, &unused))
    return;
  map_intern(&catalog->histories, key, 0);
  for (uint64_t number = first; number < catalog->first_event; number++) {
    const LogEntry *entry = jit_log_entry(catalog->vm, number);
    if (entry->serial == key.first)
      add_event(catalog, entry, clause, 0);
  }
}

static void event_logged(UNUSED Vm *vm, JitListener *listener, const LogEntry *entry,
                         Code *clause) {
  Catalog *catalog = (Catalog *)listener;
  catalog_copy_history(catalog, clause);
  add_event(catalog, entry, clause, profile_now(catalog->profile));
  catalog_note_unit(catalog, entry->unit, 0);
}

// An exit may be taken millions of times, so those after the first are counted in `repeats`.

static void copy_condition(void *context) {
  UnitJob *job = context;
  job->condition = must_copy_text(unit_exit_condition(job->catalog->vm, job->unit, job->exit));
}

static void exited_again(Vm *vm, JitListener *listener, const struct Unit *unit, uint32_t exit) {
  Catalog *catalog = (Catalog *)listener;
  UnitOutline outline = unit_outline(unit);
  IndexKey key = {outline.number, exit};
  uint32_t index = (uint32_t)catalog->repeats.count;
  if (map_find_index(&catalog->repeat_indices, key, &index)) {
    catalog->repeats.items[index].count++;
    return;
  }
  UnitJob job = {catalog, unit, exit, NULL};
  if (log_is_full(catalog) || !heap_with_scratch(vm, copy_condition, &job))
    return;
  catalog_note_unit(catalog, outline.number, 0);
  map_intern(&catalog->repeat_indices, key, index);
  ARRAY_PUSH(catalog->repeats,
             (JitEvent){0, JIT_DEOPTIMIZED, catalog_procedure(catalog, outline.clause),
                        outline.number, exit, 1, job.condition});
}

static void log_repeats(Catalog *catalog) {
  for (size_t i = 0; i < catalog->repeats.count; i++) {
    catalog->repeats.items[i].time = profile_now(catalog->profile);
    ARRAY_PUSH(catalog->profile->listings.log, catalog->repeats.items[i]);
  }
  catalog->repeats.count = 0;
  map_free(&catalog->repeat_indices);
}

// Beginning and end.

void catalog_follow_jit(Catalog *catalog) {
  catalog->first_event = jit_log_extent(catalog->vm).end;
  catalog->listener =
      (JitListener){.logged = event_logged, .exited_again = exited_again, .freed = unit_freed};
  jit_add_listener(catalog->vm, &catalog->listener);
}

void catalog_catch_up(Catalog *catalog) {
  log_repeats(catalog);
  list_some_units(catalog);
}

void catalog_leave_jit(Catalog *catalog) {
  jit_remove_listener(catalog->vm, &catalog->listener);
  log_repeats(catalog);
  list_last_units(catalog);
  map_free(&catalog->histories);
  map_free(&catalog->unit_indices);
  free(catalog->units.items);
  free(catalog->repeats.items);
}
