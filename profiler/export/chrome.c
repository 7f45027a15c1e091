// Chrome's trace events, for Perfetto and DevTools. Each kind of thing is a thread of its own,
// and each of the program's threads has its own calls, samples and zones.
//
// Readers sort events by time, in floating point, and drop a span that seems to outlast its parent.
// So no two events of a thread have the same time: the later moves on by a nanosecond.

#include "profiler/export/calls.h"
#include "profiler/export/names.h"
#include "profiler/export/stacks.h"
#include "vm/api/values.h"

// X(ID, name)
#define TRACKS(X)               \
  X(CALLS, "calls")             \
  X(SAMPLES, "samples")         \
  X(ZONES, "zones")             \
  X(COLLECTIONS, "collections") \
  X(OPTIMISER, "optimiser")

typedef enum Track {
#define X(id, name) TRACK_##id,
  TRACKS(X)
#undef X
  TRACK_COUNT
} Track;

static const char *const track_names[] = {
#define X(id, name) name,
    TRACKS(X)
#undef X
};

enum {
  // Samples are laid end to end, until they are this far behind the clock: the program waited.
  IDLE_NANOSECONDS = 5000000,
};

typedef struct Writer {
  Export *export;
  const char *const *names; // Of procedures, as JSON.
  Track track;              // That is being written,
  uint64_t last_time;       // and the time of its last event.
  int first_tid;            // Of the tracks of the program's thread that is being written,
  const char *thread;       // and its title; or null.
  Stacks stacks;
} Writer;

static int tid_of(const Writer *writer) {
  return writer->first_tid + (int)writer->track;
}

// Events.

static void write_metadata(const Writer *writer, const char *name, const char *value) {
  begin_json_item(writer->export);
  write_json(writer->export,
             json_pack("{ss ss ss si si si s{ss}}", "ph", "M", "name", name, "cat", "__metadata",
                       "pid", 1, "tid", tid_of(writer), "ts", 0, "args", "name", value));
}

static void begin_track(Writer *writer, Track track) {
  writer->track = track;
  writer->last_time = 0;
  write_metadata(writer, "thread_name",
                 writer->thread ? scratch_printf(writer->export->vm, "%s: %s", writer->thread,
                                                 track_names[track])
                                : track_names[track]);
}

// Writes all but the members of its `args`. `name` is JSON.
static void begin_event(Writer *writer, char phase, const char *name, uint64_t time) {
  writer->last_time = time = time > writer->last_time ? time : writer->last_time + 1;
  begin_json_item(writer->export);
  write_text(writer->export, "{\"name\":");
  write_text(writer->export, name);
  WRITE_FORMATTED(writer->export,
                  ",\"cat\":\"%s\",\"ph\":\"%c\",\"pid\":1,\"tid\":%d,\"ts\":%" PRIu64 ".%03" PRIu64
                  ",\"args\":{",
                  track_names[writer->track], phase, tid_of(writer),
                  time / NANOSECONDS_PER_MICROSECOND, time % NANOSECONDS_PER_MICROSECOND);
}

static void end_event(const Writer *writer) {
  write_text(writer->export, "}}");
}

// It has one argument, or none if `key` is null.
static void write_event(Writer *writer, char phase, const char *name, uint64_t time,
                        const char *key, const char *text) {
  begin_event(writer, phase, name, time);
  if (key) {
    WRITE_FORMATTED(writer->export, "\"%s\":", key);
    write_json(writer->export, json_string(text));
  }
  end_event(writer);
}

static const char *quoted(const Writer *writer, const char *text) {
  return json_text(writer->export, json_string(text));
}

// Calls.

static const char *line_of(const Writer *writer, const TraceEvent *event) {
  return writer->export->profile->timeline.texts.bytes + event->text;
}

static void begin_call(void *client, uint64_t time, const TraceEvent *call) {
  Writer *writer = client;
  bool is_resumed = call->kind == LINE_RETURN;
  write_event(writer, 'B', writer->names[call->procedure], time,
              is_resumed ? "resumed-by" : line_kind_names[call->kind],
              is_resumed ? line_kind_names[LINE_REENTRY] : line_of(writer, call));
}

// A raise unwinds with no line of its own, and its handler may have had lines since it came.
static const char *ending_of(const TraceEvent *cause) {
  if (!cause)
    return "end of trace";
  bool ends_frames = cause->kind == LINE_TAIL_CALL || cause->kind >= LINE_RAISE;
  return line_kind_names[ends_frames ? cause->kind : LINE_RAISE];
}

static void end_call(void *client, uint64_t time, const TraceEvent *call, const TraceEvent *cause) {
  Writer *writer = client;
  bool returns = is_return_of(cause, call);
  write_event(writer, 'E', writer->names[call->procedure], time, returns ? "return" : "ended-by",
              returns ? line_of(writer, cause) : ending_of(cause));
}

static void note_line(void *client, const TraceEvent *event) {
  Writer *writer = client;
  write_event(writer, 'I', quoted(writer, line_kind_names[event->kind]), event->time, "line",
              line_of(writer, event));
}

// Samples. A span lasts for as long as its frame, or its zone, is in each sample.

typedef struct Chart {
  Writer *writer;
  const char *const *names; // As JSON.
  ARRAY(uint32_t) open;     // Indices into `names`, oldest first.
  uint64_t now;             // The end of the last sample.
} Chart;

static void close_spans(Chart *chart, size_t kept) {
  while (chart->open.count > kept)
    write_event(chart->writer, 'E', chart->names[chart->open.items[--chart->open.count]],
                chart->now, NULL, NULL);
}

// Makes the span at `depth` one of this name, if it is not already.
static void continue_span(Chart *chart, size_t depth, uint32_t name) {
  if (depth < chart->open.count && chart->open.items[depth] == name)
    return;
  close_spans(chart, depth);
  write_event(chart->writer, 'B', chart->names[name], chart->now, NULL, NULL);
  SCRATCH_PUSH(chart->writer->export->vm, chart->open, name);
}

static void skip_idle_time(Chart *chart, const Sample *sample) {
  if (sample->time > chart->now + sample->nanoseconds + IDLE_NANOSECONDS) {
    close_spans(chart, 0);
    chart->now = sample->time - sample->nanoseconds;
  }
}

static void write_samples(Writer *writer) {
  const Timeline *timeline = &writer->export->profile->timeline;
  const Stacks stacks = writer->stacks;
  Chart chart = {writer, .names = writer->names};
  begin_track(writer, TRACK_SAMPLES);
  for (size_t i = 0; i < timeline->samples.count; i++) {
    const Sample *sample = &timeline->samples.items[i];
    StackPath path = stack_path(&stacks, stacks.of_context[sample->context]);
    skip_idle_time(&chart, sample);
    for (size_t depth = 0; depth < path.depth; depth++)
      continue_span(&chart, depth, stacks.nodes.items[path.frames[depth]].procedure);
    close_spans(&chart, path.depth);
    chart.now += sample->nanoseconds;
  }
  close_spans(&chart, 0);
}

static void write_zones(Writer *writer) {
  Vm *vm = writer->export->vm;
  const Timeline *timeline = &writer->export->profile->timeline;
  const char **names = SCRATCH(vm, const char *, timeline->zones.count);
  for (size_t i = 0; i < timeline->zones.count; i++)
    names[i] = lasting_json_string(writer->export,
                                   scratch_printf(vm, "zone %s", timeline->zones.items[i]));
  Chart chart = {writer, .names = names};
  begin_track(writer, TRACK_ZONES);
  for (size_t i = 0; i < timeline->samples.count; i++) {
    const Sample *sample = &timeline->samples.items[i];
    skip_idle_time(&chart, sample);
    continue_span(&chart, 0, sample->zone);
    chart.now += sample->nanoseconds;
  }
  close_spans(&chart, 0);
}

// The runtime.

static void write_heap_size(Writer *writer, uint64_t time, uint64_t bytes) {
  begin_event(writer, 'C', "\"heap\"", time);
  WRITE_FORMATTED(writer->export, "\"bytes\":%" PRIu64, bytes);
  end_event(writer);
}

static void write_collection(Writer *writer, const GcEvent *collection) {
  const char *name = collection->major ? "\"major collection\"" : "\"minor collection\"";
  uint64_t end = collection->time + collection->nanoseconds;
  begin_event(writer, 'B', name, collection->time);
  WRITE_FORMATTED(writer->export, "\"bytes-before\":%" PRIu64 ",\"bytes-after\":%" PRIu64,
                  collection->bytes_before, collection->bytes_after);
  end_event(writer);
  write_heap_size(writer, collection->time, collection->bytes_before);
  write_event(writer, 'E', name, end, NULL, NULL);
  write_heap_size(writer, end, collection->bytes_after);
}

static void write_jit_event(Writer *writer, const JitEvent *event) {
  writer->last_time = 0; // The log is not in order of time, and has no spans.
  begin_event(writer, 'I', quoted(writer, jit_event_name(event->kind)), event->time);
  WRITE_FORMATTED(writer->export,
                  "\"procedure\":%s,\"unit\":%u,\"reason\":", writer->names[event->procedure],
                  event->unit);
  write_json(writer->export, json_string(event->reason ? event->reason : ""));
  end_event(writer);
}

static void write_thread(Export *export, const char *title, void *context) {
  Writer *writer = context;
  const Timeline *timeline = &export->profile->timeline;
  writer->thread = title;
  if (timeline->events.count > 0) {
    begin_track(writer, TRACK_CALLS);
    visit_calls(writer->export, (CallVisitor){begin_call, end_call, note_line, writer});
  }
  if (timeline->samples.count > 0)
    write_samples(writer);
  if (timeline->samples.count > 0 && timeline->zones.count > NO_ZONE + 1)
    write_zones(writer);
  writer->first_tid += TRACK_COUNT;
}

static void write_tracks(Writer *writer) {
  const Timeline *timeline = &writer->export->profile->timeline;
  const Listings *listings = &writer->export->profile->listings;
  for_each_thread(writer->export, write_thread, writer);
  writer->first_tid = 1;
  writer->thread = NULL;
  if (timeline->collections.count > 0)
    begin_track(writer, TRACK_COLLECTIONS);
  for (size_t i = 0; i < timeline->collections.count; i++)
    write_collection(writer, &timeline->collections.items[i]);
  if (listings->log.count > 0)
    begin_track(writer, TRACK_OPTIMISER);
  for (size_t i = 0; i < listings->log.count; i++)
    write_jit_event(writer, &listings->log.items[i]);
}

static void write_chrome(Export *export) {
  Writer writer = {export, .names = procedure_names(export, SPELLING_CHROME), .first_tid = 1,
                   .stacks = merge_stacks(export, STACKS_OF_PROCEDURES)};
  write_text(export, "{\"traceEvents\":");
  begin_json_array(export);
  write_metadata(&writer, "process_name", profile_title(export->profile));
  write_tracks(&writer);
  end_json_array(export);
  write_text(export, ",\n\"displayTimeUnit\":\"ns\",\"otherData\":");
  write_json(export, json_pack("{ss*}", "partial", export->profile->damage));
  write_text(export, "}\n");
}

const Format chrome_format = {write_chrome, CONTENT_TIMES | CONTENT_CALLS, MEASURE_TIME,
                              .is_binary = false};
