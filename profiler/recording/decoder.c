// The records that tell of the run and of what happened in it.
#include "profiler/recording/decoding.h"

// No run comes near these two. They bound the time that a file can ask for, here and in views.
#define MAX_CONTEXT_STEPS (UINT64_C(1) << 32)

enum {
  MAX_TRACE_DEPTH = 1 << 28,
  // Each of the file's contexts makes a node and a step, in arrays and tables that double.
  BYTES_FOR_A_CONTEXT = sizeof(Context) + 4 * sizeof(IndexKey),
};

// The run.

static void add_start(Decoder *decoder, const Sonde__Start *start) {
  Profile *profile = decoder->profile;
  require(decoder, !decoder->started, "it starts a second run");
  ProfileMode mode = numbered(mode_numbering, start->mode, MODE_CPU);
  require(decoder, start->hz > 0 || !mode_has_clock(mode), "it has no rate");
  profile->started_at = start->started_at;
  profile->mode = mode;
  profile->hz = start->hz;
  profile->clock = numbered(clock_numbering, start->clock, TASK_CLOCK);
  profile->clock_refusal = (int)start->clock_refusal;
  profile->title = *start->title ? keep(decoder, start->title) : NULL;
  profile->written_by = *start->sonde_version ? keep(decoder, start->sonde_version) : NULL;
  decoder->started = true;
}

static void add_progress(Decoder *decoder, const Sonde__Progress *progress) {
  amount(decoder, progress->total_nanoseconds);
  note_time(decoder, amount(decoder, progress->elapsed));
  uint32_t waits_in = index_below(decoder, progress->wait_context, decoder->contexts.count);
  decoder->profile->wait =
      (Wait){decoder->contexts.items[waits_in], amount(decoder, progress->wait_since)};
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
  profile->counted_loops = progress->counted && decoder->has_loop_counts;
}

// What happened.

static ZoneId zone_at(Decoder *decoder, uint32_t index) {
  return index_below(decoder, index, decoder->profile->timeline.zones.count);
}

static ContextId stack_at(Decoder *decoder, uint32_t index) {
  require(decoder, index != ROOT_CONTEXT, "it has a sample with no stack");
  return decoder->contexts.items[index_below(decoder, index, decoder->contexts.count)];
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

// The tree is grown as a run grows it, so it is folded by today's rules whatever the file's were.
static void add_contexts(Decoder *decoder, const Sonde__Contexts *columns) {
  Profile *profile = decoder->profile;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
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

static void add_thread(Decoder *decoder, const Sonde__Threads__Thread *thread) {
  require(decoder, decoder->profile->timeline.threads.count < 1 << THREAD_BITS,
          "it has too many threads");
  ADD(decoder, decoder->profile->timeline.threads,
      ((ProfiledThread){thread->number, keep(decoder, thread->name)}));
}

static ThreadIndex thread_at(Decoder *decoder, const Sonde__ThreadIndices *column, size_t row) {
  if (!column)
    return FIRST_THREAD;
  require(decoder, row < column->n_thread, "its columns differ in length");
  return index_below(decoder, column->thread[row], decoder->profile->timeline.threads.count);
}

static DetailTable *details_of(Decoder *decoder, ContextId context) {
  uint32_t location = decoder->profile->contexts.nodes.items[context].location;
  while (decoder->details.count <= location)
    ADD(decoder, decoder->details, (DetailTable){0});
  return &decoder->details.items[location];
}

static Detail add_detail(Decoder *decoder, DetailTable *table, const Sonde__Details *columns,
                         size_t i) {
  Detail detail = {numbered(work_numbering, columns->work[i], WORK_BUILTIN),
                   zone_at(decoder, columns->zone[i]), columns->unit[i], columns->offset[i]};
  ADD(decoder, *table, detail);
  return detail;
}

static void add_samples(Decoder *decoder, const Sonde__Samples *columns) {
  Profile *profile = decoder->profile;
  Times times = TIMES_AFTER(profile->timeline.samples, NANOSECONDS_PER_MICROSECOND);
  uint64_t duration = 0;
  size_t new_count = row_count(decoder, columns->new_details);
  size_t next_new = 0;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    ContextId context = stack_at(decoder, columns->context[i]);
    DetailTable *table = details_of(decoder, context);
    uint32_t known = index_or_none(decoder, columns->detail_or_none[i], table->count);
    Detail detail = known != NO_INDEX ? table->items[known]
                                      : add_detail(decoder, table, columns->new_details,
                                                   index_below(decoder, next_new++, new_count));
    take_step(decoder, &duration, columns->duration_step[i]);
    require(decoder, duration < MAX_AMOUNT / times.unit, "it has a sample that is too long");
    Sample sample = {.time = next_time(decoder, &times, columns->gap[i] + duration),
                     .nanoseconds = duration * times.unit,
                     .count = columns->count[i],
                     .context = context,
                     .zone = detail.zone,
                     .work = detail.work,
                     .unit = detail.unit,
                     .offset = detail.offset,
                     .thread = thread_at(decoder, columns->threads, i)};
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
  uint64_t bytes = 0;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    Allocation allocation = {.time = next_time(decoder, &times, columns->microsecond_step[i]),
                             .bytes = take_step(decoder, &bytes, columns->bytes_step[i]),
                             .objects = amount(decoder, columns->objects[i]),
                             .context = stack_at(decoder, columns->context[i]),
                             .zone = zone_at(decoder, columns->zone[i]),
                             .merged = amount(decoder, columns->merged[i]),
                             .thread = thread_at(decoder, columns->threads, i)};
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
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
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
  size_t count = row_count(decoder, columns);
  require(decoder, !columns->fitted || columns->fitted->n_text == count,
          "its columns differ in length");
  for (size_t i = 0; i < count; i++) {
    uint64_t time = next_time(decoder, &times, columns->time_step[i]);
    depth += columns->depth_step[i];
    require(decoder, depth < MAX_TRACE_DEPTH, "a call in it has no possible depth");
    int kind = numbered(trace_event_numbering, columns->kind[i], UNKNOWN_NUMBER);
    if (kind == UNKNOWN_NUMBER)
      continue;
    bool has_procedure = is_call_line(kind) || kind == LINE_RETURN;
    ProcedureId procedure =
        has_procedure ? procedure_at(decoder, columns->procedure_or_none[i] - 1) : NO_INDEX;
    const char *text = pool_utf8(decoder->pool, columns->text[i]);
    size_t length = strlen(text);
    const char *fitted = columns->fitted ? pool_utf8(decoder->pool, columns->fitted->text[i]) : "";
    size_t bytes = length + 1 + (*fitted ? strlen(fitted) + 1 : 0);
    require(decoder, timeline->texts.length + bytes <= UINT32_MAX,
            "its trace has over 4 GB of text");
    ThreadIndex thread = thread_at(decoder, columns->threads, i);
    timeline_add_event(timeline, (TraceEvent){time, kind, thread, depth, procedure, 0}, text,
                       length);
    if (*fitted)
      timeline_add_fitted_text(timeline, fitted, strlen(fitted));
    decoder->bytes += sizeof(TraceEvent) + bytes;
    note_time(decoder, time);
  }
}

static void add_call_counts(Decoder *decoder, const Sonde__CallCounts *columns) {
  Procedure *procedures = decoder->profile->procedures.items;
  size_t count = row_count(decoder, columns);
  require(decoder, !columns->loops || columns->loops->n_iterations == count,
          "its columns differ in length");
  for (size_t i = 0; i < count; i++) {
    Procedure *procedure = &procedures[procedure_at(decoder, columns->procedure[i])];
    procedure->calls = amount(decoder, columns->calls[i]);
    if (columns->loops)
      procedure->iterations = amount(decoder, columns->loops->iterations[i]);
  }
  decoder->has_loop_counts |= columns->loops != NULL;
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
         timeline->events.count * sizeof(TraceEvent) + timeline->texts.length;
}

// The whole.

static void add_content(Decoder *decoder, const Sonde__Record *record) {
  switch (record->content_case) {
  case SONDE__RECORD__CONTENT_START:
    add_start(decoder, record->start);
    break;
  case SONDE__RECORD__CONTENT_PROGRESS:
    add_progress(decoder, record->progress);
    break;
  case SONDE__RECORD__CONTENT_CONTEXTS:
    add_contexts(decoder, record->contexts);
    break;
  case SONDE__RECORD__CONTENT_ZONES:
    ADD_ENTRIES(decoder, record->zones, add_zone);
    break;
  case SONDE__RECORD__CONTENT_THREADS:
    ADD_ENTRIES(decoder, record->threads, add_thread);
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
  case SONDE__RECORD__CONTENT_TERMS:
    add_terms(decoder, record->terms);
    break;
  case SONDE__RECORD__CONTENT_RETAINERS:
    add_retainers(decoder, record->retainers);
    break;
  case SONDE__RECORD__CONTENT_OBJECTS:
    add_objects(decoder, record->objects);
    break;
  case SONDE__RECORD__CONTENT_REFERENCES:
    add_references(decoder, record->references);
    break;
  default:
    add_code(decoder, record);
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
  timeline->events.count = timeline->texts.length = 0;
  decoder->bytes += timeline_bytes(timeline);
}

void decoder_drop_timeline(Decoder *decoder) {
  decoder_keep_recent(decoder, 0);
  Timeline *timeline = &decoder->profile->timeline;
  decoder->bytes -= timeline_bytes(timeline);
  timeline->samples.count = 0;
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
  for (size_t i = 0; i < decoder->details.count; i++)
    free(decoder->details.items[i].items);
  free(decoder->details.items);
  map_free(&decoder->unit_indices);
}
