// The table of the requests that the program answers, and those that start, stop and resume it.
#include "hooks/debug/moves.h"
#include "repl/dap/debuggee.h"

#include <errno.h>
#include <unistd.h>

static Debugger *debugger_of(Debuggee *debuggee) {
  return &debuggee->connection->session.debugger;
}

// Beginning.

// For `launch` and `attach`, which the adapter has carried out.
static void take_settings(Vm *vm, Debuggee *debuggee, const json_t *arguments,
                          UNUSED json_t *body) {
  debuggee->first_line = optional_flag(vm, arguments, "linesStartAt1", true);
  debuggee->first_column = optional_flag(vm, arguments, "columnsStartAt1", true);
  debuggee->only_runs = optional_flag(vm, arguments, "noDebug", false);
  debuggee->stops_on_entry =
      optional_flag(vm, arguments, "stopOnEntry", false) && !debuggee->only_runs;
  debugger_of(debuggee)->wants_failures = !debuggee->only_runs;

  const char *program = optional_text(vm, arguments, "program");
  json_t *event = new_event("process");
  set_text(vm, body_of(event), "name", program ? program : program_invocation_name);
  set_number(body_of(event), "systemProcessId", (size_t)getpid());
  set_text(vm, body_of(event), "startMethod", command_of(debuggee->request));
  tell_editor(vm, debuggee, event);
  tell_editor(vm, debuggee, new_event("initialized"));
}

// The host pauses the program once the response has gone.
static void pause_soon(UNUSED Vm *vm, Debuggee *debuggee, UNUSED const json_t *arguments,
                       UNUSED json_t *body) {
  if (!debuggee->stop)
    debuggee->wants_pause = debuggee->connection->is_interrupted = true;
}

static void finish_configuration(Vm *vm, Debuggee *debuggee, const json_t *arguments,
                                 json_t *body) {
  Connection *connection = debuggee->connection;
  if (connection->is_ready)
    return;
  connection->is_ready = true;
  if (debuggee->stops_on_entry && connection->is_parent)
    stop_at_start(vm, debugger_of(debuggee));
  else if (debuggee->stops_on_entry)
    pause_soon(vm, debuggee, arguments, body);
}

// Going on.

static void go_on(UNUSED Vm *vm, Debuggee *debuggee, UNUSED const json_t *arguments, json_t *body) {
  debuggee->is_resuming = true;
  set_flag(body, "allThreadsContinued", true);
}

// Gives null after an uncaught error, when there is nothing left for the program but to end.
static const Level *resume_for_step(Vm *vm, Debuggee *debuggee, const json_t *arguments) {
  const ThreadId stopped = current_thread_id(vm);
  if (optional_number(vm, arguments, "threadId", stopped) != stopped)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "only thread %u can step, since it has stopped",
                stopped);
  const Level *level = debuggee->connection->session.level;
  debuggee->is_resuming = true;
  return is_stop(level) ? level : NULL;
}

static void step_in(Vm *vm, Debuggee *debuggee, const json_t *arguments, UNUSED json_t *body) {
  if (resume_for_step(vm, debuggee, arguments))
    stop_after(vm, debugger_of(debuggee), STRIDE_EXPRESSION, NULL, NULL);
}

static void step_over(Vm *vm, Debuggee *debuggee, const json_t *arguments, UNUSED json_t *body) {
  const Level *level = resume_for_step(vm, debuggee, arguments);
  if (level)
    move_over(vm, debugger_of(debuggee), level, STRIDE_EXPRESSION);
}

static void step_out(Vm *vm, Debuggee *debuggee, const json_t *arguments, UNUSED json_t *body) {
  const Level *level = resume_for_step(vm, debuggee, arguments);
  if (level)
    move_out(vm, debugger_of(debuggee), level);
}

// Errors.

static void describe_error(Vm *vm, Debuggee *debuggee, UNUSED const json_t *arguments,
                           json_t *body) {
  const Stop *stop = debuggee->stop;
  if (stop->raised == VALUE_UNBOUND)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the program has not stopped for an error");
  set_text(vm, body, "exceptionId", is_exception(stop->raised) ? "error" : "raise");
  set_text(vm, body, "description", condition_message(vm, stop->raised));
  set_text(vm, body, "breakMode", stop->cause.kind == OUTCOME_RAISED ? "unhandled" : "always");
}

const char *failure_reason(Vm *vm, const Outcome *outcome) {
  if (outcome->kind == OUTCOME_RAISED)
    return condition_message(vm, outcome->value);
  if (outcome->kind == OUTCOME_INTERRUPTED)
    return CANCELLED_MESSAGE;
  return outcome->kind == OUTCOME_EXITED ? "the evaluation has ended the program"
                                         : "the evaluation has jumped back into the program";
}

// The table.

static const EditorRequest requests[] = {
    {"launch", .answer = take_settings},
    {"attach", .answer = take_settings},
    {"setBreakpoints", .answer = set_line_breakpoints},
    {"setFunctionBreakpoints", .answer = set_function_breakpoints},
    {"setExceptionBreakpoints", .answer = set_error_breakpoints},
    {"configurationDone", .answer = finish_configuration},
    {"threads", .answer = list_threads},
    {"source", .answer = show_source_text},
    {"pause", .answer = pause_soon},
    {"continue", .answer = go_on},
    {"stepIn", step_in, .needs_stop = true},
    {"next", step_over, .needs_stop = true},
    {"stepOut", step_out, .needs_stop = true},
    {"stackTrace", list_frames, .needs_stop = true},
    {"scopes", list_scopes, .needs_stop = true},
    {"variables", list_variables, .needs_stop = true},
    {"evaluate", evaluate_typed_form, .needs_stop = true},
    {"exceptionInfo", describe_error, .needs_stop = true},
};

const EditorRequest *find_editor_request(Vm *vm, const char *command) {
  for (size_t i = 0; i < COUNT_OF(requests); i++)
    if (strcmp(requests[i].command, command) == 0)
      return &requests[i];
  raise_error(vm, ERROR_GENERAL, LIST(vm, string_from_c(vm, command)), "unknown request");
}

void describe_capabilities(Vm *vm, json_t *body) {
  static const char *const capabilities[] = {
      "supportsCancelRequest",
      "supportsConditionalBreakpoints",
      "supportsConfigurationDoneRequest",
      "supportsDelayedStackTraceLoading",
      "supportsEvaluateForHovers",
      "supportsExceptionInfoRequest",
      "supportsFunctionBreakpoints",
      "supportsLogPoints",
      "supportsTerminateRequest",
  };
  for (size_t i = 0; i < COUNT_OF(capabilities); i++)
    set_flag(body, capabilities[i], true);
  describe_error_filters(vm, set_array(body, "exceptionBreakpointFilters"));
}
