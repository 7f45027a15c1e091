// Each table of a run is added to the sum's in turn, which gives its entries' new indices. A table
// comes after those that it refers to.

#include "profiler/model/merger.h"

#include "vm/base/assert.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <string.h>

// The limits of a recording, less room for what is rounded up.
#define MAX_SUM (UINT64_C(1) << 59)
#define MAX_SOURCES ((1U << POSITION_SOURCE_BITS) - 1)

// One run on its way into the sum. Each array has the sum's index for each of the run's.
typedef struct Addition {
  Merger *merger;
  Profile *sum;
  const Profile *run;
  uint64_t start; // Of the run, on the sum's timeline.
  uint32_t *sources;
  ProcedureId *procedures;
  uint32_t *clauses;
  uint32_t *locations;
  ContextId *contexts;
  ZoneId *zones;
  ThreadIndex *threads;
  Map units;
} Addition;

// Entries that runs share.

typedef struct Known {
  char *description;
  uint32_t index;
} Known;

static int compare_known(const void *first, const void *second) {
  return strcmp(((const Known *)first)->description, ((const Known *)second)->description);
}

static void free_known(void *known) {
  free(((Known *)known)->description);
  free(known);
}

// The index of the entry with this description, which it takes over. If none has it, the entry is
// noted at `fresh`. A description starts with the name of its table.
static uint32_t index_of(Merger *merger, char *description, size_t fresh) {
  Known *known = must_copy(&(Known){description, (uint32_t)fresh}, sizeof *known);
  Known **found = tsearch(known, &merger->known, compare_known);
  if (!found)
    fatal("out of memory");
  if (*found != known)
    free_known(known);
  return (*found)->index;
}

static uint32_t *new_indices(size_t count) {
  return must_allocate((count + 1) * sizeof(uint32_t));
}

static char *copy_or_null(const char *text) {
  return text ? must_copy_text(text) : NULL;
}

static Position moved_position(const Addition *addition, Position position) {
  SourceId source = position_source(position);
  return source == 0 ? position
                     : make_position(addition->sources[source - 1] + 1, position_line(position),
                                     position_column(position));
}

static uint32_t moved_clause(const Addition *addition, uint32_t clause) {
  return clause == NO_INDEX ? NO_INDEX : addition->clauses[clause];
}

static uint32_t moved_unit(Addition *addition, uint32_t number) {
  if (number == 0)
    return 0;
  uint32_t *count = &addition->merger->unit_count;
  uint32_t moved = map_intern(&addition->units, (IndexKey){number, 0}, *count + 1);
  *count += moved > *count;
  return moved;
}

// The code.

static void add_sources(Addition *addition) {
  const Listings *from = &addition->run->listings;
  Listings *to = &addition->sum->listings;
  addition->sources = new_indices(from->sources.count);
  for (size_t i = 0; i < from->sources.count; i++) {
    SourceText source = from->sources.items[i];
    const char *text = source.text ? source.text : "";
    addition->sources[i] =
        index_of(addition->merger, must_printf("source %s/%s", basename(source.name), text),
                 to->sources.count);
    if (addition->sources[i] == to->sources.count)
      ARRAY_PUSH(to->sources, (SourceText){must_copy_text(source.name), must_copy_text(text)});
  }
}

static ProcedureId find_procedure(Addition *addition, const Procedure *procedure) {
  Profile *sum = addition->sum;
  Position position = moved_position(addition, procedure->position);
  SourceId source = position_source(position);
  ProcedureId id = index_of(
      addition->merger,
      must_printf("procedure %d %" PRIu64 " %s", procedure->kind, position, procedure->path),
      sum->procedures.count);
  if (id == sum->procedures.count)
    ARRAY_PUSH(
        sum->procedures,
        (Procedure){.kind = procedure->kind,
                    .name = must_copy_text(procedure->name),
                    .path = must_copy_text(procedure->path),
                    .file = copy_or_null(source ? sum->listings.sources.items[source - 1].name
                                                : procedure->file),
                    .position = position,
                    .module = copy_or_null(procedure->module)});
  return id;
}

static void add_procedures(Addition *addition) {
  const Profile *run = addition->run;
  addition->procedures = new_indices(run->procedures.count);
  for (ProcedureId i = 0; i < run->procedures.count; i++) {
    const Procedure *procedure = &run->procedures.items[i];
    addition->procedures[i] = i < RUNTIME_ROW_COUNT ? i : find_procedure(addition, procedure);
    Procedure *added = &addition->sum->procedures.items[addition->procedures[i]];
    added->calls += procedure->calls;
    added->iterations += procedure->iterations;
  }
}

static char *describe_clause(const Addition *addition, const Clause *clause) {
  Sink text = {0};
  sink_printf(&text, "clause %" PRIu32, addition->procedures[clause->procedure]);
  for (size_t i = 0; i < clause->lines.count; i++) {
    BytecodeLine line = clause->lines.items[i];
    sink_printf(&text, "\n%" PRIu32 " %" PRIu64 " %s %s", line.pc,
                moved_position(addition, line.position), line.opcode, line.text);
  }
  return (char *)sink_text(&text);
}

static void add_clauses(Addition *addition) {
  const Listings *from = &addition->run->listings;
  Listings *to = &addition->sum->listings;
  addition->clauses = new_indices(from->clauses.count);
  for (size_t i = 0; i < from->clauses.count; i++) {
    const Clause *clause = &from->clauses.items[i];
    addition->clauses[i] =
        index_of(addition->merger, describe_clause(addition, clause), to->clauses.count);
    if (addition->clauses[i] < to->clauses.count)
      continue;
    Clause copy = {.procedure = addition->procedures[clause->procedure]};
    for (size_t j = 0; j < clause->lines.count; j++) {
      BytecodeLine line = clause->lines.items[j];
      ARRAY_PUSH(copy.lines,
                 (BytecodeLine){line.pc, moved_position(addition, line.position),
                                must_copy_text(line.opcode), must_copy_text(line.text)});
    }
    ARRAY_PUSH(to->clauses, copy);
  }
}

static void add_unit(Addition *addition, const UnitListing *unit) {
  UnitListing copy = {.number = moved_unit(addition, unit->number),
                      .procedure = addition->procedures[unit->procedure],
                      .clause = moved_clause(addition, unit->clause),
                      .loop = moved_position(addition, unit->loop),
                      .bytes = unit->bytes};
  for (size_t i = 0; i < unit->contour.count; i++) {
    ContourLine line = unit->contour.items[i];
    ARRAY_PUSH(copy.contour, (ContourLine){line.depth, addition->procedures[line.procedure],
                                           moved_clause(addition, line.clause),
                                           moved_position(addition, line.position)});
  }
  for (size_t i = 0; i < unit->exits.count; i++) {
    ExitLine line = unit->exits.items[i];
    ARRAY_PUSH(copy.exits, (ExitLine){line.offset, moved_position(addition, line.position),
                                      must_copy_text(line.condition)});
  }
  for (size_t i = 0; i < unit->ir.count; i++) {
    IrLine line = unit->ir.items[i];
    ARRAY_PUSH(copy.ir,
               (IrLine){moved_position(addition, line.position), must_copy_text(line.text)});
  }
  for (size_t i = 0; i < unit->machine_code.count; i++) {
    MachineLine line = unit->machine_code.items[i];
    ARRAY_PUSH(copy.machine_code,
               (MachineLine){line.offset, line.target, addition->procedures[line.procedure],
                             moved_position(addition, line.position), must_copy_text(line.text)});
  }
  ARRAY_PUSH(addition->sum->listings.units, copy);
}

// The log goes first, so that units are numbered in the order in which they were made.
static void add_native_code(Addition *addition) {
  const Listings *from = &addition->run->listings;
  for (size_t i = 0; i < from->log.count; i++) {
    JitEvent event = from->log.items[i];
    event.time += addition->start;
    event.procedure = addition->procedures[event.procedure];
    event.unit = moved_unit(addition, event.unit);
    event.reason = copy_or_null(event.reason);
    ARRAY_PUSH(addition->sum->listings.log, event);
  }
  for (size_t i = 0; i < from->units.count; i++)
    add_unit(addition, &from->units.items[i]);
}

// Stacks.

static uint32_t find_location(Addition *addition, Location at) {
  Profile *sum = addition->sum;
  at.procedure = addition->procedures[at.procedure];
  at.clause = moved_clause(addition, at.clause);
  at.unit = moved_unit(addition, at.unit);
  at.position = moved_position(addition, at.position);
  uint32_t index = index_of(addition->merger,
                            must_printf("location %" PRIu32 " %" PRIu32 " %" PRIu32 " %d %" PRIu32
                                        " %d %d %" PRIu64,
                                        at.procedure, at.clause, at.pc, at.tier, at.unit,
                                        at.inlined, at.made_tail_call, at.position),
                            sum->locations.count);
  if (index == sum->locations.count)
    ARRAY_PUSH(sum->locations, at);
  return index;
}

static void add_stacks(Addition *addition) {
  const Profile *run = addition->run;
  Profile *sum = addition->sum;
  addition->locations = new_indices(run->locations.count);
  for (uint32_t i = 0; i < run->locations.count; i++)
    addition->locations[i] =
        i < RUNTIME_ROW_COUNT ? i : find_location(addition, run->locations.items[i]);

  addition->contexts = new_indices(run->contexts.nodes.count);
  for (size_t i = ROOT_CONTEXT + 1; i < run->contexts.nodes.count; i++) {
    const Context *node = &run->contexts.nodes.items[i];
    addition->contexts[i] =
        contexts_extend(&sum->contexts, addition->contexts[node->parent],
                        profile_frame_at(sum, addition->locations[node->location]));
  }
}

// What happened.

static void add_zones(Addition *addition) {
  const Timeline *from = &addition->run->timeline;
  Timeline *to = &addition->sum->timeline;
  addition->zones = new_indices(from->zones.count);
  for (size_t i = NO_ZONE + 1; i < from->zones.count; i++) {
    addition->zones[i] =
        index_of(addition->merger, must_printf("zone %s", from->zones.items[i]), to->zones.count);
    if (addition->zones[i] == to->zones.count)
      ARRAY_PUSH(to->zones, must_copy_text(from->zones.items[i]));
  }
}

static void add_threads(Addition *addition) {
  const Timeline *from = &addition->run->timeline;
  Timeline *to = &addition->sum->timeline;
  addition->threads = new_indices(from->threads.count);
  for (size_t i = FIRST_THREAD + 1; i < from->threads.count; i++) {
    const ProfiledThread *thread = &from->threads.items[i];
    addition->threads[i] =
        index_of(addition->merger, must_printf("thread %u %s", thread->number, thread->name),
                 to->threads.count);
    if (addition->threads[i] == to->threads.count)
      ARRAY_PUSH(to->threads, (ProfiledThread){thread->number, must_copy_text(thread->name)});
  }
}

static uint64_t in_whole_microseconds(uint64_t nanoseconds) {
  return (nanoseconds + NANOSECONDS_PER_MICROSECOND - 1) / NANOSECONDS_PER_MICROSECOND *
         NANOSECONDS_PER_MICROSECOND;
}

static void add_samples(Addition *addition) {
  const Profile *run = addition->run;
  Profile *sum = addition->sum;
  for (size_t i = 0; i < run->timeline.samples.count; i++) {
    Sample sample = run->timeline.samples.items[i];
    sample.time += addition->start;
    sample.context = addition->contexts[sample.context];
    sample.zone = addition->zones[sample.zone];
    sample.thread = addition->threads[sample.thread];
    sample.unit = moved_unit(addition, sample.unit);
    profile_add_sample(sum, sample);
  }
  if (run->timeline.samples.count > 0 || run->total.nanoseconds == 0)
    return;
  // The run ended before its first tick, so its time is in no context yet.
  ContextId runtime =
      contexts_extend(&sum->contexts, ROOT_CONTEXT, profile_frame_at(sum, ROW_RUNTIME));
  profile_add_sample(sum, (Sample){addition->start + run->elapsed,
                                   in_whole_microseconds(run->total.nanoseconds),
                                   .context = runtime, .work = WORK_BUILTIN});
}

static void add_memory_events(Addition *addition) {
  const Timeline *from = &addition->run->timeline;
  Profile *sum = addition->sum;
  for (size_t i = 0; i < from->allocations.count; i++) {
    Allocation allocation = from->allocations.items[i];
    allocation.time += addition->start;
    allocation.context = addition->contexts[allocation.context];
    allocation.zone = addition->zones[allocation.zone];
    allocation.thread = addition->threads[allocation.thread];
    sum->contexts.nodes.items[allocation.context].bytes += allocation.bytes;
    ARRAY_PUSH(sum->timeline.allocations, allocation);
  }
  for (size_t i = 0; i < from->collections.count; i++) {
    GcEvent event = from->collections.items[i];
    event.time += addition->start;
    ARRAY_PUSH(sum->timeline.collections, event);
  }
}

// The run as a whole.

static void begin_like(Profile *sum, const Profile *run) {
  sum->title = copy_or_null(run->title);
  sum->started_at = run->started_at;
  sum->mode = run->mode;
  sum->hz = run->hz;
  sum->clock = run->clock;
  sum->counted = sum->counted_loops = true;
}

// A count that only some of the runs made would pass for that of all.
static void drop_partial_counts(Profile *sum, const Profile *run) {
  sum->counted &= run->counted;
  sum->counted_loops &= run->counted_loops;
  for (size_t i = 0; i < sum->procedures.count; i++) {
    Procedure *procedure = &sum->procedures.items[i];
    procedure->calls = sum->counted ? procedure->calls : 0;
    procedure->iterations = sum->counted_loops ? procedure->iterations : 0;
  }
}

static void add_totals(Merger *merger, const Profile *run) {
  Profile *sum = merger->sum;
  if (sum->title && !(run->title && strcmp(run->title, sum->title) == 0)) {
    free(sum->title);
    sum->title = must_copy_text("several programs");
  }
  sum->started_at = run->started_at < sum->started_at ? run->started_at : sum->started_at;
  sum->elapsed += in_whole_microseconds(run->elapsed);
  sum->system_nanoseconds += run->system_nanoseconds;
  sum->lost_samples += run->lost_samples;
  sum->truncated |= run->truncated;
  if (run->mode != sum->mode)
    sum->mode = MODE_CPU;
  if (run->clock == CPU_TIMER) {
    sum->clock = CPU_TIMER;
    sum->clock_refusal = run->clock_refusal;
  }
  merger->asked_ticks += run->hz * to_seconds(run->total.nanoseconds);
  if (merger->asked_ticks > 0 && sum->total.nanoseconds > 0)
    sum->hz = (unsigned)fmax(1, round(merger->asked_ticks / to_seconds(sum->total.nanoseconds)));
}

static const char *why_refused(const Merger *merger, const Profile *run) {
  const Profile *sum = merger->sum;
  if (run->mode == MODE_TRACE)
    return "it is a call trace, which has no samples to add up";
  if (run->mode == MODE_HEAP)
    return "it is of the heap at one moment, and has no samples to add up";
  if (merger->run_count > 0 && (run->mode == MODE_WALL) != (sum->mode == MODE_WALL))
    return run->mode == MODE_WALL ? "it has wall-clock time, and those before it have CPU time"
                                  : "it has CPU time, and those before it have wall-clock time";
  if (sum->elapsed + run->elapsed >= MAX_SUM ||
      sum->total.nanoseconds + run->total.nanoseconds >= MAX_SUM ||
      sum->listings.sources.count + run->listings.sources.count >= MAX_SOURCES)
    return "the sum would be more than a recording can hold";
  return NULL;
}

const char *merger_add(Merger *merger, const Profile *run) {
  const char *refusal = why_refused(merger, run);
  if (refusal)
    return refusal;
  if (merger->run_count++ == 0)
    begin_like(merger->sum, run);

  Addition addition = {merger, merger->sum, run, .start = merger->sum->elapsed};
  add_sources(&addition);
  add_procedures(&addition);
  add_clauses(&addition);
  add_native_code(&addition);
  add_stacks(&addition);
  add_zones(&addition);
  add_threads(&addition);
  add_samples(&addition);
  add_memory_events(&addition);
  add_totals(merger, run);
  drop_partial_counts(merger->sum, run);

  free(addition.sources);
  free(addition.procedures);
  free(addition.clauses);
  free(addition.locations);
  free(addition.contexts);
  free(addition.zones);
  free(addition.threads);
  map_free(&addition.units);
  return NULL;
}

void merger_free(Merger *merger) {
  ASSERT(profile_adds_up(merger->sum));
  tdestroy(merger->known, free_known);
}
