// A failed check jumps out to decoder_add(). So an entry's checks all come before any of its text
// is copied, and whatever owns memory is in the profile before it is filled.
#include "profiler/recording/decoder.h"

#include "profiler/thinning.h"

// No run has these. They keep every sum and product that a view makes far from overflow.
#define MAX_AMOUNT (UINT64_C(1) << 60)
#define MAX_CONTEXT_STEPS (UINT64_C(1) << 32)

enum {
  MAX_TRACE_DEPTH = 1 << 28,
  BYTES_FOR_A_COPY = 32,
  // Each of the file's contexts makes a node and a step, in arrays and tables that double.
  BYTES_FOR_A_CONTEXT = sizeof(Context) + 4 * sizeof(IndexKey),
};

// Checks.

static void require(Decoder *decoder, bool condition, const char *fault) {
  if (LIKELY(condition))
    return;
  decoder->fault = fault;
  longjmp(decoder->on_fault, 1);
}

static uint32_t index_below(Decoder *decoder, uint32_t index, size_t count) {
  require(decoder, index < count, "it refers to something that is not in the file");
  return index;
}

static uint32_t index_or_none(Decoder *decoder, uint32_t field, size_t count) {
  return field == 0 ? NO_INDEX : index_below(decoder, field - 1, count);
}

static ProcedureId procedure_at(Decoder *decoder, uint32_t index) {
  return index_below(decoder, index, decoder->profile->procedures.count);
}

static uint32_t clause_at(Decoder *decoder, uint32_t field) {
  return index_or_none(decoder, field, decoder->profile->listings.clauses.count);
}

static ZoneId zone_at(Decoder *decoder, uint32_t index) {
  return index_below(decoder, index, decoder->profile->timeline.zones.count);
}

static ContextId stack_at(Decoder *decoder, uint32_t index) {
  require(decoder, index != ROOT_CONTEXT, "it has a sample with no stack");
  return decoder->contexts.items[index_below(decoder, index, decoder->contexts.count)];
}

static Position position_from(Decoder *decoder, const Sonde__Position *position) {
  if (!position ||
      index_or_none(decoder, position->source_or_none, decoder->source_lengths.count) == NO_INDEX)
    return NO_POSITION;
  require(decoder, position->line > 0 && position->column > 0, "it has a line or column of 0");
  return make_position(position->source_or_none, position->line, position->column);
}

static uint64_t amount(Decoder *decoder, uint64_t value) {
  require(decoder, value < MAX_AMOUNT, "it has a number that is too large");
  return value;
}

static uint64_t take_step(Decoder *decoder, uint64_t *last, uint64_t step) {
  return *last = amount(decoder, *last + step);
}

// The times of one column, and the time that the next may not come before.
typedef struct Times {
  uint64_t unit;
  uint64_t earliest;
  uint64_t last; // In units.
} Times;

#define TIMES_AFTER(array, unit) \
  ((Times){unit, (array).count ? (array).items[(array).count - 1].time : 0, 0})

static uint64_t next_time(Decoder *decoder, Times *times, uint64_t step) {
  uint64_t time = take_step(decoder, &times->last, step);
  require(decoder, time < MAX_AMOUNT / times->unit, "it has a time that is too late");
  require(decoder, time * times->unit >= times->earliest, "its times are out of order");
  return times->earliest = time * times->unit;
}

static void note_time(Decoder *decoder, uint64_t time) {
  if (decoder->profile->elapsed < time)
    decoder->profile->elapsed = time;
}

static size_t column_length(const ProtobufCMessage *message, size_t field) {
  size_t length;
  memcpy(&length, (const char *)message + message->descriptor->fields[field].quantifier_offset,
         sizeof length);
  return length;
}

// The number of entries in a message of columns.
static size_t row_count(Decoder *decoder, const ProtobufCMessage *message) {
  for (size_t i = 1; i < message->descriptor->n_fields; i++)
    require(decoder, column_length(message, i) == column_length(message, 0),
            "its columns differ in length");
  return column_length(message, 0);
}

// Copying. Nothing here fails.

static char *keep(Decoder *decoder, const char *text) {
  text = pool_utf8(decoder->pool, text);
  size_t bytes = strlen(text) + 1;
  decoder->bytes += bytes + BYTES_FOR_A_COPY;
  return must_copy(text, bytes);
}

#define ADD(decoder, array, item)              \
  do {                                         \
    ARRAY_PUSH(array, item);                   \
    (decoder)->bytes += sizeof *(array).items; \
  } while (0)

#define LAST(array) (&(array).items[(array).count - 1])

// The run.

static void add_start(Decoder *decoder, const Sonde__Start *start) {
  Profile *profile = decoder->profile;
  require(decoder, !decoder->started, "it starts a second run");
  require(decoder, start->hz > 0 || start->mode == SONDE__START__MODE__TRACE, "it has no rate");
  profile->started_at = start->started_at;
  profile->mode = numbered(mode_numbering, start->mode, MODE_CPU);
  profile->hz = start->hz;
  profile->clock = numbered(clock_numbering, start->clock, TASK_CLOCK);
  profile->clock_refusal = (int)start->clock_refusal;
  profile->title = *start->title ? keep(decoder, start->title) : NULL;
  decoder->started = true;
}

static void add_progress(Decoder *decoder, const Sonde__Progress *progress) {
  amount(decoder, progress->total_nanoseconds);
  note_time(decoder, amount(decoder, progress->elapsed));
  decoder->progress = *progress;
  decoder->finished = progress->finished;
}

static uint64_t at_most(uint64_t value, uint64_t limit) {
  return value < limit ? value : limit;
}

void decoder_settle(Decoder *decoder) {
  Profile *profile = decoder->profile;
  const Sonde__Progress *progress = &decoder->progress;
  if (decoder->finished && !decoder->has_samples)
    profile->total.nanoseconds = progress->total_nanoseconds;
  profile->system_nanoseconds = at_most(progress->system_nanoseconds, profile->total.nanoseconds);
  profile->lost_samples = at_most(progress->lost_samples, profile->total.samples);
  profile->truncated = progress->truncated;
  profile->counted = progress->counted;
}

// The code.

static void add_source(Decoder *decoder, const Sonde__Source *piece) {
  Listings *listings = &decoder->profile->listings;
  index_below(decoder, piece->index, listings->sources.count + 1);
  require(decoder, piece->index < (1 << POSITION_SOURCE_BITS) - 1, "it has too many sources");
  require(decoder, !strchr(piece->text, '\r'), "a line of its source ends wrongly");
  if (piece->index == listings->sources.count) {
    ADD(decoder, listings->sources, ((SourceText){keep(decoder, piece->name), NULL}));
    ADD(decoder, decoder->source_lengths, 0);
  }
  SourceText *source = &listings->sources.items[piece->index];
  size_t *length = &decoder->source_lengths.items[piece->index];
  const char *text = pool_utf8(decoder->pool, piece->text);
  size_t added = strlen(text);
  source->text = must_reallocate(source->text, *length + added + 1);
  memcpy(source->text + *length, text, added + 1);
  *length += added;
  decoder->bytes += added;
}

static void add_procedure(Decoder *decoder, const Sonde__Procedures__Procedure *message) {
  Procedure procedure = {.kind = numbered(procedure_kind_numbering, message->kind, PROCEDURE_USER),
                         .position = position_from(decoder, message->position)};
  procedure.name = keep(decoder, message->name);
  procedure.path = keep(decoder, message->path);
  procedure.file = *message->file ? keep(decoder, message->file) : NULL;
  ADD(decoder, decoder->profile->procedures, procedure);
}

static void add_clause(Decoder *decoder, const Sonde__Clauses__Clause *message) {
  Listings *listings = &decoder->profile->listings;
  ADD(decoder, listings->clauses,
      ((Clause){.procedure = procedure_at(decoder, message->procedure)}));
  for (size_t i = 0; i < message->n_lines; i++) {
    const Sonde__Clauses__Line *from = message->lines[i];
    require(decoder, i == 0 || from->pc > message->lines[i - 1]->pc,
            "its bytecode is out of order");
    BytecodeLine line = {.pc = from->pc, .position = position_from(decoder, from->position)};
    line.opcode = keep(decoder, from->opcode);
    line.text = keep(decoder, from->text);
    ADD(decoder, LAST(listings->clauses)->lines, line);
  }
}

static void add_contour_line(Decoder *decoder, UnitListing *unit,
                             const Sonde__Units__ContourLine *from) {
  uint32_t deepest = unit->contour.count ? LAST(unit->contour)->depth + 1 : 1;
  require(decoder, from->depth >= 1 && from->depth <= deepest, "its inlined calls are no tree");
  ContourLine line = {from->depth, procedure_at(decoder, from->procedure),
                      clause_at(decoder, from->clause_or_none),
                      position_from(decoder, from->position)};
  ADD(decoder, unit->contour, line);
}

static void add_exit(Decoder *decoder, UnitListing *unit, const Sonde__Units__Exit *from) {
  ExitLine line = {.offset = from->offset, .position = position_from(decoder, from->position)};
  line.condition = keep(decoder, from->condition);
  ADD(decoder, unit->exits, line);
}

static void add_ir_line(Decoder *decoder, UnitListing *unit, const Sonde__Units__IrLine *from) {
  IrLine line = {.position = position_from(decoder, from->position)};
  line.text = keep(decoder, from->text);
  ADD(decoder, unit->ir, line);
}

static void add_machine_line(Decoder *decoder, UnitListing *unit,
                             const Sonde__Units__MachineLine *from) {
  require(decoder, unit->machine_code.count == 0 || from->offset > LAST(unit->machine_code)->offset,
          "its machine code is out of order");
  MachineLine line = {.offset = index_below(decoder, from->offset, unit->bytes),
                      .target = index_or_none(decoder, from->target_or_none, unit->bytes),
                      .procedure = procedure_at(decoder, from->procedure),
                      .position = position_from(decoder, from->position)};
  line.text = keep(decoder, from->text);
  ADD(decoder, unit->machine_code, line);
}

// What is known of the unit with this number, from its listing or from the log.
static KnownUnit *known_unit(Decoder *decoder, uint32_t number) {
  uint32_t index = decoder->units.count;
  if (!index_table_find(&decoder->unit_indices, (IndexKey){number, 0}, &index)) {
    index_table_add(&decoder->unit_indices, (IndexKey){number, 0}, index);
    ADD(decoder, decoder->units, ((KnownUnit){0}));
  }
  return &decoder->units.items[index];
}

static void add_unit(Decoder *decoder, const Sonde__Units__Unit *message) {
  KnownUnit *known = known_unit(decoder, message->number);
  require(decoder, message->number != 0 && !known->listed, "two of its units have one number");
  require(decoder, message->n_exits >= known->exit_count, "a unit lacks an exit that was taken");
  // The log may name any of the exits, so a unit is added with all of them or not at all.
  for (size_t i = 0; i < message->n_exits; i++)
    position_from(decoder, message->exits[i]->position);
  UnitListing head = {.number = message->number,
                      .procedure = procedure_at(decoder, message->procedure),
                      .clause = clause_at(decoder, message->clause_or_none),
                      .loop = position_from(decoder, message->loop),
                      .bytes = message->bytes};
  *known = (KnownUnit){.listed = true, .exit_count = message->n_exits};
  ADD(decoder, decoder->profile->listings.units, head);

  UnitListing *unit = LAST(decoder->profile->listings.units);
  for (size_t i = 0; i < message->n_exits; i++)
    add_exit(decoder, unit, message->exits[i]);
  for (size_t i = 0; i < message->n_contour; i++)
    add_contour_line(decoder, unit, message->contour[i]);
  for (size_t i = 0; i < message->n_ir; i++)
    add_ir_line(decoder, unit, message->ir[i]);
  for (size_t i = 0; i < message->n_machine_code; i++)
    add_machine_line(decoder, unit, message->machine_code[i]);
}

static void check_exit(Decoder *decoder, uint32_t number, uint32_t exit) {
  KnownUnit *known = known_unit(decoder, number);
  if (!known->listed && known->exit_count <= exit)
    known->exit_count = (size_t)exit + 1;
  index_below(decoder, exit, known->exit_count);
}

static void add_jit_event(Decoder *decoder, const Sonde__JitLog__Event *message) {
  int kind = numbered(jit_event_numbering, message->kind, UNKNOWN_NUMBER);
  if (kind == UNKNOWN_NUMBER)
    return;
  if (kind == JIT_DEOPTIMIZED)
    check_exit(decoder, message->unit, message->exit);
  JitEvent event = {.time = amount(decoder, message->time),
                    .kind = kind,
                    .procedure = procedure_at(decoder, message->procedure),
                    .unit = message->unit,
                    .exit = message->exit,
                    .count = amount(decoder, message->count)};
  event.reason = keep(decoder, message->reason);
  ADD(decoder, decoder->profile->listings.log, event);
  note_time(decoder, event.time);
}

static void add_location(Decoder *decoder, const Sonde__Locations__Location *message) {
  Tier tier = numbered(tier_numbering, message->tier, TIER_INTERPRETER);
  Location location = {.procedure = procedure_at(decoder, message->procedure),
                       .clause = clause_at(decoder, message->clause_or_none),
                       .pc = message->pc,
                       .tier = tier,
                       .unit = tier == TIER_NATIVE ? message->unit : 0,
                       .inlined = message->inlined,
                       .position = position_from(decoder, message->position)};
  ADD(decoder, decoder->profile->locations, location);
}

// The tree is grown as a run grows it, so it is folded by today's rules whatever the file's were.
static void add_contexts(Decoder *decoder, const Sonde__Contexts *columns) {
  Profile *profile = decoder->profile;
  for (size_t i = 0, count = row_count(decoder, &columns->base); i < count; i++) {
    size_t known = decoder->contexts.count;
    uint32_t distance = index_below(decoder, columns->parent_distance[i] - 1, known) + 1;
    ContextId parent = decoder->contexts.items[known - distance];
    uint32_t location = index_below(decoder, columns->location[i], profile->locations.count);
    decoder->steps += profile->contexts.nodes.items[parent].depth;
    require(decoder, decoder->steps < MAX_CONTEXT_STEPS, "its stacks are too many and too deep");
    ADD(decoder, decoder->contexts,
        contexts_extend(&profile->contexts, parent, profile_frame_at(profile, location)));
    decoder->bytes += BYTES_FOR_A_CONTEXT;
  }
}

static void add_zone(Decoder *decoder, const char *name) {
  ADD(decoder, decoder->profile->timeline.zones, keep(decoder, name));
}

// What happened.

static void add_samples(Decoder *decoder, const Sonde__Samples *columns) {
  Profile *profile = decoder->profile;
  Times times = TIMES_AFTER(profile->timeline.samples, NANOSECONDS_PER_MICROSECOND);
  uint64_t nanoseconds = 0;
  for (size_t i = 0, count = row_count(decoder, &columns->base); i < count; i++) {
    Sample sample = {.time = next_time(decoder, &times, columns->microsecond_step[i]),
                     .nanoseconds = take_step(decoder, &nanoseconds, columns->nanoseconds_step[i]),
                     .count = columns->count[i],
                     .context = stack_at(decoder, columns->context[i]),
                     .zone = zone_at(decoder, columns->zone[i]),
                     .work = numbered(work_numbering, columns->work[i], WORK_BUILTIN),
                     .unit = columns->unit[i],
                     .offset = columns->offset[i]};
    amount(decoder, profile->total.nanoseconds + sample.nanoseconds);
    amount(decoder, profile->total.samples + sample.count);
    profile_add_sample(profile, sample);
    decoder->bytes += sizeof sample;
    decoder->has_samples = true;
    note_time(decoder, sample.time);
  }
}

static void add_allocations(Decoder *decoder, const Sonde__Allocations *columns) {
  Profile *profile = decoder->profile;
  Times times = TIMES_AFTER(profile->timeline.allocations, NANOSECONDS_PER_MICROSECOND);
  for (size_t i = 0, count = row_count(decoder, &columns->base); i < count; i++) {
    Allocation allocation = {.time = next_time(decoder, &times, columns->microsecond_step[i]),
                             .bytes = amount(decoder, columns->bytes[i]),
                             .objects = amount(decoder, columns->objects[i]),
                             .context = stack_at(decoder, columns->context[i]),
                             .zone = zone_at(decoder, columns->zone[i]),
                             .merged = amount(decoder, columns->merged[i])};
    take_step(decoder, &decoder->allocated, allocation.bytes + allocation.objects);
    profile->contexts.nodes.items[allocation.context].bytes += allocation.bytes;
    ADD(decoder, profile->timeline.allocations, allocation);
    note_time(decoder, allocation.time);
  }
}

static void add_collections(Decoder *decoder, const Sonde__Collections *columns) {
  Timeline *timeline = &decoder->profile->timeline;
  Times times = TIMES_AFTER(timeline->collections, NANOSECONDS_PER_MICROSECOND);
  GcEvent event = {0};
  for (size_t i = 0, count = row_count(decoder, &columns->base); i < count; i++) {
    event.time = next_time(decoder, &times, columns->microsecond_step[i]);
    event.nanoseconds = amount(decoder, columns->nanoseconds[i]);
    event.merged = amount(decoder, columns->merged[i]);
    event.major = columns->major[i];
    take_step(decoder, &event.bytes_before, columns->bytes_before_step[i]);
    take_step(decoder, &event.bytes_after, columns->bytes_after_step[i]);
    ADD(decoder, timeline->collections, event);
    note_time(decoder, event.time + event.nanoseconds);
  }
}

static void add_trace_events(Decoder *decoder, const Sonde__TraceEvents *columns) {
  Timeline *timeline = &decoder->profile->timeline;
  Times times = TIMES_AFTER(timeline->events, 1);
  uint64_t depth = 0;
  for (size_t i = 0, count = row_count(decoder, &columns->base); i < count; i++) {
    uint64_t time = next_time(decoder, &times, columns->time_step[i]);
    depth += columns->depth_step[i];
    require(decoder, depth < MAX_TRACE_DEPTH, "a call in it has no possible depth");
    int kind = numbered(trace_event_numbering, columns->kind[i], UNKNOWN_NUMBER);
    if (kind == UNKNOWN_NUMBER)
      continue;
    bool has_procedure = kind == EVENT_CALL || kind == EVENT_TAIL_CALL || kind == EVENT_RETURN;
    ProcedureId procedure =
        has_procedure ? procedure_at(decoder, columns->procedure_or_none[i] - 1) : NO_INDEX;
    const char *text = pool_utf8(decoder->pool, columns->text[i]);
    size_t length = strlen(text);
    require(decoder, timeline->texts.count + length < UINT32_MAX,
            "its trace has over 4 GB of text");
    timeline_add_event(timeline, (TraceEvent){time, kind, depth, procedure, 0}, text, length);
    decoder->bytes += sizeof(TraceEvent) + length + 1;
    note_time(decoder, time);
  }
}

static void add_call_counts(Decoder *decoder, const Sonde__CallCounts *columns) {
  Procedure *procedures = decoder->profile->procedures.items;
  for (size_t i = 0, count = row_count(decoder, &columns->base); i < count; i++)
    procedures[procedure_at(decoder, columns->procedure[i])].calls =
        amount(decoder, columns->calls[i]);
}

static void note_stall(Decoder *decoder, const Sonde__Stall *stall) {
  amount(decoder, decoder->profile->total.nanoseconds + amount(decoder, stall->nanoseconds));
  note_time(decoder, amount(decoder, stall->time));
  decoder->stalled = (Sample){.nanoseconds = stall->nanoseconds,
                              .count = stall->count,
                              .work = numbered(work_numbering, stall->work, WORK_BUILTIN)};
  decoder->stalled_builtin = keep(decoder, stall->builtin);
}

static void forget_stall(Decoder *decoder) {
  free(decoder->stalled_builtin);
  decoder->stalled_builtin = NULL;
}

static ProcedureId stalled_procedure(Decoder *decoder) {
  Profile *profile = decoder->profile;
  const char *name = decoder->stalled_builtin;
  ProcedureKind kind =
      decoder->stalled.work == WORK_FOREIGN ? PROCEDURE_FOREIGN : PROCEDURE_BUILTIN;
  for (ProcedureId id = 0; id < profile->procedures.count; id++) {
    const Procedure *procedure = &profile->procedures.items[id];
    if (procedure->kind == kind && strcmp(procedure->name, name) == 0)
      return id;
  }
  ARRAY_PUSH(profile->procedures,
             (Procedure){kind, keep(decoder, name), .path = keep(decoder, name)});
  return profile->procedures.count - 1;
}

// Its callers are unknown, so it stands under <truncated>.
void decoder_add_last_stall(Decoder *decoder) {
  Profile *profile = decoder->profile;
  if (!decoder->stalled_builtin)
    return;
  Sample sample = decoder->stalled;
  sample.time = profile->elapsed;
  sample.context =
      contexts_extend(&profile->contexts, ROOT_CONTEXT, profile_frame_at(profile, ROW_TRUNCATED));
  if (*decoder->stalled_builtin) {
    ARRAY_PUSH(profile->locations,
               (Location){stalled_procedure(decoder), NO_INDEX, .tier = TIER_BUILTIN});
    sample.context = contexts_extend(&profile->contexts, sample.context,
                                     profile_frame_at(profile, profile->locations.count - 1));
  }
  profile_add_sample(profile, sample);
  forget_stall(decoder);
}

static size_t timeline_bytes(const Timeline *timeline) {
  return timeline->samples.count * sizeof(Sample) +
         timeline->allocations.count * sizeof(Allocation) +
         timeline->collections.count * sizeof(GcEvent) +
         timeline->events.count * sizeof(TraceEvent) + timeline->texts.count;
}

// The whole.

#define ADD_ENTRIES(decoder, message, add)               \
  for (size_t at = 0; at < (message)->n_entries; at++) { \
    add(decoder, (message)->entries[at]);                \
  }

static void add_content(Decoder *decoder, const Sonde__Record *record) {
  switch (record->content_case) {
  case SONDE__RECORD__CONTENT_START:
    add_start(decoder, record->start);
    break;
  case SONDE__RECORD__CONTENT_PROGRESS:
    add_progress(decoder, record->progress);
    break;
  case SONDE__RECORD__CONTENT_SOURCE:
    add_source(decoder, record->source);
    break;
  case SONDE__RECORD__CONTENT_PROCEDURES:
    ADD_ENTRIES(decoder, record->procedures, add_procedure);
    break;
  case SONDE__RECORD__CONTENT_CLAUSES:
    ADD_ENTRIES(decoder, record->clauses, add_clause);
    break;
  case SONDE__RECORD__CONTENT_UNITS:
    ADD_ENTRIES(decoder, record->units, add_unit);
    break;
  case SONDE__RECORD__CONTENT_JIT_LOG:
    ADD_ENTRIES(decoder, record->jit_log, add_jit_event);
    break;
  case SONDE__RECORD__CONTENT_LOCATIONS:
    ADD_ENTRIES(decoder, record->locations, add_location);
    break;
  case SONDE__RECORD__CONTENT_CONTEXTS:
    add_contexts(decoder, record->contexts);
    break;
  case SONDE__RECORD__CONTENT_ZONES:
    ADD_ENTRIES(decoder, record->zones, add_zone);
    break;
  case SONDE__RECORD__CONTENT_SAMPLES:
    add_samples(decoder, record->samples);
    break;
  case SONDE__RECORD__CONTENT_ALLOCATIONS:
    add_allocations(decoder, record->allocations);
    break;
  case SONDE__RECORD__CONTENT_COLLECTIONS:
    add_collections(decoder, record->collections);
    break;
  case SONDE__RECORD__CONTENT_TRACE_EVENTS:
    add_trace_events(decoder, record->trace_events);
    break;
  case SONDE__RECORD__CONTENT_CALL_COUNTS:
    add_call_counts(decoder, record->call_counts);
    break;
  case SONDE__RECORD__CONTENT_STALL:
    note_stall(decoder, record->stall);
    break;
  default:
    require(decoder, false, "it is compressed twice");
  }
}

const char *decoder_add(Decoder *decoder, const Sonde__Record *record) {
  if (record->content_case == SONDE__RECORD__CONTENT__NOT_SET)
    return NULL;
  if (decoder->finished)
    return "it comes after the end";
  if (!decoder->started && record->content_case != SONDE__RECORD__CONTENT_START)
    return "it comes before the start";
  forget_stall(decoder);
  if (setjmp(decoder->on_fault))
    return decoder->fault;
  add_content(decoder, record);
  return NULL;
}

void decoder_keep_recent(Decoder *decoder, uint64_t nanoseconds) {
  Timeline *timeline = &decoder->profile->timeline;
  decoder->bytes -= timeline_bytes(timeline);
  Sample *samples = timeline->samples.items;
  size_t old = 0;
  while (old < timeline->samples.count &&
         samples[old].time + nanoseconds < decoder->profile->elapsed)
    old++;
  timeline->samples.count -= old;
  if (old > 0)
    memmove(samples, samples + old, timeline->samples.count * sizeof *samples);
  timeline->allocations.count = timeline->collections.count = 0;
  timeline->events.count = timeline->texts.count = 0;
  decoder->bytes += timeline_bytes(timeline);
}

void decoder_thin_timeline(Decoder *decoder) {
  Timeline *timeline = &decoder->profile->timeline;
  decoder->bytes -= timeline_bytes(timeline);
  timeline_thin(timeline, timeline->samples.count / 4 + 1);
  decoder->bytes += timeline_bytes(timeline);
}

void decoder_init(Decoder *decoder, Profile *profile, Pool *pool) {
  *decoder = (Decoder){.profile = profile, .pool = pool};
  ARRAY_PUSH(decoder->contexts, ROOT_CONTEXT);
}

void decoder_free(Decoder *decoder) {
  forget_stall(decoder);
  free(decoder->contexts.items);
  free(decoder->source_lengths.items);
  free(decoder->units.items);
  index_table_free(&decoder->unit_indices);
}
