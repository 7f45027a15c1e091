// `,trace` and `sonde trace`.
#include "hooks/trace/trace.h"
#include "hooks/core/filter.h"
#include "profiler/profiler.h"
#include "profiler/recording/trace_capture.h"
#include "repl/commands/recording.h"
#include "repl/commands/remote.h"
#include "repl/session/option.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

enum {
  SHOWN_COLUMNS = 60,
  RECORDED_LINES = 1000000,
};

// Tracing one evaluation.

static Outcome call_traced(Vm *vm, Value *trace, Value thunk) {
  heap_add_root(vm, trace);
  trace_start(vm, *trace);
  Outcome outcome = vm_call(vm, thunk, 0, NULL);
  trace_stop(vm, *trace);
  heap_remove_root(vm, trace);
  return outcome;
}

static Value plan_trace(Vm *vm, const Invocation *invocation) {
  Value trace = make_trace(vm, &invocation->options, invocation->port);
  trace_check_names(vm, trace, &invocation->options);
  return trace;
}

static Outcome run_trace(Vm *vm, const Invocation *invocation) {
  Value trace = plan_trace(vm, invocation);
  return call_traced(vm, &trace, invocation->thunk);
}

// Recording it instead.

// The profile becomes the last one.
static Outcome call_recorded(Vm *vm, Value *trace, TraceCapture *tracing,
                             const Invocation *invocation) {
  const char *title = invocation->words
                          ? join_words(vm, invocation->words)
                          : bounded_text(vm, car(invocation->operands), SHOWN_COLUMNS);
  Profile *profile = profile_create();
  Value owner = wrap_profile(vm, profile);
  profile->title = must_copy_text(title);
  RecorderSettings settings = {.mode = MODE_TRACE};
  tracing->capture = capture_start(vm, profile, settings, invocation->output);
  heap_add_root(vm, &owner);
  Outcome outcome = call_traced(vm, trace, invocation->thunk);
  capture_stop(tracing->capture);
  heap_remove_root(vm, &owner);
  set_last_profile(vm, owner);
  heap_note_external(vm, profile_bytes(profile));
  return outcome;
}

static Outcome run_record(Vm *vm, const Invocation *invocation) {
  OptionValues options = invocation->options;
  if (!option_given(&options, TRACE_LIMIT))
    options.at[TRACE_LIMIT] = make_fixnum(RECORDED_LINES);
  TraceCapture tracing = {0};
  Value trace = make_recorded_trace(vm, &options, &tracing);
  trace_check_names(vm, trace, &options);
  return call_recorded(vm, &trace, &tracing, invocation);
}

// A program defines its procedures as it runs, so a wrong name shows only at its end.
static Outcome run_trace_program(Vm *vm, const Invocation *invocation) {
  TraceCapture tracing = {0};
  Value trace = invocation->output ? make_recorded_trace(vm, &invocation->options, &tracing)
                                   : make_trace(vm, &invocation->options, invocation->port);
  Outcome outcome = invocation->output ? call_recorded(vm, &trace, &tracing, invocation)
                                       : call_traced(vm, &trace, invocation->thunk);
  if (outcome.kind != OUTCOME_RETURNED && outcome.kind != OUTCOME_EXITED)
    return outcome;
  for (size_t i = 0; i < TRACE_FILTER_COUNT; i++) {
    Value unknown = filter_unknown(vm, as_trace(trace)->options[i]);
    for (; is_pair(unknown); unknown = cdr(unknown))
      port_printf(vm, standard_error(vm), "sonde trace: warning: --%s: %s\n",
                  option_flag(vm, &trace_options[i]), explain_unknown(vm, unknown));
  }
  return outcome;
}

// Tracing a program that is stopped, for a time.

static Value begin_trace(Vm *vm, Value trace) {
  trace_start(vm, trace);
  return trace;
}

static const Watch trace_watch = {plan_trace, begin_trace, trace_stop};

// Tracing another process. Its lines come to no terminal there, so they have no limit by default.

static Outcome run_trace_remotely(Vm *vm, const Invocation *invocation) {
  const char *texts[MAX_OPTIONS];
  memcpy(texts, invocation->texts, sizeof texts);
  Asking asking = {
      {SERVICE_TRACE, .rate = invocation->remote.rate}, trace_options, texts, NO_DESCRIPTOR};
  int status;
  if (invocation->output) {
    TraceCapture unused = {0};
    make_recorded_trace(vm, &invocation->options, &unused); // It refuses what is for printing.
    if (!texts[TRACE_LIMIT])
      texts[TRACE_LIMIT] = scratch_printf(vm, "%d", RECORDED_LINES);
    record_remotely(vm, invocation, asking, &status);
    return command_exit(status);
  }
  const Trace *trace = as_trace(make_trace(vm, &invocation->options, invocation->port));
  Port *port = as_port(trace->options[TRACE_PORT]);
  texts[TRACE_PORT] = NULL;
  if (!texts[TRACE_WIDTH])
    texts[TRACE_WIDTH] = scratch_printf(vm, "%lld", (long long)trace_number(trace, TRACE_WIDTH));
  if (!texts[TRACE_LIMIT] && trace_has(trace, TRACE_SUMMARY))
    texts[TRACE_LIMIT] = scratch_printf(vm, "%lld", (long long)trace_number(trace, TRACE_LIMIT));
  Client *client = client_open(vm, invocation->remote.pid, asking);
  return command_exit(client_follow(vm, client, port, invocation->remote.nanoseconds));
}

const Command trace_command = {
    .name = "trace",
    .aliases = {"tr"},
    .usage = "EXPRESSION [OPTION...]",
    .summary = "evaluate, showing each call and return",
    .description = "A name may be global, built in (car) or internal (iter, or fact/iter).\n"
                   "In a paused program, #:for SECONDS in place of EXPRESSION lets that run.\n",
    .example = ",trace (fibo 5) #:depth 2",
    .operands = OPERANDS_PROGRAM,
    .options = trace_options,
    .observes = true,
    .watch = &trace_watch,
    .run = run_trace,
};

const Command record_command = {
    .name = "record",
    .usage = "EXPRESSION [OPTION...]",
    .summary = "trace without printing, for ,view and ,save",
    .description =
        "The trace takes the place of the last profile. Its #:limit is a million lines.\n",
    .example = ",record (fibo 20) #:only fibo",
    .operands = OPERANDS_PROGRAM,
    .options = trace_options,
    .observes = true,
    .run = run_record,
};

const Command trace_subcommand = {
    .name = "trace",
    .usage = "[OPTION...] [-o REC] FILE [ARG...]",
    .summary = "run a program, showing each call and return",
    .description = "The trace goes to standard error; with --pid, to standard output.\n"
                   "A name may be global, built in (car) or internal (iter, or fact/iter).\n",
    .example = "sonde trace --only fibo --depth 3 fibo.scm",
    .operands = OPERANDS_PROGRAM,
    .options = trace_options,
    .output = "write a recording, and print nothing",
    .records = true,
    .run = run_trace_program,
    .run_remote = run_trace_remotely,
    .remote_flag_count = REMOTE_RATE + 1,
};
