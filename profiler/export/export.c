// The table of formats, and the checks that come before any is written.

#include "profiler/export/retainer_stacks.h"
#include "profiler/export/stacks.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

const char *const export_format_names[] = {
#define X(name) #name,
    EXPORT_FORMATS(X)
#undef X
        NULL};

static const Format *const formats[] = {
#define X(name) &name##_format,
    EXPORT_FORMATS(X)
#undef X
};

const char *const measure_names[] = {
#define X(id, name) name,
    MEASURES(X)
#undef X
        NULL};

static Weight total_weight(const Profile *profile) {
  Weight total = {0};
  for (size_t i = 0; i < observation_count(profile); i++)
    weight_add(&total, observation_at(profile, i).weight);
  return total;
}

// It never turns from time to bytes or back, whatever chanced to be sampled: a reader may not see.
static Measure default_measure(const Export *export, const Format *format) {
  if (export->profile->mode == MODE_ALLOC || export->profile->mode == MODE_HEAP)
    return MEASURE_BYTES;
  return export->total.of[format->measure] > 0 ? format->measure : MEASURE_TIME;
}

static unsigned contents_of(const Export *export) {
  const Timeline *timeline = &export->profile->timeline;
  return CONTENT_ANYTHING | (present_measures(export).count > 0 ? CONTENT_STACKS : 0) |
         (timeline->samples.count + timeline->collections.count > 0 ? CONTENT_TIMES : 0) |
         (timeline->events.count > 0 ? CONTENT_CALLS : 0) |
         (export->profile->heap.objects.count > 0 ? CONTENT_OBJECTS : 0);
}

static const char *why_census_is_empty(const Profile *profile, const Format *format) {
  if (profile->damage)
    return "too little of the heap comes before the damage";
  if (format->contents & CONTENT_OBJECTS)
    return "its objects were left out; `sonde heap --objects` keeps them, memory allowing";
  return format->contents & CONTENT_STACKS ? "no object that was sampled is alive"
                                           : "it is of the heap; for Chrome, use heapsnapshot";
}

static const char *why_empty(const Profile *profile, const Format *format) {
  if (profile->mode == MODE_HEAP)
    return why_census_is_empty(profile, format);
  if (format->contents & CONTENT_OBJECTS)
    return "it is not of the heap; make one with `sonde heap -o REC FILE`";
  if (profile->timeline.events.count > 0)
    return "it is a call trace, with no samples; chrome, speedscope and json show traces";
  if (profile->damage)
    return "no sample or call comes before the damage";
  return profile->mode == MODE_TRACE ? "no call was traced" : "the run was too short to sample";
}

static void check_request(const Export *export, ExportRequest request) {
  Vm *vm = export->vm;
  const Format *format = formats[request.format];
  const char *name = export_format_names[request.format];
  bool has_measure = request.measure != DEFAULT_MEASURE;
  if (has_measure && !(format->contents & CONTENT_STACKS))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "--measure does not apply to --format %s", name);
  if (request.by_site &&
      (export->profile->mode != MODE_HEAP || !(format->contents & CONTENT_STACKS)))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "--sites applies only to a recording of the heap, in a format of stacks");
  if (format->is_binary && !request.path && port_is_terminal(standard_output(vm)))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "--format %s is binary; give -o FILE", name);
  if (!(format->contents & contents_of(export)))
    raise_error(vm, ERROR_FILE, VALUE_NULL, "the recording has nothing for --format %s: %s", name,
                why_empty(export->profile, format));
  bool shows_calls = format->contents & contents_of(export) & CONTENT_CALLS;
  bool needs_measure = has_measure || ((format->contents & CONTENT_STACKS) && !shows_calls);
  if (needs_measure && export->total.of[export->measure] == 0)
    raise_error(vm, ERROR_FILE, VALUE_NULL, "the recording has nothing for --measure %s: %s",
                measure_names[export->measure],
                export->profile->mode == MODE_HEAP ? "it is of the heap"
                : export->measure < MEASURE_BYTES  ? "the run was too short to sample"
                                                   : "no allocation was sampled");
}

typedef struct Job {
  Export export;
  const Format *format;
} Job;

static void write_to_port(UNUSED Vm *vm, Port *port, void *context) {
  Job *job = context;
  job->export.port = port;
  job->format->write(&job->export);
}

static const Profile *with_stacks(Vm *vm, const Profile *profile, bool by_site) {
  return profile->mode == MODE_HEAP && !by_site ? retainers_as_stacks(vm, profile) : profile;
}

void export_profile(Vm *vm, const Profile *profile, ExportRequest request) {
  if (formats[request.format]->contents & CONTENT_STACKS)
    profile = with_stacks(vm, profile, request.by_site);
  Job job = {{vm, profile, .total = total_weight(profile), .is_exact = request.is_exact,
              .json_text = scratch_sink(vm)},
             formats[request.format]};
  job.export.measure = request.measure == DEFAULT_MEASURE ? default_measure(&job.export, job.format)
                                                          : request.measure;
  check_request(&job.export, request);
  if (request.path)
    write_output_file(vm, request.path, FILE_PRIVATE, write_to_port, &job);
  else
    write_to_port(vm, standard_output(vm), &job);
}

void export_pprof(Vm *vm, const Profile *profile, Measure measure, bool by_site, Port *port) {
  profile = with_stacks(vm, profile, by_site);
  pprof_format.write(&(Export){vm, profile, port, total_weight(profile), .measure = measure});
}
