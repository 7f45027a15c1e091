// Each kind of record has a function that builds one from a run of the profile's entries. The kinds
// are sent in an order in which none refers to a later one.
#include "profiler/recording/encoder.h"

#include "vm/builtins/unicode.h"

enum {
  // A record ends at either of these, so that neither writing nor reading needs much memory.
  BATCH_ENTRIES = 4096,
  BATCH_BYTES = 1 << 20,

  MAX_REMEMBERED_DETAILS = 500000, // Later ones are sent again with each sample.
};

// Messages.

static void *new_message(Encoder *encoder, const ProtobufCMessageDescriptor *descriptor) {
  void *message = pool_allocate(&encoder->pool, descriptor->sizeof_message);
  protobuf_c_message_init(descriptor, message);
  return message;
}

// Makes room in a repeated field, to which APPEND() then adds.
#define RESERVE(encoder, message, field, count) \
  ((message)->field = pool_allocate(&(encoder)->pool, (count) * sizeof *(message)->field))
#define APPEND(message, field, value) ((message)->field[(message)->n_##field++] = (value))

// Makes a repeated field of an ARRAY, with a function for one item.
#define ENCODE_ALL(encoder, message, field, array, encode)         \
  do {                                                             \
    RESERVE(encoder, message, field, (array).count);               \
    for (size_t at = 0; at < (array).count; at++)                  \
      APPEND(message, field, encode(encoder, &(array).items[at])); \
  } while (0)

static void send(Encoder *encoder, Sonde__Record__ContentCase kind, void *content) {
  Sonde__Record record = SONDE__RECORD__INIT;
  record.content_case = kind;
  record.start = content; // The union's members are all pointers to messages.
  framer_put(&encoder->framer, &encoder->pool, &record);
  pool_empty(&encoder->pool);
}

static char *text_of(Encoder *encoder, const char *text) {
  text = pool_utf8(&encoder->pool, text ? text : "");
  encoder->pool.bytes += strlen(text);
  return (char *)text;
}

static Sonde__Position *position_of(Encoder *encoder, Position position) {
  if (position == NO_POSITION)
    return NULL;
  Sonde__Position *message = new_message(encoder, &sonde__position__descriptor);
  message->source_or_none = position_source(position);
  message->line = position_line(position);
  message->column = position_column(position);
  return message;
}

static uint32_t or_none(uint32_t index) {
  return index == NO_INDEX ? 0 : index + 1;
}

static uint64_t step_to(uint64_t *last, uint64_t value) {
  uint64_t step = value - *last;
  *last = value;
  return step;
}

static uint64_t microseconds(uint64_t time) {
  return (time + NANOSECONDS_PER_MICROSECOND - 1) / NANOSECONDS_PER_MICROSECOND;
}

// The entries of an array that one record is to hold.
typedef struct Batch {
  size_t *next; // It moves on as they are taken.
  size_t end;
} Batch;

static size_t batch_size(Batch batch) {
  return batch.end - *batch.next;
}

// For entries that hold text, and so may be of any size.
static bool has_more(const Encoder *encoder, Batch batch, size_t taken) {
  return *batch.next < batch.end && (taken == 0 || encoder->pool.bytes < BATCH_BYTES);
}

#define ENCODE_BATCH(encoder, message, items, batch, encode)                  \
  do {                                                                        \
    RESERVE(encoder, message, entries, batch_size(batch));                    \
    while (has_more(encoder, batch, (message)->n_entries))                    \
      APPEND(message, entries, encode(encoder, &(items)[(*(batch).next)++])); \
  } while (0)

// A message with room in each of its columns.
static void *new_columns(Encoder *encoder, const ProtobufCMessageDescriptor *descriptor,
                         size_t rows) {
  char *message = new_message(encoder, descriptor);
  for (size_t i = 0; i < descriptor->n_fields; i++) {
    if (descriptor->fields[i].label != PROTOBUF_C_LABEL_REPEATED)
      continue;
    void *column = pool_allocate(&encoder->pool, rows * sizeof(uint64_t));
    memcpy(message + descriptor->fields[i].offset, &column, sizeof column);
  }
  return message;
}

static void append_position(Sonde__Positions *columns, Position *last, Position position) {
  APPEND(columns, source_or_none_step, position_source(position) - position_source(*last));
  APPEND(columns, line_step, position_line(position) - position_line(*last));
  APPEND(columns, column_step, position_column(position) - position_column(*last));
  *last = position;
}

// The run.

static void send_start(Encoder *encoder, const Profile *profile) {
  Sonde__Start start = SONDE__START__INIT;
  start.title = text_of(encoder, profile->title);
  start.started_at = profile->started_at;
  start.mode = mode_numbering.numbers[profile->mode];
  start.hz = profile->hz;
  start.clock = clock_numbering.numbers[profile->clock];
  start.clock_refusal = profile->clock_refusal;
  send(encoder, SONDE__RECORD__CONTENT_START, &start);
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
  send(encoder, SONDE__RECORD__CONTENT_PROGRESS, &progress);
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

// The code.

// The length of a piece of text that one record can hold, and that ends between characters.
static size_t piece_length(const char *text) {
  size_t length = strnlen(text, BATCH_BYTES);
  while (length > 1 && is_utf8_continuation(text[length]))
    length--;
  return length;
}

static void send_source_piece(Encoder *encoder, const SourceText *source, size_t index) {
  Sonde__Source message = SONDE__SOURCE__INIT;
  message.index = index;
  if (index == encoder->source_lengths.count) {
    ARRAY_PUSH(encoder->source_lengths, 0);
    message.name = text_of(encoder, source->name);
  }
  size_t *sent = &encoder->source_lengths.items[index];
  size_t length = piece_length(source->text + *sent);
  message.text =
      text_of(encoder, obstack_copy0(&encoder->pool.stack, source->text + *sent, length));
  *sent += length;
  send(encoder, SONDE__RECORD__CONTENT_SOURCE, &message);
}

static void send_sources(Encoder *encoder, const Listings *listings) {
  for (size_t i = 0; i < listings->sources.count; i++) {
    const SourceText *source = &listings->sources.items[i];
    while (i == encoder->source_lengths.count || source->text[encoder->source_lengths.items[i]])
      send_source_piece(encoder, source, i);
  }
}

static void *encode_procedure(Encoder *encoder, const Procedure *procedure) {
  Sonde__Procedures__Procedure *message =
      new_message(encoder, &sonde__procedures__procedure__descriptor);
  message->kind = procedure_kind_numbering.numbers[procedure->kind];
  message->name = text_of(encoder, procedure->name);
  message->path = text_of(encoder, procedure->path);
  message->file = text_of(encoder, procedure->file);
  message->position = position_of(encoder, procedure->position);
  return message;
}

static void send_procedures(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Procedures message = SONDE__PROCEDURES__INIT;
  ENCODE_BATCH(encoder, &message, profile->procedures.items, batch, encode_procedure);
  send(encoder, SONDE__RECORD__CONTENT_PROCEDURES, &message);
}

static void *encode_clause(Encoder *encoder, const Clause *clause) {
  size_t count = clause->lines.count;
  Sonde__Clauses__Clause *message =
      new_columns(encoder, &sonde__clauses__clause__descriptor, count);
  message->procedure = clause->procedure;
  message->positions = new_columns(encoder, &sonde__positions__descriptor, count);
  Position position = NO_POSITION;
  uint64_t pc = 0;
  for (size_t i = 0; i < count; i++) {
    const BytecodeLine *line = &clause->lines.items[i];
    append_position(message->positions, &position, line->position);
    APPEND(message, pc_step, step_to(&pc, line->pc));
    APPEND(message, opcode, text_of(encoder, line->opcode));
    APPEND(message, text, text_of(encoder, line->text));
  }
  return message;
}

static void send_clauses(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Clauses message = SONDE__CLAUSES__INIT;
  ENCODE_BATCH(encoder, &message, profile->listings.clauses.items, batch, encode_clause);
  send(encoder, SONDE__RECORD__CONTENT_CLAUSES, &message);
}

static void *encode_contour_line(Encoder *encoder, const ContourLine *line) {
  Sonde__Units__ContourLine *message =
      new_message(encoder, &sonde__units__contour_line__descriptor);
  message->depth = line->depth;
  message->procedure = line->procedure;
  message->clause_or_none = or_none(line->clause);
  message->position = position_of(encoder, line->position);
  return message;
}

static void *encode_exit(Encoder *encoder, const ExitLine *line) {
  Sonde__Units__Exit *message = new_message(encoder, &sonde__units__exit__descriptor);
  message->offset = line->offset;
  message->position = position_of(encoder, line->position);
  message->condition = text_of(encoder, line->condition);
  return message;
}

static Sonde__Units__Ir *encode_ir(Encoder *encoder, const IrLine *lines, size_t count) {
  Sonde__Units__Ir *message = new_columns(encoder, &sonde__units__ir__descriptor, count);
  message->positions = new_columns(encoder, &sonde__positions__descriptor, count);
  Position position = NO_POSITION;
  for (size_t i = 0; i < count; i++) {
    append_position(message->positions, &position, lines[i].position);
    APPEND(message, text, text_of(encoder, lines[i].text));
  }
  return message;
}

static void *encode_machine_code(Encoder *encoder, const MachineLine *lines, size_t count) {
  Sonde__Units__MachineCode *message =
      new_columns(encoder, &sonde__units__machine_code__descriptor, count);
  message->positions = new_columns(encoder, &sonde__positions__descriptor, count);
  Position position = NO_POSITION;
  uint64_t offset = 0;
  uint64_t procedure = 0;
  for (size_t i = 0; i < count; i++) {
    append_position(message->positions, &position, lines[i].position);
    APPEND(message, offset_step, step_to(&offset, lines[i].offset));
    APPEND(message, target_or_none, or_none(lines[i].target));
    APPEND(message, procedure_step, (int32_t)step_to(&procedure, lines[i].procedure));
    APPEND(message, text, text_of(encoder, lines[i].text));
  }
  return message;
}

static void *encode_unit(Encoder *encoder, const UnitListing *unit) {
  Sonde__Units__Unit *message = new_message(encoder, &sonde__units__unit__descriptor);
  message->number = unit->number;
  message->procedure = unit->procedure;
  message->clause_or_none = or_none(unit->clause);
  message->loop = position_of(encoder, unit->loop);
  message->bytes = unit->bytes;
  ENCODE_ALL(encoder, message, contour, unit->contour, encode_contour_line);
  ENCODE_ALL(encoder, message, exits, unit->exits, encode_exit);
  message->ir = encode_ir(encoder, unit->ir.items, unit->ir.count);
  message->machine_code =
      encode_machine_code(encoder, unit->machine_code.items, unit->machine_code.count);
  return message;
}

static void send_units(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Units message = SONDE__UNITS__INIT;
  ENCODE_BATCH(encoder, &message, profile->listings.units.items, batch, encode_unit);
  send(encoder, SONDE__RECORD__CONTENT_UNITS, &message);
}

static void *encode_jit_event(Encoder *encoder, const JitEvent *event) {
  Sonde__JitLog__Event *message = new_message(encoder, &sonde__jit_log__event__descriptor);
  message->time = event->time;
  message->kind = jit_event_numbering.numbers[event->kind];
  message->procedure = event->procedure;
  message->unit = event->unit;
  message->exit = event->exit;
  message->count = event->count;
  message->reason = text_of(encoder, event->reason);
  return message;
}

static void send_jit_log(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__JitLog message = SONDE__JIT_LOG__INIT;
  ENCODE_BATCH(encoder, &message, profile->listings.log.items, batch, encode_jit_event);
  send(encoder, SONDE__RECORD__CONTENT_JIT_LOG, &message);
}

static void *encode_location(Encoder *encoder, const Location *location) {
  Sonde__Locations__Location *message =
      new_message(encoder, &sonde__locations__location__descriptor);
  message->procedure = location->procedure;
  message->clause_or_none = or_none(location->clause);
  message->pc = location->pc;
  message->tier = tier_numbering.numbers[location->tier];
  message->unit = location->unit;
  message->inlined = location->inlined;
  message->position = position_of(encoder, location->position);
  return message;
}

static void send_locations(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Locations message = SONDE__LOCATIONS__INIT;
  ENCODE_BATCH(encoder, &message, profile->locations.items, batch, encode_location);
  send(encoder, SONDE__RECORD__CONTENT_LOCATIONS, &message);
}

static void send_contexts(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Contexts *message = new_columns(encoder, &sonde__contexts__descriptor, batch_size(batch));
  for (; *batch.next < batch.end; ++*batch.next) {
    const Context *context = &profile->contexts.nodes.items[*batch.next];
    APPEND(message, parent_distance, *batch.next - context->parent);
    APPEND(message, location, context->location);
  }
  send(encoder, SONDE__RECORD__CONTENT_CONTEXTS, message);
}

static char *encode_zone(Encoder *encoder, char *const *name) {
  return text_of(encoder, *name);
}

static void send_zones(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Zones message = SONDE__ZONES__INIT;
  ENCODE_BATCH(encoder, &message, profile->timeline.zones.items, batch, encode_zone);
  send(encoder, SONDE__RECORD__CONTENT_ZONES, &message);
}

// What happened.

// Gives the sample's `detail_or_none`. If that is none, it adds the details to `added`.
static uint32_t detail_of(Encoder *encoder, uint32_t location, const Sample *sample,
                          Sonde__Details *added) {
  IndexKey key = {(uint64_t)location << 32 | sample->zone,
                  (uint64_t)sample->unit << 32 | (sample->offset * WORK_COUNT + sample->work)};
  uint32_t index;
  if (index_table_find(&encoder->details, key, &index))
    return or_none(index);
  while (encoder->detail_counts.count <= location)
    ARRAY_PUSH(encoder->detail_counts, 0);
  index = encoder->detail_counts.items[location]++;
  if (encoder->details.count < MAX_REMEMBERED_DETAILS)
    index_table_add(&encoder->details, key, index);
  APPEND(added, work, work_numbering.numbers[sample->work]);
  APPEND(added, zone, sample->zone);
  APPEND(added, unit, sample->unit);
  APPEND(added, offset, sample->offset);
  return or_none(NO_INDEX);
}

static void send_samples(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Samples *message = new_columns(encoder, &sonde__samples__descriptor, batch_size(batch));
  message->new_details = new_columns(encoder, &sonde__details__descriptor, batch_size(batch));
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
  }
  send(encoder, SONDE__RECORD__CONTENT_SAMPLES, message);
}

static void send_allocations(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Allocations *message =
      new_columns(encoder, &sonde__allocations__descriptor, batch_size(batch));
  Allocation last = {0};
  while (*batch.next < batch.end) {
    const Allocation *allocation = &profile->timeline.allocations.items[(*batch.next)++];
    APPEND(message, microsecond_step, step_to(&last.time, microseconds(allocation->time)));
    APPEND(message, bytes_step, step_to(&last.bytes, allocation->bytes));
    APPEND(message, objects, allocation->objects);
    APPEND(message, context, allocation->context);
    APPEND(message, zone, allocation->zone);
    APPEND(message, merged, allocation->merged);
  }
  send(encoder, SONDE__RECORD__CONTENT_ALLOCATIONS, message);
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
  send(encoder, SONDE__RECORD__CONTENT_COLLECTIONS, message);
}

static void send_events(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__TraceEvents *message =
      new_columns(encoder, &sonde__trace_events__descriptor, batch_size(batch));
  uint64_t time = 0;
  uint64_t depth = 0;
  while (has_more(encoder, batch, message->n_kind)) {
    const TraceEvent *event = &profile->timeline.events.items[(*batch.next)++];
    APPEND(message, time_step, step_to(&time, event->time));
    APPEND(message, kind, trace_event_numbering.numbers[event->kind]);
    APPEND(message, depth_step, (int32_t)step_to(&depth, event->depth));
    APPEND(message, procedure_or_none, or_none(event->procedure));
    APPEND(message, text, text_of(encoder, profile->timeline.texts.items + event->text));
  }
  send(encoder, SONDE__RECORD__CONTENT_TRACE_EVENTS, message);
}

static void send_call_counts(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__CallCounts *message =
      new_columns(encoder, &sonde__call_counts__descriptor, batch_size(batch));
  for (; *batch.next < batch.end; ++*batch.next) {
    APPEND(message, procedure, *batch.next);
    APPEND(message, calls, profile->procedures.items[*batch.next].calls);
  }
  send(encoder, SONDE__RECORD__CONTENT_CALL_COUNTS, message);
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
      {send_samples, &news.samples, timeline->samples.count},
      {send_allocations, &news.allocations, timeline->allocations.count},
      {send_collections, &news.collections, timeline->collections.count},
      {send_events, &done->events, timeline->events.count},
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
                                .zones = NO_ZONE + 1}};
  framer_init(&encoder->framer, sink);
  pool_init(&encoder->pool);
}

void encoder_free(Encoder *encoder) {
  framer_free(&encoder->framer);
  pool_free(&encoder->pool);
  free(encoder->source_lengths.items);
  index_table_free(&encoder->details);
  free(encoder->detail_counts.items);
}
