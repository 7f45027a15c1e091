// The services that only watch: a backtrace, a profile, a census of the heap and a trace.
#include "hooks/trace/flight.h"
#include "profiler/heap_profiler.h"
#include "profiler/recording/trace_capture.h"
#include "repl/loop/stop.h"
#include "repl/remote/connection.h"
#include "repl/session/attempt.h"
#include "repl/session/diagnostic.h"
#include "repl/session/option.h"
#include "repl/session/text.h"
#include "repl/session/threads.h"
#include "vm/api/values.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
  STACK_ROWS = 100
};

// The backtrace.

static void show_stack(Vm *vm, Connection *connection, const Visit *visit) {
  Port *port = as_port(connection->port);
  Level level = {.cause = {OUTCOME_RETURNED, visit->call, visit->continuation, NO_POSITION}};
  BacktraceLayout layout = {STACK_ROWS, .folds_recursion = true, .columns = port_columns(port)};
  if (has_had_threads(vm)) {
    show_threads(vm, port, visit, layout);
    return;
  }
  ShownFrame newest;
  if (visit->call == VALUE_FALSE && !find_shown_frame(vm, visit->continuation, 0, &newest))
    port_write_c(vm, port, "No call is running: it is at its prompt, or between two forms.\n");
  show_level_builtin(vm, port, &level, layout.columns);
  show_error_backtrace(vm, port, &level.cause, layout);
}

static bool is_always_over(UNUSED const Connection *connection) {
  return true;
}

const Service stack_service = {.begin = show_stack, .is_over = is_always_over};

// What the others share.

typedef struct Beginning {
  Connection *connection;
  const Option *table;
  void (*start)(Vm *vm, Connection *connection, const OptionValues *options);
} Beginning;

static void take_options_and_start(Vm *vm, Attempt *attempt, void *context) {
  const Beginning *beginning = context;
  OptionValues *options = &attempt->invocation.options;
  Sink *request = &beginning->connection->inbox.text;
  const char *name = sink_text(request) + sizeof(ServiceRequest);
  for (const char *end = request->bytes + request->length; name + strlen(name) < end;) {
    const char *text = name + strlen(name) + 1;
    size_t index = option_find(vm, beginning->table, name, NO_POSITION);
    options->at[index] = option_from_text(vm, &beginning->table[index], text);
    name = text + strlen(text) < end ? text + strlen(text) + 1 : end;
  }
  beginning->start(vm, beginning->connection, options);
}

static void begin_with_options(Vm *vm, Beginning beginning) {
  vm_propagate(vm, make_attempt(vm, take_options_and_start, &beginning).outcome);
}

// The recording goes to the client's file. A regular one never keeps the program waiting.
static int take_file(Vm *vm, Connection *connection) {
  struct stat file;
  int descriptor = connection->inbox.descriptor;
  if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode))
    raise_error(vm, ERROR_FILE, VALUE_NULL, "the recording must go to a regular file");
  connection->inbox.descriptor = NO_DESCRIPTOR;
  return descriptor;
}

static const char *process_title(Vm *vm) {
  return scratch_printf(vm, "process %d", getpid());
}

static ProfileCapture capture_for(Vm *vm, Connection *connection, RecorderSettings settings) {
  Profile *profile = profile_create();
  connection->subject = cons(vm, wrap_profile(vm, profile), connection->subject);
  profile->title = must_copy_text(process_title(vm));
  settings.spans_stops = true;
  return capture_to_descriptor(vm, profile, settings, take_file(vm, connection));
}

// The profile.

static void start_profile(Vm *vm, Connection *connection, const OptionValues *options) {
  *(ProfileCapture *)connection->state = capture_for(vm, connection, recorder_settings(options));
}

static void begin_profile(Vm *vm, Connection *connection, UNUSED const Visit *visit) {
  begin_with_options(vm, (Beginning){connection, profile_options, start_profile});
}

static void end_profile(UNUSED Vm *vm, Connection *connection) {
  capture_stop(*(ProfileCapture *)connection->state);
}

const Service profile_service = {
    .begin = begin_profile, .end = end_profile, .state_bytes = sizeof(ProfileCapture)};

// The census.

static void record_census(Vm *vm, Connection *connection, const OptionValues *options) {
  ProfileRequest request = {options, .title = process_title(vm)};
  heap_record(vm, request, take_file(vm, connection));
}

static void begin_census(Vm *vm, Connection *connection, UNUSED const Visit *visit) {
  begin_with_options(vm, (Beginning){connection, heap_options, record_census});
}

const Service heap_service = {.begin = begin_census, .is_over = is_always_over};

// The trace.

static Value trace_of(const Connection *connection) {
  return is_pair(connection->subject) ? cdr(connection->subject) : connection->subject;
}

static void start_trace(Vm *vm, Connection *connection, const OptionValues *options) {
  TraceCapture *tracing = connection->state;
  bool is_recorded = connection->inbox.descriptor != NO_DESCRIPTOR;
  connection->subject = is_recorded ? make_recorded_trace(vm, options, tracing)
                                    : make_trace(vm, options, connection->port);
  trace_check_names(vm, connection->subject, options);
  if (is_recorded)
    tracing->capture = capture_for(vm, connection, (RecorderSettings){.mode = MODE_TRACE});
  trace_start(vm, trace_of(connection));
}

static void begin_trace(Vm *vm, Connection *connection, UNUSED const Visit *visit) {
  begin_with_options(vm, (Beginning){connection, trace_options, start_trace});
}

static bool has_passed_limit(const Connection *connection) {
  const Trace *trace = as_trace(trace_of(connection));
  return fixnum_value(trace->lines) > trace_number(trace, TRACE_LIMIT);
}

static void end_trace(Vm *vm, Connection *connection) {
  const TraceCapture *tracing = connection->state;
  trace_stop(vm, trace_of(connection));
  if (tracing->capture.recorder)
    capture_stop(tracing->capture);
  flight_show(vm, trace_of(connection));
}

const Service trace_service = {.begin = begin_trace,
                               .is_over = has_passed_limit,
                               .end = end_trace,
                               .state_bytes = sizeof(TraceCapture)};
