// speedscope's format: a profile of the calls, if they were traced, and one for each measure, in
// order of time; and so for each thread. A frame's index is its procedure's.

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

// What each thread's profiles share.
typedef struct Profiles {
  Stacks stacks;
  Measures measures;
  const char *thread; // The title of the one that is being written, or null.
  bool has_begun;
} Profiles;

static void begin_profile(Export *export, Profiles *profiles, const char *type, const char *name,
                          const char *unit, uint64_t end) {
  const char *thread = profiles->thread;
  name = scratch_printf(export->vm, "%s%s%s%s", thread ? thread : "", thread ? ": " : "", name,
                        export->profile->damage ? " (partial)" : "");
  WRITE_FORMATTED(export,
                  "%s{\"type\":\"%s\",\"name\":%s,\"unit\":\"%s\",\"startValue\":0,"
                  "\"endValue\":%" PRIu64 ",",
                  profiles->has_begun ? ",\n" : "", type, lasting_json_string(export, name), unit,
                  end);
  profiles->has_begun = true;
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

static void write_sampled(Export *export, Profiles *profiles, Measure measure) {
  const Stacks *stacks = &profiles->stacks;
  uint64_t total = 0;
  for (size_t i = 0; i < observation_count(export->profile); i++)
    total += observation_at(export->profile, i).weight.of[measure];
  if (total == 0 && profiles->thread)
    return;
  begin_profile(export, profiles, "sampled", measure_names[measure], units[measure], total);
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

static void write_evented(Export *export, Profiles *profiles) {
  begin_profile(export, profiles, "evented", "calls", units[MEASURE_TIME],
                calls_end(export->profile));
  write_text(export, "\"events\":");
  begin_json_array(export);
  visit_calls(export, (CallVisitor){open_frame, close_frame, .client = export});
  end_json_array(export);
  write_text(export, "}");
}

static void write_thread(Export *export, const char *title, void *context) {
  Profiles *profiles = context;
  profiles->thread = title;
  if (export->profile->timeline.events.count > 0)
    write_evented(export, profiles);
  for (size_t i = 0; i < profiles->measures.count; i++)
    write_sampled(export, profiles, profiles->measures.items[i]);
}

static void write_speedscope(Export *export) {
  write_text(export, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                     "\"exporter\":\"sonde\",\"name\":");
  write_json(export, json_string(profile_title(export->profile)));
  write_text(export, ",\n\"shared\":{\"frames\":");
  write_frames(export);
  write_text(export, "},\n\"profiles\":[");
  Profiles profiles = {merge_stacks(export, STACKS_OF_PROCEDURES),
                       .measures = present_measures(export)};
  for_each_thread(export, write_thread, &profiles);
  write_text(export, "]}\n");
}

const Format speedscope_format = {write_speedscope, CONTENT_STACKS | CONTENT_CALLS, MEASURE_TIME,
                                  .is_binary = false};
