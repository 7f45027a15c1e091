#include "profiler/heap_profiler.h"

#include "profiler/heap/census.h"
#include "profiler/heap/holders.h"
#include "profiler/recording/capture.h"
#include "profiler/recording/recording.h"
#include "profiler/views/heap.h"
#include "profiler/views/screen.h"

#include <unistd.h>

enum {
  MOST_HOLDERS = 3, // Of one object, or of a full heap.
  FULL_HEAP_PARTS =
      4, // With less than this part of the limit alive, the limit was no leak's doing.
  VALUE_COLUMNS = 60,
};

static const char *const heap_views[] = {"retainers", "types", "sites", NULL};

const Option heap_options[] = {
    [HEAP_OBJECTS] = {"objects?", OPTION_BOOLEAN, "#t",
                      .summary = "keep each object, even past a million, to export"},
    [HEAP_STRINGS] = {"strings?", OPTION_BOOLEAN, "#t",
                      .summary = "keep the text of strings with the objects"},
    [HEAP_REPORT] = {"report?", OPTION_BOOLEAN, "#f",
                     .summary = "keep the profile, but print nothing"},
    [HEAP_VIEW] = {"view", OPTION_CHOICE, "types", "the view to print", .choices = heap_views},
    [HEAP_SINCE] = {"since", OPTION_BASE, "previous", "show what has grown since an earlier one",
                    .choices = base_words},
    [HEAP_ONLY] = {"only", OPTION_NAMES, "(cache <request>)",
                   .summary = "show only rows that have these names"},
    [HEAP_MATCH] = MATCH_OPTION,
    [HEAP_IN] = IN_OPTION,
    [HEAP_LIMIT] = ROW_LIMIT_OPTION,
    [HEAP_PORT] = PORT_OPTION,
    {0},
};

typedef struct HeapProfiler {
  bool is_rooted; // The two values are set, and are roots.
  Value last;     // The last census to be reported on; or #f.
  Value base;     // What the one that is being taken is to be compared with; or #f.

  char *title;       // Of the run that heap_profile_call() is making; or null.
  Profile *at_limit; // Taken at the latest error for the heap's limit; or null.
  CensusSettings limit_settings;
} HeapProfiler;

static void forget_limit(HeapProfiler *profiler) {
  if (profiler->at_limit)
    profile_free(profiler->at_limit);
  profiler->at_limit = NULL;
}

static void destroy_heap_profiler(Vm *vm, void *state) {
  HeapProfiler *profiler = state;
  forget_limit(profiler);
  free(profiler->title);
  heap_remove_root(vm, &profiler->base);
  heap_remove_root(vm, &profiler->last);
}

static HeapProfiler *heap_profiler_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(HeapProfiler), destroy_heap_profiler};
  HeapProfiler *profiler = vm_extension(vm, &class);
  if (!profiler->is_rooted) {
    *profiler = (HeapProfiler){true, .last = VALUE_FALSE, .base = VALUE_FALSE};
    heap_add_root(vm, &profiler->last);
    heap_add_root(vm, &profiler->base);
  }
  return profiler;
}

// Taking a census.

static CensusSettings census_settings(const OptionValues *options) {
  size_t most = option_boolean(options, HEAP_OBJECTS, false) ? SIZE_MAX : 0;
  return (CensusSettings){option_given(options, HEAP_OBJECTS) ? most : USUAL_MOST_OBJECTS,
                          option_boolean(options, HEAP_STRINGS, false)};
}

static _Noreturn void raise_no_memory(Vm *vm) {
  check_interrupt(vm);
  raise_error(vm, ERROR_FILE, VALUE_NULL, "there is not enough memory to go through the heap");
}

static Profile *titled(Vm *vm, Profile *profile, const char *title) {
  if (!profile)
    raise_no_memory(vm);
  profile->title = title ? must_copy_text(title) : NULL;
  return profile;
}

static void find_census_base(Vm *vm, HeapProfiler *profiler, ProfileRequest request) {
  Value given = option_value(request.options, HEAP_SINCE, VALUE_FALSE);
  if (is_fixnum(given) && profiler->last == VALUE_FALSE)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "there is no previous report on the heap to compare with");
  profiler->base = find_base(vm, given, profiler->last);
  if (profiler->base != VALUE_FALSE)
    check_base_of_census(vm, as_profile(profiler->base));
}

void heap_report(Vm *vm, ProfileRequest request, const Profile *profile, const Profile *base) {
  const OptionValues *options = request.options;
  if (!option_boolean(options, HEAP_REPORT, true))
    return;
  Report report = {.profile = profile,
                   .base = base,
                   .selection = {option_value(options, HEAP_ONLY, VALUE_NULL), VALUE_NULL,
                                 option_value(options, HEAP_MATCH, VALUE_NULL),
                                 option_value(options, HEAP_IN, VALUE_NULL)},
                   .subject = VALUE_FALSE,
                   .limit = (size_t)option_integer(options, HEAP_LIMIT, 0),
                   .port = checked_report_port(vm, option_value(options, HEAP_PORT, request.port)),
                   .from_shell = request.from_shell};
  size_t chosen = (size_t)fixnum_value(option_value(options, HEAP_VIEW, make_fixnum(0)));
  size_t view = 0;
  while (strcmp(view_names[view], heap_views[chosen]) != 0)
    view++;
  print_report(vm, report, view);
  port_flush(vm, report.port);
}

static Value keep_and_report(Vm *vm, HeapProfiler *profiler, ProfileRequest request,
                             Profile *profile) {
  profiler->last = wrap_profile(vm, titled(vm, profile, request.title));
  set_last_profile(vm, profiler->last);
  if (request.recording)
    recording_save(vm, profile, request.recording);
  heap_report(vm, request, profile,
              profiler->base == VALUE_FALSE ? NULL : as_profile(profiler->base));
  profiler->base = VALUE_FALSE;
  return profiler->last;
}

Value heap_profile(Vm *vm, ProfileRequest request) {
  HeapProfiler *profiler = heap_profiler_of(vm);
  find_census_base(vm, profiler, request);
  return keep_and_report(vm, profiler, request,
                         take_census(vm, census_settings(request.options), VALUE_FALSE));
}

// The recorder is there for its samples of allocation, so its clock is as slow as can be.
static Outcome call_with_sampling(Vm *vm, Value thunk, Value *port) {
  Profile *profile = profile_create();
  Value owner = wrap_profile(vm, profile);
  RecorderSettings settings = {MODE_ALLOC, .hz = 1, .spans_stops = true};
  ProfileCapture capture = capture_start(vm, profile, settings, NULL);
  heap_add_root(vm, &owner);
  heap_add_root(vm, port);
  Outcome outcome = vm_call(vm, thunk, 0, NULL);
  capture_stop(capture);
  heap_remove_root(vm, port);
  heap_remove_root(vm, &owner);
  return outcome;
}

Outcome heap_profile_call(Vm *vm, Value thunk, ProfileRequest request) {
  HeapProfiler *profiler = heap_profiler_of(vm);
  find_census_base(vm, profiler, request);
  CensusSettings settings = census_settings(request.options);
  settings.most_objects = request.recording ? settings.most_objects : 0;
  profiler->limit_settings = settings;
  free(profiler->title); // The caller's may be scratch memory, which the run will reuse.
  request.title = profiler->title = request.title ? must_copy_text(request.title) : NULL;
  Outcome outcome = call_with_sampling(vm, thunk, &request.port);
  if (!heap_can_be_surveyed(vm)) {
    port_write_c(
        vm, as_port(request.port),
        "sonde: the heap cannot be read: a built-in was stopped in the middle of its work\n");
    return outcome;
  }
  Profile *profile = NULL;
  if (outcome.kind == OUTCOME_RAISED && is_error_of_kind(outcome.value, ERROR_HEAP_LIMIT)) {
    profile = profiler->at_limit;
    profiler->at_limit = NULL;
  }
  keep_and_report(vm, profiler, request,
                  profile ? profile : take_census(vm, settings, outcome.continuation));
  vm->heap_limit_listener = NULL; // The report has said all that the error would.
  return outcome;
}

void heap_record(Vm *vm, ProfileRequest request, int descriptor) {
  Profile *profile = take_census(vm, census_settings(request.options), VALUE_FALSE);
  if (!profile)
    close(descriptor);
  writer_write_whole(vm, descriptor, titled(vm, profile, request.title));
  profile_free(profile);
}

// Why an object is alive.

static Report report_to(const Profile *profile, Port *port) {
  return (Report){profile,
                  .selection = EVERYTHING,
                  .subject = VALUE_FALSE,
                  .limit = MOST_HOLDERS,
                  .port = port,
                  .columns = screen_room(port).columns};
}

void explain_holding(Vm *vm, Value value, Port *port) {
  if (!is_pointer(value) || is_symbol(value) || is_keyword(value)) {
    port_printf(vm, port, "%s is not in the heap.\n", bounded_text(vm, value, VALUE_COLUMNS));
    return;
  }
  Profile *profile = titled(vm, find_holders(vm, value, MOST_HOLDERS), NULL);
  wrap_profile(vm, profile); // The next collection frees it.
  Report report = report_to(profile, port);
  if (profile->heap.retainers.count == 0)
    port_write_c(vm, port, "Nothing holds it: a collection would free it.\n");
  print_holders(vm, &report);
}

// The heap's limit.

static bool is_much(const Vm *vm, uint64_t bytes) {
  return bytes >= vm->options.heap_limit / FULL_HEAP_PARTS;
}

// A program that handles the error does not wait for a census.
static void take_census_at_limit(Vm *vm) {
  HeapProfiler *profiler = heap_profiler_of(vm);
  forget_limit(profiler);
  if (!has_exception_handler(vm))
    profiler->at_limit = take_census(vm, profiler->limit_settings, VALUE_FALSE);
}

void watch_heap_limit(Vm *vm) {
  vm->heap_limit_listener = take_census_at_limit;
}

void explain_heap_limit(Vm *vm, Value continuation, Port *port) {
  if (!vm->heap_limit_listener)
    return;
  HeapProfiler *profiler = heap_profiler_of(vm);
  if (!profiler->at_limit && is_much(vm, heap_statistics(vm).bytes_in_use) &&
      heap_can_be_surveyed(vm))
    profiler->at_limit = take_census(vm, (CensusSettings){0}, continuation);
  if (profiler->at_limit && is_much(vm, profiler->at_limit->heap.live.bytes)) {
    Report report = report_to(profiler->at_limit, port);
    print_top_retainers(vm, &report);
  }
  forget_limit(profiler);
}
