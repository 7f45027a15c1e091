// `sonde stack` and `sonde attach`.
#include "repl/editor/editor.h"
#include "repl/remote/client.h"
#include "repl/session/session.h"
#include "vm/api/values.h"

#include <unistd.h>

static Outcome run_stack(Vm *vm, const Invocation *invocation) {
  Port *port = as_port(invocation->port);
  Asking asking = {{SERVICE_STACK, .terminal = terminal_size(port)}, .descriptor = NO_DESCRIPTOR};
  Client *client = client_open(vm, pid_operand(vm, invocation->words[0]), asking);
  return command_exit(client_follow(vm, client, port, 0));
}

const Command stack_subcommand = {
    .name = "stack",
    .usage = "PID",
    .summary = "show the calls that a running program is in",
    .description = "If it has threads, each is shown with what it waits for. The program goes on\n"
                   "at once.\n",
    .example = "sonde stack 4242",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 1,
    .run = run_stack,
};

// The level runs in the other process. This one only edits its lines, and shows its output.

static struct {
  Client *client;
  Port *port;
  Console *editor; // Null if the input is no terminal.
} attached;

static const Message *receive(Vm *vm, int other) {
  return client_receive(vm, attached.client, attached.port, UINT64_MAX, other);
}

static bool complete_there(Vm *vm, const char *before, const char *word, Sink *found) {
  Sink question = {0};
  sink_printf(&question, "%s%c%s", before, 0, word);
  client_say(attached.client, MESSAGE_COMPLETE, question.bytes, question.length);
  free(question.bytes);
  const Message *answer = receive(vm, NO_DESCRIPTOR);
  if (answer->kind == MESSAGE_COMPLETIONS)
    sink_write(found, answer->text.bytes, answer->text.length);
  return answer->kind != MESSAGE_COMPLETE_PATH;
}

static void answer_from_editor(Vm *vm, const Message *prompt) {
  char *line = NULL;
  port_flush_quietly(vm, attached.port); // Ctrl-C here must not lose the prompt.
  const char *text = printable(vm, prompt->text.bytes, prompt->text.length);
  Edit edit =
      attached.editor->read_line(vm, attached.editor, text, prompt->kind == MESSAGE_PROMPT, &line);
  MessageKind kind = edit == EDIT_ACCEPTED ? MESSAGE_LINE
                     : edit == EDIT_ENDED  ? MESSAGE_NO_LINE
                                           : MESSAGE_CANCEL;
  client_say(attached.client, kind, line, line ? strlen(line) : 0);
  free(line);
}

static void answer_from_pipe(Vm *vm) {
  port_flush(vm, attached.port);
  Value line = port_read_line(vm, standard_input(vm), ENDINGS_ANY);
  size_t length = 0;
  const char *text = line == VALUE_EOF ? NULL : string_to_utf8(vm, line, &length);
  client_say(attached.client, text ? MESSAGE_LINE : MESSAGE_NO_LINE, text, length);
}

// While the program runs with nothing planned to stop it, the end of a pipe ends the session.
static Value converse(Vm *vm, UNUSED void *context) {
  for (bool watches_pipe = false;;) {
    if (watches_pipe && port_is_ready(standard_input(vm))) {
      watches_pipe = false;
      if (port_peek_char(vm, standard_input(vm)) == PORT_EOF)
        return make_fixnum(client_follow(vm, attached.client, attached.port, 1));
    }
    const Message *message = receive(vm, watches_pipe ? STDIN_FILENO : NO_DESCRIPTOR);
    if (message->kind == MESSAGE_FAREWELL || message->kind == MESSAGE_HANG_UP)
      return make_fixnum(client_part(vm, attached.client));
    if (message->kind != MESSAGE_NONE)
      watches_pipe = message->kind == MESSAGE_RUNNING && !attached.editor;

    if (message->kind == MESSAGE_PROMPT || message->kind == MESSAGE_FURTHER_PROMPT) {
      if (attached.editor)
        answer_from_editor(vm, message);
      else
        answer_from_pipe(vm);
    } else if (message->kind == MESSAGE_RUNNING && attached.editor) {
      port_write_c(vm, attached.port, "Running. Ctrl-C pauses it again.\n");
    }
    check_interrupt(vm);
  }
}

static Outcome run_attach(Vm *vm, const Invocation *invocation) {
  attached.port = as_port(invocation->port);
  bool is_interactive = port_is_terminal(standard_input(vm));
  ServiceRequest request = {SERVICE_ATTACH, terminal_size(attached.port), is_interactive,
                            invocation->remote.rate};
  attached.client = client_open(vm, pid_operand(vm, invocation->words[0]),
                                (Asking){request, .descriptor = NO_DESCRIPTOR});
  attached.editor = is_interactive ? editor_start(vm, complete_there) : NULL;
  Outcome outcome = vm_protect(vm, converse, NULL);
  // At a terminal, Ctrl-C is for the other process, whatever this one was doing.
  while (outcome.kind == OUTCOME_INTERRUPTED && attached.editor && !vm->is_halting) {
    client_interrupt(vm, attached.client);
    outcome = vm_protect(vm, converse, NULL);
  }
  if (attached.editor)
    editor_stop();
  return command_exit((int)fixnum_value(vm_propagate(vm, outcome)));
}

const Command attach_subcommand = {
    .name = "attach",
    .usage = "PID",
    .summary = "pause a running program, and open a level there",
    .description = ",continue lets it run while you watch, and Ctrl-C pauses it again.\n"
                   ",q or the end of input lets it go on, with your traps taken out.\n",
    .example = "sonde attach 4242",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 1,
    .run = run_attach,
};
