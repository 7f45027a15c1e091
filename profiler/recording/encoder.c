// The records that tell of the run and of what happened in it; and the order of all kinds, in which
// none refers to a later one.
#include "profiler/recording/encoding.h"
#include "vm/base/version.h"

enum {
  MAX_REMEMBERED_DETAILS = 500000 // Later ones are sent again with each sample.
};

// The run.

static void send_start(Encoder *encoder, const Profile *profile) {
  Sonde__Start start = SONDE__START__INIT;
  start.sonde_version = SONDE_VERSION;
  start.title = text_of(encoder, profile->title);
  start.started_at = profile->started_at;
  start.mode = mode_numbering.numbers[profile->mode];
  start.hz = profile->hz;
  start.clock = clock_numbering.numbers[profile->clock];
  start.clock_refusal = profile->clock_refusal;
  send_record(encoder, SONDE__RECORD__CONTENT_START, &start);
}

static void send_progress(Encoder *encoder, const Profile *profile, bool finished) {
  Sonde__Progress progress = SONDE__PROGRESS__INIT;
  progress.elapsed = profile->elapsed;
  progress.total_nanoseconds = profile->total.nanoseconds;
  progress.system_nanoseconds = profile->system_nanoseconds;
  progress.lost_samples = profile->lost_samples;
  progress.truncated = profile->truncated;
  progress.counted = profile->counted;
  progress.finished = finished;
  if (is_waiting(profile) && !finished) {
    progress.wait_context = profile->wait.context;
    progress.wait_since = profile->wait.since;
  }
  send_record(encoder, SONDE__RECORD__CONTENT_PROGRESS, &progress);
}

void encoder_stall(Encoder *encoder, Stall stall) {
  Sonde__Stall message = SONDE__STALL__INIT;
  message.time = stall.time;
  message.nanoseconds = stall.cost.nanoseconds;
  message.count = stall.cost.samples;
  message.work = work_numbering.numbers[stall.work];
  if (strlen(stall.builtin) < SHORT_RECORD_BYTES / 2)
    message.builtin = (char *)stall.builtin;
  Sonde__Record record = SONDE__RECORD__INIT;
  record.content_case = SONDE__RECORD__CONTENT_STALL;
  record.stall = &message;
  framer_put_short(&encoder->framer, &record);
}

// What happened.

static uint64_t microseconds(uint64_t time) {
  return (time + NANOSECONDS_PER_MICROSECOND - 1) / NANOSECONDS_PER_MICROSECOND;
}

static void send_contexts(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Contexts *message = new_columns(encoder, &sonde__contexts__descriptor, batch_size(batch));
  for (; *batch.next < batch.end; ++*batch.next) {
    const Context *context = &profile->contexts.nodes.items[*batch.next];
    APPEND(message, parent_distance, *batch.next - context->parent);
    APPEND(message, location, context->location);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_CONTEXTS, message);
}

static char *encode_zone(Encoder *encoder, char *const *name) {
  return text_of(encoder, *name);
}

static void send_zones(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Zones message = SONDE__ZONES__INIT;
  ENCODE_BATCH(encoder, &message, profile->timeline.zones.items, batch, encode_zone);
  send_record(encoder, SONDE__RECORD__CONTENT_ZONES, &message);
}

static Sonde__Threads__Thread *encode_thread(Encoder *encoder, const ProfiledThread *thread) {
  Sonde__Threads__Thread *message = new_message(encoder, &sonde__threads__thread__descriptor);
  message->number = thread->number;
  message->name = text_of(encoder, thread->name);
  return message;
}

static void send_threads(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Threads message = SONDE__THREADS__INIT;
  ENCODE_BATCH(encoder, &message, profile->timeline.threads.items, batch, encode_thread);
  send_record(encoder, SONDE__RECORD__CONTENT_THREADS, &message);
}

// Null for a program with one thread.
static Sonde__ThreadIndices *new_thread_column(Encoder *encoder, const Profile *profile,
                                               Batch batch) {
  return has_threads(&profile->timeline)
             ? new_columns(encoder, &sonde__thread_indices__descriptor, batch_size(batch))
             : NULL;
}

static void append_thread(Sonde__ThreadIndices *column, ThreadIndex thread) {
  if (column)
    APPEND(column, thread, thread);
}

// Gives the sample's `detail_or_none`. If that is none, it adds the details to `added`.
static uint32_t detail_of(Encoder *encoder, uint32_t location, const Sample *sample,
                          Sonde__Details *added) {
  IndexKey key = {(uint64_t)location << 32 | sample->zone,
                  (uint64_t)sample->unit << 32 | (sample->offset * WORK_COUNT + sample->work)};
  uint32_t index;
  if (map_find_index(&encoder->details, key, &index))
    return or_none(index);
  while (encoder->detail_counts.count <= location)
    ARRAY_PUSH(encoder->detail_counts, 0);
  index = encoder->detail_counts.items[location]++;
  if (encoder->details.count < MAX_REMEMBERED_DETAILS)
    map_intern(&encoder->details, key, index);
  APPEND(added, work, work_numbering.numbers[sample->work]);
  APPEND(added, zone, sample->zone);
  APPEND(added, unit, sample->unit);
  APPEND(added, offset, sample->offset);
  return or_none(NO_INDEX);
}

static void send_samples(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Samples *message = new_columns(encoder, &sonde__samples__descriptor, batch_size(batch));
  message->new_details = new_columns(encoder, &sonde__details__descriptor, batch_size(batch));
  message->threads = new_thread_column(encoder, profile, batch);
  uint64_t end = 0;
  uint64_t duration = 0;
  while (*batch.next < batch.end) {
    const Sample *sample = &profile->timeline.samples.items[(*batch.next)++];
    uint32_t location = profile->contexts.nodes.items[sample->context].location;
    APPEND(message, duration_step, step_to(&duration, microseconds(sample->nanoseconds)));
    APPEND(message, gap, step_to(&end, microseconds(sample->time)) - duration);
    APPEND(message, count, sample->count);
    APPEND(message, context, sample->context);
    APPEND(message, detail_or_none, detail_of(encoder, location, sample, message->new_details));
    append_thread(message->threads, sample->thread);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_SAMPLES, message);
}

static void send_allocations(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Allocations *message =
      new_columns(encoder, &sonde__allocations__descriptor, batch_size(batch));
  message->threads = new_thread_column(encoder, profile, batch);
  Allocation last = {0};
  while (*batch.next < batch.end) {
    const Allocation *allocation = &profile->timeline.allocations.items[(*batch.next)++];
    APPEND(message, microsecond_step, step_to(&last.time, microseconds(allocation->time)));
    APPEND(message, bytes_step, step_to(&last.bytes, allocation->bytes));
    APPEND(message, objects, allocation->objects);
    APPEND(message, context, allocation->context);
    APPEND(message, zone, allocation->zone);
    APPEND(message, merged, allocation->merged);
    append_thread(message->threads, allocation->thread);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_ALLOCATIONS, message);
}

static void send_collections(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Collections *message =
      new_columns(encoder, &sonde__collections__descriptor, batch_size(batch));
  GcEvent last = {0};
  while (*batch.next < batch.end) {
    const GcEvent *event = &profile->timeline.collections.items[(*batch.next)++];
    APPEND(message, microsecond_step, step_to(&last.time, microseconds(event->time)));
    APPEND(message, nanoseconds, event->nanoseconds);
    APPEND(message, major, event->major);
    APPEND(message, bytes_before_step, step_to(&last.bytes_before, event->bytes_before));
    APPEND(message, bytes_after_step, step_to(&last.bytes_after, event->bytes_after));
    APPEND(message, merged, event->merged);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_COLLECTIONS, message);
}

static void send_events(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__TraceEvents *message =
      new_columns(encoder, &sonde__trace_events__descriptor, batch_size(batch));
  message->fitted = new_columns(encoder, &sonde__fitted_texts__descriptor, batch_size(batch));
  message->threads = new_thread_column(encoder, profile, batch);
  uint64_t time = 0;
  uint64_t depth = 0;
  while (has_more(encoder, batch, message->n_kind)) {
    size_t index = (*batch.next)++;
    const TraceEvent *event = &profile->timeline.events.items[index];
    APPEND(message, time_step, step_to(&time, event->time));
    APPEND(message, kind, trace_event_numbering.numbers[event->kind]);
    APPEND(message, depth_step, (int32_t)step_to(&depth, event->depth));
    APPEND(message, procedure_or_none, or_none(event->procedure));
    APPEND(message, text, text_of(encoder, profile->timeline.texts.bytes + event->text));
    APPEND(message->fitted, text,
           text_of(encoder, timeline_fitted_text(&profile->timeline, index)));
    append_thread(message->threads, event->thread);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_TRACE_EVENTS, message);
}

static void send_call_counts(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__CallCounts *message =
      new_columns(encoder, &sonde__call_counts__descriptor, batch_size(batch));
  if (profile->counted_loops)
    message->loops = new_columns(encoder, &sonde__loop_counts__descriptor, batch_size(batch));
  for (; *batch.next < batch.end; ++*batch.next) {
    const Procedure *procedure = &profile->procedures.items[*batch.next];
    APPEND(message, procedure, *batch.next);
    APPEND(message, calls, procedure->calls);
    if (message->loops)
      APPEND(message->loops, iterations, procedure->iterations);
  }
  send_record(encoder, SONDE__RECORD__CONTENT_CALL_COUNTS, message);
}

// The whole.

typedef struct Part {
  void (*send)(Encoder *encoder, const Profile *profile, Batch batch);
  size_t *done;
  size_t count;
} Part;

static void send_part(Encoder *encoder, const Profile *profile, Part part) {
  while (*part.done < part.count) {
    size_t end = *part.done + BATCH_ENTRIES;
    part.send(encoder, profile, (Batch){part.done, end < part.count ? end : part.count});
  }
}

static void send_news(Encoder *encoder, const Profile *profile, TimelineNews news) {
  if (!encoder->started) {
    framer_begin(&encoder->framer);
    send_start(encoder, profile);
    encoder->started = true;
  }
  const Listings *listings = &profile->listings;
  const Timeline *timeline = &profile->timeline;
  Encoded *done = &encoder->done;
  const Part parts[] = {
      {send_procedures, &done->procedures, profile->procedures.count},
      {send_clauses, &done->clauses, listings->clauses.count},
      {send_units, &done->units, listings->units.count},
      {send_jit_log, &done->log, listings->log.count},
      {send_locations, &done->locations, profile->locations.count},
      {send_contexts, &done->contexts, profile->contexts.nodes.count},
      {send_zones, &done->zones, timeline->zones.count},
      {send_threads, &done->threads, timeline->threads.count},
      {send_samples, &news.samples, timeline->samples.count},
      {send_allocations, &news.allocations, timeline->allocations.count},
      {send_collections, &news.collections, timeline->collections.count},
      {send_events, &done->events, timeline->events.count},
      {send_terms, &done->terms, profile->heap.terms.count},
      {send_retainers, &done->retainers, profile->heap.retainers.count},
      {send_objects, &done->objects, profile->heap.objects.count},
      {send_references, &done->references, profile->heap.references.count},
  };
  send_sources(encoder, listings);
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    send_part(encoder, profile, parts[i]);
}

void encoder_update(Encoder *encoder, const Profile *profile, TimelineNews news) {
  send_news(encoder, profile, news);
  send_progress(encoder, profile, false);
}

void encoder_finish(Encoder *encoder, const Profile *profile, TimelineNews news) {
  send_news(encoder, profile, news);
  size_t counts_done = 0;
  if (profile->counted)
    send_part(encoder, profile, (Part){send_call_counts, &counts_done, profile->procedures.count});
  send_progress(encoder, profile, true);
}

void encoder_init(Encoder *encoder, ByteSink sink) {
  *encoder = (Encoder){.done = {.procedures = RUNTIME_ROW_COUNT,
                                .locations = RUNTIME_ROW_COUNT,
                                .contexts = ROOT_CONTEXT + 1,
                                .zones = NO_ZONE + 1,
                                .threads = FIRST_THREAD + 1}};
  framer_init(&encoder->framer, sink);
  pool_init(&encoder->pool);
}

void encoder_free(Encoder *encoder) {
  framer_free(&encoder->framer);
  pool_free(&encoder->pool);
  free(encoder->source_lengths.items);
  map_free(&encoder->details);
  free(encoder->detail_counts.items);
}
