// The page does its own sums, since its reader filters the samples. But where each context's cost
// goes, to which line, instruction and node of the call tree, is decided here, by the code that the
// text views use.

#include "profiler/viewer/tables.h"

#include "profiler/analysis/code_sums.h"
#include "profiler/analysis/findings.h"
#include "profiler/analysis/live_data.h"
#include "profiler/analysis/matching.h"
#include "vm/api/values.h"

enum {
  MOST_ZONES_WITH_FINDINGS = 12 // Each takes several passes over the samples.
};

#define COLUMNS(...) ((const Column[]){__VA_ARGS__, {.name = NULL}})
#define ALL_OF(array) RECORDS((array).items, (array).count)

// One array from each of `owners`, end to end.
#define JOINED(vm, owners, field)                                    \
  ({                                                                 \
    __typeof__((owners).items->field) all = {0};                     \
    for (size_t owner = 0; owner < (owners).count; owner++)          \
      for (size_t i = 0; i < (owners).items[owner].field.count; i++) \
        SCRATCH_PUSH(vm, all, (owners).items[owner].field.items[i]); \
    ALL_OF(all);                                                     \
  })

static void write_names(ColumnWriter *writer, const char *table, Records names) {
  write_columns(writer, table, names, COLUMNS({"name", COLUMN_TEXT, 0}));
}

// The run as a whole: a table of one row.
static void write_run(ColumnWriter *writer, const Profile *profile) {
  write_columns(
      writer, "run", RECORDS(profile, 1),
      COLUMNS({"title", FIELD(Profile, title)}, {"damage", FIELD(Profile, damage)},
              {"startedAt", FIELD(Profile, started_at)}, {"elapsed", FIELD(Profile, elapsed)},
              {"lostSamples", FIELD(Profile, lost_samples)}, {"hz", FIELD(Profile, hz)},
              {"truncated", FIELD(Profile, truncated)}, {"counted", FIELD(Profile, counted)}));
  struct Derived {
    const char *mode;
    const char *clock;
    double rate;
  } derived = {profile_mode_names[profile->mode], clock_kind_names[profile->clock],
               profile_delivered_rate(profile)};
  write_columns(writer, "run", RECORDS(&derived, 1),
                COLUMNS({"mode", FIELD(struct Derived, mode)},
                        {"clock", FIELD(struct Derived, clock)},
                        {"deliveredHz", FIELD(struct Derived, rate)}));
}

static void write_procedures(ColumnWriter *writer, const Profile *profile) {
  write_columns(writer, "procedures", ALL_OF(profile->procedures),
                COLUMNS({"kind", FIELD(Procedure, kind)}, {"name", FIELD(Procedure, name)},
                        {"path", FIELD(Procedure, path)}, {"file", FIELD(Procedure, file)},
                        {"position", POSITION_FIELD(Procedure, position)},
                        {"calls", FIELD(Procedure, calls)}));
  write_columns(writer, "locations", ALL_OF(profile->locations),
                COLUMNS({"procedure", FIELD(Location, procedure)},
                        {"clause", FIELD(Location, clause)}, {"tier", FIELD(Location, tier)},
                        {"unit", FIELD(Location, unit)}, {"inlined", FIELD(Location, inlined)},
                        {"position", POSITION_FIELD(Location, position)}));
}

static void write_contexts(ColumnWriter *writer, const Profile *profile) {
  Vm *vm = writer->vm;
  size_t count = profile->contexts.nodes.count;
  const ContextId *charged = charged_contexts(vm, profile);
  const BytecodePlace *places = bytecode_places(vm, profile);
  ProcedureTree tree = procedure_tree(vm, profile);
  write_columns(
      writer, "contexts", ALL_OF(profile->contexts.nodes),
      COLUMNS({"parent", FIELD(Context, parent)}, {"outermost", FIELD(Context, outermost)},
              {"procedure", FIELD(Context, procedure)}, {"location", FIELD(Context, location)}));
  write_columns(writer, "contexts", RECORDS(charged, count), COLUMNS({"charged", COLUMN_INDEX, 0}));
  write_columns(writer, "contexts", RECORDS(places, count),
                COLUMNS({"clause", FIELD(BytecodePlace, clause)},
                        {"instruction", FIELD(BytecodePlace, line)},
                        {"running", FIELD(BytecodePlace, context)}));
  write_columns(writer, "contexts", RECORDS(tree.node_of, count),
                COLUMNS({"node", COLUMN_INDEX, 0}));
  write_columns(
      writer, "nodes", RECORDS(tree.nodes, tree.count),
      COLUMNS({"parent", FIELD(Context, parent)}, {"procedure", FIELD(Context, procedure)}));
  write_columns(writer, "nodes", RECORDS(tree.is_tail_call, tree.count),
                COLUMNS({"isTailCall", COLUMN_FLAG, 0}));
}

// A bit-field has no offset for FIELD(), so its column is written from a copy.
#define WRITE_BIT_FIELD(writer, table, array, field)                 \
  do {                                                               \
    uint32_t *copy = SCRATCH((writer)->vm, uint32_t, (array).count); \
    for (size_t row = 0; row < (array).count; row++)                 \
      copy[row] = (array).items[row].field;                          \
    write_columns(writer, table, RECORDS(copy, (array).count),       \
                  COLUMNS({#field, COLUMN_INDEX, 0}));               \
  } while (0)

// A state is all that a sample found. There are far fewer states than samples, so the page adds up
// a range of samples by state, which is quick, and works out the rest from that.
static void write_samples(ColumnWriter *writer, const Timeline *timeline) {
  size_t count = timeline->samples.count;
  uint32_t *state_of = SCRATCH(writer->vm, uint32_t, count);
  ARRAY(Sample) states = {0};
  Map places = {0};
  Map known = {0};
  for (size_t i = 0; i < count; i++) {
    Sample sample = timeline->samples.items[i];
    IndexKey where = {sample.context, (uint64_t)sample.unit << 32 | sample.offset};
    uint64_t place = map_intern(&places, where, places.count);
    IndexKey state = {place << 32 | sample.zone, (uint64_t)sample.thread << 32 | sample.work};
    state_of[i] = map_intern(&known, state, states.count);
    if (state_of[i] == states.count)
      SCRATCH_PUSH(writer->vm, states, sample);
  }
  map_free(&places);
  map_free(&known);

  write_columns(writer, "states", ALL_OF(states),
                COLUMNS({"context", FIELD(Sample, context)}, {"zone", FIELD(Sample, zone)},
                        {"unit", FIELD(Sample, unit)}, {"offset", FIELD(Sample, offset)}));
  WRITE_BIT_FIELD(writer, "states", states, work);
  WRITE_BIT_FIELD(writer, "states", states, thread);
  write_columns(writer, "samples", ALL_OF(timeline->samples),
                COLUMNS({"time", FIELD(Sample, time)}, {"nanoseconds", FIELD(Sample, nanoseconds)},
                        {"count", FIELD(Sample, count)}));
  write_columns(writer, "samples", RECORDS(state_of, count), COLUMNS({"state", COLUMN_INDEX, 0}));
}

static void write_timeline(ColumnWriter *writer, const Timeline *timeline) {
  write_names(writer, "works", RECORDS(work_names, WORK_COUNT));
  write_names(writer, "zones", ALL_OF(timeline->zones));
  write_columns(
      writer, "threads", ALL_OF(timeline->threads),
      COLUMNS({"number", FIELD(ProfiledThread, number)}, {"name", FIELD(ProfiledThread, name)}));
  write_samples(writer, timeline);
  write_columns(writer, "allocations", ALL_OF(timeline->allocations),
                COLUMNS({"time", FIELD(Allocation, time)}, {"bytes", FIELD(Allocation, bytes)},
                        {"merged", FIELD(Allocation, merged)},
                        {"context", FIELD(Allocation, context)}, {"zone", FIELD(Allocation, zone)},
                        {"thread", FIELD(Allocation, thread)}));
  write_columns(writer, "collections", ALL_OF(timeline->collections),
                COLUMNS({"time", FIELD(GcEvent, time)},
                        {"nanoseconds", FIELD(GcEvent, nanoseconds)},
                        {"merged", FIELD(GcEvent, merged)}, {"major", FIELD(GcEvent, major)}));
}

static void write_events(ColumnWriter *writer, const Timeline *timeline) {
  size_t count = timeline->events.count;
  const char **texts = SCRATCH(writer->vm, const char *, count);
  for (size_t i = 0; i < count; i++)
    texts[i] = timeline->texts.bytes + timeline->events.items[i].text;
  write_names(writer, "eventKinds", RECORDS(line_kind_names, RECORDED_LINE_KINDS));
  write_columns(writer, "events", ALL_OF(timeline->events),
                COLUMNS({"time", FIELD(TraceEvent, time)}, {"depth", FIELD(TraceEvent, depth)},
                        {"procedure", FIELD(TraceEvent, procedure)}));
  WRITE_BIT_FIELD(writer, "events", timeline->events, kind);
  WRITE_BIT_FIELD(writer, "events", timeline->events, thread);
  write_columns(writer, "events", RECORDS(texts, count), COLUMNS({"text", COLUMN_TEXT, 0}));
}

static void write_bytecode(ColumnWriter *writer, const Listings *listings) {
  write_columns(writer, "sources", ALL_OF(listings->sources),
                COLUMNS({"name", FIELD(SourceText, name)}, {"text", FIELD(SourceText, text)}));
  write_columns(
      writer, "clauses", ALL_OF(listings->clauses),
      COLUMNS({"procedure", FIELD(Clause, procedure)}, {"lines", FIELD(Clause, lines.count)}));
  write_columns(writer, "bytecode", JOINED(writer->vm, listings->clauses, lines),
                COLUMNS({"pc", FIELD(BytecodeLine, pc)},
                        {"position", POSITION_FIELD(BytecodeLine, position)},
                        {"text", FIELD(BytecodeLine, text)}));
}

static void write_units(ColumnWriter *writer, const Listings *listings) {
  write_columns(
      writer, "units", ALL_OF(listings->units),
      COLUMNS({"number", FIELD(UnitListing, number)}, {"procedure", FIELD(UnitListing, procedure)},
              {"loop", POSITION_FIELD(UnitListing, loop)}, {"bytes", FIELD(UnitListing, bytes)},
              {"contour", FIELD(UnitListing, contour.count)},
              {"exits", FIELD(UnitListing, exits.count)}, {"ir", FIELD(UnitListing, ir.count)},
              {"machine", FIELD(UnitListing, machine_code.count)}));
  write_columns(writer, "contours", JOINED(writer->vm, listings->units, contour),
                COLUMNS({"depth", FIELD(ContourLine, depth)},
                        {"procedure", FIELD(ContourLine, procedure)},
                        {"position", POSITION_FIELD(ContourLine, position)}));
  write_columns(writer, "exits", JOINED(writer->vm, listings->units, exits),
                COLUMNS({"position", POSITION_FIELD(ExitLine, position)},
                        {"text", FIELD(ExitLine, condition)}));
}

static void write_native_code(ColumnWriter *writer, const Listings *listings) {
  write_columns(
      writer, "ir", JOINED(writer->vm, listings->units, ir),
      COLUMNS({"position", POSITION_FIELD(IrLine, position)}, {"text", FIELD(IrLine, text)}));
  write_columns(writer, "machine", JOINED(writer->vm, listings->units, machine_code),
                COLUMNS({"offset", FIELD(MachineLine, offset)},
                        {"target", FIELD(MachineLine, target)},
                        {"position", POSITION_FIELD(MachineLine, position)},
                        {"text", FIELD(MachineLine, text)}));
}

static void write_log(ColumnWriter *writer, const Listings *listings) {
#define X(id, name) name,
  static const char *const kinds[] = {JIT_EVENT_KINDS(X)};
#undef X
  write_names(writer, "jitKinds", RECORDS(kinds, COUNT_OF(kinds)));
  write_columns(writer, "log", ALL_OF(listings->log),
                COLUMNS({"time", FIELD(JitEvent, time)}, {"kind", FIELD(JitEvent, kind)},
                        {"procedure", FIELD(JitEvent, procedure)}, {"unit", FIELD(JitEvent, unit)},
                        {"exit", FIELD(JitEvent, exit)}, {"count", FIELD(JitEvent, count)},
                        {"reason", FIELD(JitEvent, reason)}));
}

static void write_findings(ColumnWriter *writer, const Profile *profile) {
#define X(id, name) name,
  static const char *const finding_kinds[] = {FINDING_KINDS(X)};
  static const char *const fragment_kinds[] = {FRAGMENT_KINDS(X)};
#undef X
  Vm *vm = writer->vm;
  ProfileFindings findings = {0};
  add_findings(vm, profile, WHOLE_RUN, &findings);
  size_t zone_count = profile->timeline.zones.count;
  Ranking zones =
      rank_breakdowns(vm, zone_breakdowns(vm, profile, EVERYTHING), zone_count, ORDER_SELF);
  for (size_t i = 0; zone_count > 1 && i < zones.count && i < MOST_ZONES_WITH_FINDINGS; i++)
    add_findings(vm, profile, zones.items[i], &findings);

  write_names(writer, "findingKinds", RECORDS(finding_kinds, COUNT_OF(finding_kinds)));
  write_names(writer, "fragmentKinds", RECORDS(fragment_kinds, COUNT_OF(fragment_kinds)));
  write_columns(
      writer, "findings", ALL_OF(findings),
      COLUMNS({"kind", FIELD(ProfileFinding, kind)}, {"zone", FIELD(ProfileFinding, zone)},
              {"work", FIELD(ProfileFinding, work)},
              {"procedure", FIELD(ProfileFinding, procedure)},
              {"line", POSITION_FIELD(ProfileFinding, line)}, {"unit", FIELD(ProfileFinding, unit)},
              {"fragments", FIELD(ProfileFinding, fragments.count)}));
  write_columns(writer, "fragments", JOINED(vm, findings, fragments),
                COLUMNS({"kind", FIELD(Fragment, kind)}, {"text", FIELD(Fragment, text)}));
}

void write_profile_tables(ColumnWriter *writer, const Profile *profile) {
  write_run(writer, profile);
  write_procedures(writer, profile);
  write_contexts(writer, profile);
  write_timeline(writer, &profile->timeline);
  write_events(writer, &profile->timeline);
  write_bytecode(writer, &profile->listings);
  write_units(writer, &profile->listings);
  write_native_code(writer, &profile->listings);
  write_log(writer, &profile->listings);
  write_findings(writer, profile);
}

#define SUM_COLUMNS(Struct)                                                               \
  {"bytes", FIELD(Struct, sum.now.bytes)}, {"objects", FIELD(Struct, sum.now.objects)}, { \
    "bytesBefore", FIELD(Struct, sum.before.bytes)                                        \
  }

void write_census(ColumnWriter *writer, const Profile *profile, const Profile *base) {
  Vm *vm = writer->vm;
  const HeapCensus *heap = &profile->heap;
  bool is_compared = base && base->mode == MODE_HEAP && base->heap.wanted_bytes == 0;
  base = is_compared ? base : NULL;
  write_columns(writer, "heap", RECORDS(&is_compared, 1), COLUMNS({"isCompared", COLUMN_FLAG, 0}));
  write_columns(writer, "heap", RECORDS(heap, 1),
                COLUMNS({"wantedBytes", FIELD(HeapCensus, wanted_bytes)}));

  struct Named {
    const char *label;
    const char *kind;
    Position position;
  } *terms = SCRATCH(vm, struct Named, heap->terms.count);
  for (size_t i = 0; i < heap->terms.count; i++) {
    const HeapTerm *term = &heap->terms.items[i];
    terms[i] =
        (struct Named){term_label(vm, term).text, term_kind_names[term->kind], term->position};
  }
  write_columns(writer, "terms", RECORDS(terms, heap->terms.count),
                COLUMNS({"label", FIELD(struct Named, label)}, {"kind", FIELD(struct Named, kind)},
                        {"position", POSITION_FIELD(struct Named, position)}));

  HeapBranches branches = retainer_branches(vm, profile, base);
  write_columns(writer, "branches", ALL_OF(branches),
                COLUMNS({"parent", FIELD(HeapBranch, parent)}, {"term", FIELD(HeapBranch, term)},
                        {"sharer", FIELD(HeapBranch, sharer)}, SUM_COLUMNS(HeapBranch)));
  LiveRows types = type_rows(vm, profile, base, EVERYTHING);
  write_columns(writer, "types", ALL_OF(types),
                COLUMNS({"term", FIELD(LiveRow, term)}, SUM_COLUMNS(LiveRow)));
}

void write_matches(ColumnWriter *writer, const Profile *base, const Profile *profile) {
  Matching matching = match_procedures(writer->vm, base, profile);
  write_columns(writer, "matches", RECORDS(matching.match_of[BEFORE], base->procedures.count),
                COLUMNS({"procedure", COLUMN_INDEX, 0}));
}
