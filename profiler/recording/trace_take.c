#include "profiler/recording/trace_take.h"

enum {
  // A file is written to when this much is waiting.
  WAITING_EVENTS = 4096,
  WAITING_TEXT_BYTES = 1 << 20,

  // With no file, events past this much text are dropped.
  MAX_TEXT_BYTES = 1 << 30,

  // A program that hangs inside a built-in reaches no further update, and its last calls are the
  // ones that matter. So each event is written at once, if they come this many nanoseconds apart.
  PROMPT_WRITE_PERIOD = 10000000,
};

static const TraceEventKind event_kinds[] = {
#define X(kind, name) [LINE_##kind] = EVENT_##kind,
    LINE_KINDS(X)
#undef X
};

static void add_event(Vm *vm, TraceSink *sink, const Trace *trace, const TraceLine *line) {
  TraceTake *tracing = (TraceTake *)sink;
  Take take = tracing->take;
  Timeline *timeline = &take.profile->timeline;
  if (timeline->texts.count > MAX_TEXT_BYTES)
    return;
  TraceEvent event = {
      .time = profile_now(take.profile),
      .kind = line->tail ? EVENT_TAIL_CALL : event_kinds[line->kind],
      .depth = (uint32_t)line->depth,
      .procedure = line->code ? recorder_procedure(take.recorder, line->code) : NO_INDEX,
  };
  size_t length;
  const char *text = trace_line_body(vm, trace, line, &length);
  timeline_add_event(timeline, event, text, length);

  if (take.writer &&
      (ration_take(&tracing->prompt_writes, event.time) ||
       timeline->events.count >= WAITING_EVENTS || timeline->texts.count >= WAITING_TEXT_BYTES))
    writer_catch_up(take.writer, take.profile);
  recorder_note_news(take.recorder, event.time);
}

Value trace_take_destination(Vm *vm, TraceTake *tracing) {
  *tracing = (TraceTake){.sink.put = add_event, .prompt_writes.period = PROMPT_WRITE_PERIOD};
  return make_trace_sink(vm, &tracing->sink);
}

void trace_take_start(Vm *vm, TraceTake *tracing, Profile *profile, const char *path) {
  tracing->take = take_start(vm, profile, (RecorderSettings){.mode = MODE_TRACE}, path);
}
