#include "repl/dap/debuggee.h"

#include "hooks/debug/traps.h"
#include "repl/loop/stop.h"
#include "repl/session/command.h"
#include "vm/api/eval.h"

#include <stdio.h>

static Session *session_for(Debuggee *debuggee) {
  return &debuggee->connection->session;
}

void tell_editor(Vm *vm, Debuggee *debuggee, json_t *message) {
  if (debuggee->connection->is_parent) { // The editor shows the program's output too.
    port_flush_quietly(vm, standard_output(vm));
    (void)fflush(stdout);
  }
  Sink text = {0};
  encode_message(&text, message);
  json_decref(message);
  connection_say(vm, debuggee->connection, MESSAGE_DEBUGGING, text.bytes, text.length);
  free(text.bytes);
}

Value read_typed_form(Vm *vm, Debuggee *debuggee, const char *text, size_t length) {
  Cursor cursor = debuggee->typed;
  source_set_dialect(vm, cursor.source, front_dialect(vm));
  source_append(vm, cursor.source, text, length);
  source_append(vm, cursor.source, "\n", 1);
  source_skip_to(vm, &debuggee->typed, SIZE_MAX);
  ListBuilder forms = EMPTY_LIST_BUILDER;
  for (Value form; (form = read_syntax(vm, &cursor)) != VALUE_EOF;)
    list_add(vm, &forms, form);
  if (forms.head == VALUE_NULL)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "expected an expression");
  if (cdr(forms.head) == VALUE_NULL)
    return car(forms.head);
  Position place = syntax_position(car(forms.head));
  return make_syntax(vm, cons(vm, system_identifier(vm, "begin", place), forms.head), place);
}

// Answering.

static Value call_handler(Vm *vm, void *context) {
  Debuggee *debuggee = context;
  session_bind_ports(vm);
  const EditorRequest *kind = find_editor_request(vm, command_of(debuggee->request));
  if (kind->needs_stop && !debuggee->stop)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the program is running; pause it first");
  kind->answer(vm, debuggee, json_object_get(debuggee->request, "arguments"),
               body_of(debuggee->response));
  return VALUE_UNSPECIFIED;
}

// Answers the request in the inbox. Gives what is to go on into the program, such as an exit.
static Outcome answer_request(Vm *vm, Debuggee *debuggee) {
  Connection *connection = debuggee->connection;
  const Sink *text = &connection->inbox.text;
  debuggee->request = decode_message(text->bytes, text->length, NULL);
  debuggee->response = new_response(debuggee->request);
  connection->has_mail = false;
  vm_request(vm, REQUEST_VISIT); // The host is to watch over an evaluation.
  Outcome outcome = vm_protect(vm, call_handler, debuggee);
  if (outcome.kind != OUTCOME_RETURNED)
    fail_response(vm, debuggee->response, failure_reason(vm, &outcome));
  json_decref(debuggee->request);
  tell_editor(vm, debuggee, debuggee->response);
  debuggee->request = debuggee->response = NULL;
  return outcome.kind == OUTCOME_RAISED ? command_done() : outcome;
}

// Stops.

static const char *reason_for(const Debuggee *debuggee, const Stop *stop) {
  if (stop->raised != VALUE_UNBOUND)
    return "exception";
  if (stop->trap != VALUE_FALSE)
    return trap_kind(stop->trap) == TRAP_CALL ? "function breakpoint" : "breakpoint";
  return debuggee->stops_on_entry ? "entry" : stop->is_pause ? "pause" : "step";
}

static Value announce_stop(Vm *vm, void *context) {
  Debuggee *debuggee = context;
  const Stop *stop = debuggee->stop;
  announce_changed_breakpoints(vm, debuggee);
  announce_threads(vm, debuggee);
  const char *message = stop->raised == VALUE_UNBOUND ? NULL : condition_message(vm, stop->raised);
  json_t *event = new_event("stopped");
  json_t *body = body_of(event);
  set_text(vm, body, "reason", reason_for(debuggee, stop));
  set_number(body, "threadId", current_thread_id(vm));
  set_flag(body, "allThreadsStopped", true);
  if (message)
    set_text(vm, body, "text", message);
  if (stop->trap != VALUE_FALSE)
    json_array_append_new(set_array(body, "hitBreakpointIds"),
                          json_integer((json_int_t)breakpoint_id(stop->trap)));
  tell_editor(vm, debuggee, event);
  return VALUE_UNSPECIFIED;
}

static Value take_turn(Vm *vm, void *context) {
  Debuggee *debuggee = context;
  if (connection_await(vm, debuggee->connection) != MESSAGE_HANG_UP)
    vm_propagate(vm, answer_request(vm, debuggee));
  return VALUE_UNSPECIFIED;
}

// An evaluation has jumped out of the stop.
static void announce_resumption(Vm *vm, Debuggee *debuggee) {
  json_t *event = new_event("continued");
  set_number(body_of(event), "threadId", current_thread_id(vm));
  set_flag(body_of(event), "allThreadsContinued", true);
  tell_editor(vm, debuggee, event);
}

static Outcome answer_until_resumed(Vm *vm, Debuggee *debuggee) {
  const Connection *connection = debuggee->connection;
  Session *session = session_for(debuggee);
  while (!debuggee->is_resuming) {
    // A program that the editor has launched must not run on without it.
    session->is_aborting |= has_left(connection) && connection->is_parent;
    if (has_left(connection) || session->is_aborting || vm->is_halting)
      return (Outcome){OUTCOME_INTERRUPTED, VALUE_FALSE, VALUE_FALSE, NO_POSITION};
    Outcome outcome = vm_protect(vm, take_turn, debuggee);
    if (outcome.kind == OUTCOME_ESCAPED)
      announce_resumption(vm, debuggee);
    if (outcome.kind == OUTCOME_ESCAPED || outcome.kind == OUTCOME_EXITED)
      return outcome;
    if (vm->requests & REQUEST_COLLECT)
      heap_collect(vm, false);
  }
  return command_done();
}

static Outcome run_stop(Vm *vm, Console *console, const Stop *stop) {
  Debuggee *debuggee = (Debuggee *)console;
  ASSERT(!debuggee->stop);
  connection_poll(vm, debuggee->connection);
  if (has_left(debuggee->connection)) // The program may have forked, or closed every descriptor.
    return command_done();
  debuggee->stop = stop;
  vm_protect(vm, announce_stop, debuggee);
  debuggee->stops_on_entry = debuggee->wants_pause = debuggee->is_resuming = false;
  Outcome outcome = answer_until_resumed(vm, debuggee);
  debuggee->stop = NULL;
  references_drop(&debuggee->references);
  return outcome;
}

static void note_resumption(Vm *vm, UNUSED Console *console, UNUSED bool will_stop) {
  vm_request(vm, REQUEST_VISIT); // The next request may have come already.
}

// Nothing stops what is evaluated for the editor, or for another client.
static bool is_heeding(Vm *vm, UNUSED Debugger *debugger) {
  return session_of(vm) == own_session(vm);
}

// The service.

static void begin(Vm *vm, Connection *connection, UNUSED const Visit *visit) {
  SourceId typed = source_create(vm, "<editor>");
  Session *session = &connection->session;
  admit_guest(vm, session);
  Debuggee *debuggee = connection->state;
  *debuggee = (Debuggee){{.note_resumption = note_resumption, .run_stop = run_stop},
                         connection,
                         .breakpoints = json_object(),
                         .typed = source_start(typed)};
  heap_add_root(vm, &debuggee->references.subjects);
  session->input.console = &debuggee->console;
  session->debugger.is_heeding = is_heeding;
  as_port(connection->port)->buffering = BUFFER_LINES;
}

static void answer(Vm *vm, Connection *connection) {
  vm_propagate(vm, answer_request(vm, connection->state));
}

// At a stop it ends what is being evaluated.
static void interrupt(Vm *vm, Connection *connection, const Visit *visit) {
  Debuggee *debuggee = connection->state;
  if (connection->session.level)
    vm_propagate(vm, (Outcome){OUTCOME_INTERRUPTED, VALUE_FALSE, VALUE_FALSE, NO_POSITION});
  else if (debuggee->wants_pause)
    stop_for_pause(vm, &connection->session.debugger, visit);
}

static bool has_ended(const Connection *connection) {
  return connection->session.has_ended;
}

static void end(Vm *vm, Connection *connection) {
  Debuggee *debuggee = connection->state;
  heap_remove_root(vm, &debuggee->references.subjects);
  json_decref(debuggee->breakpoints);
  free(debuggee->threads.items);
  dismiss_guest(vm, &connection->session);
}

const Service debug_service = {begin, interrupt, has_ended, end, sizeof(Debuggee), answer};
