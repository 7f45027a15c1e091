// The service of `sonde attach`: a session whose console is the client.
#include "hooks/debug/traps.h"
#include "repl/loop/input.h"
#include "repl/loop/stop.h"
#include "repl/remote/connection.h"
#include "repl/session/completion.h"
#include "vm/api/values.h"

typedef struct Guest {
  Console console; // First, so that a pointer to it is one to the guest.
  Connection *connection;
} Guest;

static void complete(Vm *vm, Connection *connection) {
  Sink *request = &connection->inbox.text;
  const char *before = sink_text(request);
  const char *word = strlen(before) < request->length ? before + strlen(before) + 1 : "";
  Sink found = {0};
  bool is_path = !find_completions(vm, before, word, &found);
  connection_say(vm, connection, is_path ? MESSAGE_COMPLETE_PATH : MESSAGE_COMPLETIONS, found.bytes,
                 found.length);
  free(found.bytes);
}

static MessageKind await_answer(Vm *vm, Connection *connection) {
  for (;;) {
    MessageKind kind = connection_await(vm, connection);
    if (kind == MESSAGE_COMPLETE)
      complete(vm, connection);
    connection->has_mail = false;
    if (kind != MESSAGE_COMPLETE)
      return kind;
  }
}

static Edit read_line(Vm *vm, Console *console, const char *prompt, bool begins_entry,
                      char **line) {
  Guest *guest = (Guest *)console;
  Connection *connection = guest->connection;
  connection_say(vm, connection, begins_entry ? MESSAGE_PROMPT : MESSAGE_FURTHER_PROMPT, prompt,
                 strlen(prompt));
  MessageKind answer = await_answer(vm, connection);
  connection->session.has_ended |= answer == MESSAGE_HANG_UP;
  vm_request(vm, REQUEST_VISIT); // The host is to watch over what the line begins.
  if (answer != MESSAGE_LINE)
    return answer == MESSAGE_CANCEL ? EDIT_INTERRUPTED : EDIT_ENDED;
  *line = must_copy_text(sink_text(&connection->inbox.text));
  return EDIT_ACCEPTED;
}

static bool has_traps(Vm *vm, const Session *session) {
  for (size_t i = 0; i < session->debugger.traps.count; i++)
    if (trap_find(vm, session->debugger.traps.items[i]) != VALUE_FALSE)
      return true;
  return false;
}

// With no trap and nobody to press Ctrl-C, nothing could stop the program again.
static void note_resumption(Vm *vm, Console *console, bool will_stop) {
  Connection *connection = ((Guest *)console)->connection;
  Session *session = &connection->session;
  session->has_ended |= !will_stop && !session->input.interactive && !has_traps(vm, session);
  port_flush_quietly(vm, as_port(connection->port));
  vm_request(vm, REQUEST_VISIT);
  if (!session->has_ended && !will_stop && !has_left(connection))
    send_packet(connection->socket, MESSAGE_RUNNING, NULL, 0, NO_DESCRIPTOR);
}

static void begin(Vm *vm, Connection *connection, UNUSED const Visit *visit) {
  admit_guest(vm, &connection->session);
  Guest *guest = connection->state;
  *guest = (Guest){{read_line, .note_resumption = note_resumption}, connection};
  as_port(connection->port)->buffering = BUFFER_LINES;
  connection->session.input = input_open(vm, &guest->console, connection->request.is_interactive);
  connection->session.at_start = vm->options;
  connection->is_interrupted = true;
}

static void interrupt(Vm *vm, Connection *connection, const Visit *visit) {
  Session *session = &connection->session;
  session->has_ended |= has_left(connection);
  if (!session->level || (session->pauses_on_interrupt && !session->has_ended))
    stop_for_pause(vm, &session->debugger, visit);
  else
    vm_propagate(vm, (Outcome){OUTCOME_INTERRUPTED, VALUE_FALSE, VALUE_FALSE, NO_POSITION});
}

static bool has_ended(const Connection *connection) {
  return connection->session.has_ended;
}

static void end(Vm *vm, Connection *connection) {
  input_close(&connection->session.input);
  dismiss_guest(vm, &connection->session);
}

const Service attach_service = {begin, interrupt, has_ended, end, .state_bytes = sizeof(Guest)};
