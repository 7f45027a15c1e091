#include "profiler/recording/trace_capture.h"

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

static void add_event(Vm *vm, LineConsumer *consumer, const Trace *trace, const TraceLine *line) {
  TraceCapture *tracing = (TraceCapture *)consumer;
  ProfileCapture capture = tracing->capture;
  Timeline *timeline = &capture.profile->timeline;
  if (timeline->texts.length > MAX_TEXT_BYTES)
    return;
  TraceEvent event = {
      .time = profile_now(capture.profile),
      .kind = line->kind,
      .depth = (uint32_t)line->depth,
      .procedure = line->code ? recorder_procedure(capture.recorder, line->code) : NO_INDEX,
      .thread = recorder_thread(capture.recorder),
  };
  size_t length;
  const char *text = trace_line_body(vm, trace, line, &length);
  timeline_add_event(timeline, event, text, length);
  if ((line->depth > 0 || names_thread(line)) && !trace_body_fits(trace, line, text)) {
    text = trace_line_fitted_body(vm, trace, line, &length);
    if (length > 0)
      timeline_add_fitted_text(timeline, text, length);
  }

  if (capture.writer &&
      (rate_limit_allows(&tracing->prompt_writes, event.time) ||
       timeline->events.count >= WAITING_EVENTS || timeline->texts.length >= WAITING_TEXT_BYTES))
    writer_catch_up(capture.writer, capture.profile);
  recorder_note_news(capture.recorder, event.time);
}

static Value destination(Vm *vm, TraceCapture *tracing) {
  *tracing = (TraceCapture){.consumer.put = add_event, .prompt_writes.period = PROMPT_WRITE_PERIOD};
  return make_line_consumer(vm, &tracing->consumer);
}

Value make_recorded_trace(Vm *vm, const OptionValues *options, TraceCapture *tracing) {
  if (option_given(options, TRACE_PORT))
    raise_error_at(vm, options->place[TRACE_PORT], ERROR_GENERAL, VALUE_NULL,
                   "a trace that is recorded is not printed, so it takes no port");
  if (option_value(options, TRACE_LAST, VALUE_FALSE) != VALUE_FALSE)
    raise_error_at(vm, options->place[TRACE_LAST], ERROR_GENERAL, VALUE_NULL,
                   "a trace that is recorded keeps every line, so it takes no `last`");
  TraceOption late = option_awaiting_ends(options);
  if (late != TRACE_OPTION_COUNT)
    raise_error_at(vm, options->place[late], ERROR_GENERAL, VALUE_NULL,
                   "a trace that is recorded keeps calls as they are made, so it takes no `%s`",
                   trace_options[late].name);
  return make_trace(vm, options, destination(vm, tracing));
}
