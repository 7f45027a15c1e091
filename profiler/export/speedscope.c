// speedscope's format: a profile of the calls, if they were traced, and one for each measure, in
// order of time. A frame's index is its procedure's.

#include "profiler/export/calls.h"
#include "profiler/export/names.h"
#include "profiler/export/stacks.h"

static const char *const units[] = {[MEASURE_TIME] = "nanoseconds",
                                    [MEASURE_SAMPLES] = "none",
                                    [MEASURE_BYTES] = "bytes",
                                    [MEASURE_OBJECTS] = "none"};

static void write_frames(Export *export) {
  const char *const *names = procedure_names(export, SPELLING_EXACT);
  begin_json_array(export);
  for (size_t i = 0; i < export->profile->procedures.count; i++) {
    const Procedure *procedure = &export->profile->procedures.items[i];
    begin_json_item(export);
    write_json(export, procedure->file
                           ? json_pack("{ss ss si si}", "name", names[i], "file", procedure->file,
                                       "line", position_line(procedure->position), "col",
                                       position_column(procedure->position))
                           : json_pack("{ss}", "name", names[i]));
  }
  end_json_array(export);
}

static void begin_profile(Export *export, const char *type, const char *name, const char *unit,
                          uint64_t end) {
  WRITE_FORMATTED(export,
                  "{\"type\":\"%s\",\"name\":\"%s%s\",\"unit\":\"%s\",\"startValue\":0,"
                  "\"endValue\":%" PRIu64 ",",
                  type, name, export->profile->damage ? " (partial)" : "", unit, end);
}

// Samples.

// Observations that follow one another with the same stack.
typedef struct Run {
  StackId stack;
  uint64_t amount;
  size_t end; // The index of the observation after it.
} Run;

// Its amount is 0 if there is none.
static Run run_from(const Export *export, const Stacks *stacks, Measure measure, size_t start) {
  Run run = {.end = start};
  for (; run.end < observation_count(export->profile); run.end++) {
    Observation observation = observation_at(export->profile, run.end);
    if (observation.weight.of[measure] == 0)
      continue;
    if (run.amount > 0 && run.stack != stacks->of_context[observation.context])
      break;
    run.stack = stacks->of_context[observation.context];
    run.amount += observation.weight.of[measure];
  }
  return run;
}

static void write_sampled(Export *export, const Stacks *stacks, Measure measure) {
  begin_profile(export, "sampled", measure_names[measure], units[measure],
                export->total.of[measure]);
  write_text(export, "\"samples\":");
  begin_json_array(export);
  for (Run run = {0}; (run = run_from(export, stacks, measure, run.end)).amount > 0;) {
    begin_json_item(export);
    StackPath path = stack_path(stacks, run.stack);
    for (size_t i = 0; i < path.depth; i++)
      WRITE_FORMATTED(export, i == 0 ? "[%u" : ",%u",
                      stacks->nodes.items[path.frames[i]].procedure);
    write_text(export, "]");
  }
  end_json_array(export);

  write_text(export, ",\"weights\":");
  begin_json_array(export);
  for (Run run = {0}; (run = run_from(export, stacks, measure, run.end)).amount > 0;) {
    begin_json_item(export);
    WRITE_FORMATTED(export, "%" PRIu64, run.amount);
  }
  end_json_array(export);
  write_text(export, "}");
}

// Calls.

static void write_event(Export *export, char type, uint64_t time, const TraceEvent *call) {
  begin_json_item(export);
  WRITE_FORMATTED(export, "{\"type\":\"%c\",\"frame\":%u,\"at\":%" PRIu64 "}", type,
                  call->procedure, time);
}

static void open_frame(void *export, uint64_t time, const TraceEvent *call) {
  write_event(export, 'O', time, call);
}

static void close_frame(void *export, uint64_t time, const TraceEvent *call,
                        UNUSED const TraceEvent *cause) {
  write_event(export, 'C', time, call);
}

static void write_evented(Export *export) {
  begin_profile(export, "evented", "calls", units[MEASURE_TIME], calls_end(export->profile));
  write_text(export, "\"events\":");
  begin_json_array(export);
  visit_calls(export, (CallVisitor){open_frame, close_frame, .client = export});
  end_json_array(export);
  write_text(export, "}");
}

static void write_speedscope(Export *export) {
  write_text(export, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                     "\"exporter\":\"sonde\",\"name\":");
  write_json(export, json_string(profile_title(export->profile)));
  write_text(export, ",\n\"shared\":{\"frames\":");
  write_frames(export);
  write_text(export, "},\n\"profiles\":[");
  bool has_calls = export->profile->timeline.events.count > 0;
  if (has_calls)
    write_evented(export);
  Measures measures = present_measures(export);
  Stacks stacks = merge_stacks(export, STACKS_OF_PROCEDURES);
  for (size_t i = 0; i < measures.count; i++) {
    write_text(export, has_calls || i > 0 ? ",\n" : "");
    write_sampled(export, &stacks, measures.items[i]);
  }
  write_text(export, "]}\n");
}

const Format speedscope_format = {write_speedscope, CONTENT_STACKS | CONTENT_CALLS, MEASURE_TIME,
                                  .is_binary = false};
