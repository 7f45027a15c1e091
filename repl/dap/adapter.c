// `sonde dap`: the process that stands between an editor and the program that it debugs.
//
// The program is always another process, so nothing that it reads or writes can touch the
// protocol's stream, and the editor gets an answer even if it is stuck or has crashed. The adapter
// answers the requests that begin and end a session. It passes the rest to the program (see
// debuggee.h) one at a time, and rings the doorbell until each is answered.
#include "repl/dap/debuggee.h"
#include "repl/dap/editor_link.h"
#include "repl/dap/launch.h"
#include "repl/remote/client.h"
#include "vm/base/clock.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  BUSY_MILLISECONDS = 10, // Between rings, and between looks for the end of a launched program.
  NOTICE_NANOSECONDS = 300000000,
  GRACE_SECONDS = 10, // That a program has to end in, which is what Sonde gives its own reports.
  SIGNAL_STATUS_BASE = 128,
};

static const char has_ended[] = "the program has ended";

typedef struct Adapter {
  EditorLink link;
  Value console;    // A port for the link's outlet. A root.
  json_t *settings; // The arguments of `initialize`.
  json_t *request;  // That is being dealt with, and its
  json_t *response; // answer; which is null if that is to come later.

  pid_t pid; // The program's; 0 until there is one.
  bool is_launched;
  bool is_over;   // The editor has been told that it has ended.
  Client *client; // Null while there is no connection to it.

  json_t *queue;     // Requests for the program. The first is being sent, or awaits its answer.
  Sink outgoing;     // Its text,
  size_t sent_bytes; // and how much of that has gone.
  uint64_t asked_at; // 0 once the user has been told why there is no answer.
  bool interrupts;   // Its evaluation is to be ended.

  bool is_leaving;
  json_t *farewell;  // The response to `disconnect`, which is sent last.
  uint64_t kills_at; // When a launched program has had its time to end; or 0.
} Adapter;

static uint64_t now(void) {
  return clock_nanoseconds(CLOCK_MONOTONIC);
}

static void refuse_request(Vm *vm, Adapter *adapter, const json_t *request, const char *reason) {
  json_t *response = new_response(request);
  fail_response(vm, response, reason);
  link_send(vm, &adapter->link, response);
}

// Passing requests to the program.

static void pass_on(Vm *vm, Adapter *adapter, UNUSED json_t *arguments) {
  find_editor_request(vm, command_of(adapter->request));
  if (!adapter->client)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "%s",
                adapter->pid ? has_ended : "there is no program yet; send launch or attach first");
  json_array_append(adapter->queue, adapter->request);
  json_decref(adapter->response);
  adapter->response = NULL;
}

static bool is_all_sent(const Adapter *adapter) {
  return adapter->outgoing.length > 0 && adapter->sent_bytes == adapter->outgoing.length;
}

static void press_first_request(Vm *vm, Adapter *adapter) {
  Client *client = adapter->client;
  Sink *outgoing = &adapter->outgoing;
  if (outgoing->length == 0) {
    encode_message(outgoing, json_array_get(adapter->queue, 0));
    adapter->sent_bytes = 0;
    adapter->asked_at = now();
  }
  if (!is_all_sent(adapter))
    client_offer(client, MESSAGE_DEBUGGING, outgoing, &adapter->sent_bytes);
  if (is_all_sent(adapter) && adapter->interrupts) {
    adapter->interrupts = false;
    client_say(client, MESSAGE_INTERRUPT, NULL, 0);
  }
  const char *obstacle = client_ring(vm, client);
  if (obstacle && adapter->asked_at && now() - adapter->asked_at > NOTICE_NANOSECONDS) {
    adapter->asked_at = 0;
    port_printf(vm, as_port(adapter->console), "Waiting for the program, since %s.\n", obstacle);
  }
}

static void drop_first_request(Adapter *adapter) {
  json_array_remove(adapter->queue, 0);
  adapter->outgoing.length = 0;
  adapter->interrupts = false;
}

// The program's messages, and its end.

static void announce_end(Vm *vm, Adapter *adapter) {
  adapter->is_over = true;
  link_send(vm, &adapter->link, new_event("terminated"));
}

static void lose_program(Vm *vm, Adapter *adapter, const char *reason) {
  for (; json_array_size(adapter->queue) > 0; drop_first_request(adapter))
    refuse_request(vm, adapter, json_array_get(adapter->queue, 0), reason);
  client_close(vm, adapter->client);
  adapter->client = NULL;
  if (!adapter->is_launched)
    announce_end(vm, adapter);
}

static void relay_message(Vm *vm, Adapter *adapter, const Sink *text) {
  json_t *message = decode_message(text->bytes, text->length, NULL);
  if (!json_is_object(message)) {
    json_decref(message);
    lose_program(vm, adapter, "the program has sent what is no message");
    return;
  }
  if (json_object_get(message, "request_seq"))
    drop_first_request(adapter);
  link_send(vm, &adapter->link, message);
}

static Value find_doorbell(Vm *vm, void *client) {
  client_find_doorbell(vm, client);
  return VALUE_UNSPECIFIED;
}

static void hear_program(Vm *vm, Adapter *adapter) {
  const Message *message =
      client_receive(vm, adapter->client, as_port(adapter->console), 0, NO_DESCRIPTOR);
  if (message->kind == MESSAGE_DEBUGGING) {
    relay_message(vm, adapter, &message->text);
  } else if (message->kind == MESSAGE_BEGUN) {
    if (vm_protect(vm, find_doorbell, adapter->client).kind != OUTCOME_RETURNED)
      lose_program(vm, adapter, has_ended);
  } else if (message->kind != MESSAGE_NONE) {
    const char *words = client_last_words(vm, adapter->client);
    lose_program(vm, adapter, *words ? words : has_ended);
  }
}

// A launched program outlives its connection while it writes reports, or if it becomes another.
static void look_for_exit(Vm *vm, Adapter *adapter) {
  int status;
  if (waitpid(adapter->pid, &status, WNOHANG) != adapter->pid)
    return;
  json_t *event = new_event("exited");
  set_number(body_of(event), "exitCode",
             WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS_BASE + WTERMSIG(status));
  link_send(vm, &adapter->link, event);
  announce_end(vm, adapter);
}

static bool has_child(const Adapter *adapter) {
  return adapter->is_launched && !adapter->is_over;
}

// A launched program's children get the signal too.
static void signal_program(const Adapter *adapter, int number) {
  ASSERT(adapter->pid > 0 && !adapter->is_over);
  kill(adapter->is_launched ? -adapter->pid : adapter->pid, number);
}

// The requests that the adapter answers.

static void initialize(Vm *vm, Adapter *adapter, json_t *arguments) {
  const char *format = optional_text(vm, arguments, "pathFormat");
  if (format && strcmp(format, "path") != 0)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "expected \"path\" as \"pathFormat\"");
  optional_flag(vm, arguments, "linesStartAt1", true);
  optional_flag(vm, arguments, "columnsStartAt1", true);
  json_object_update(adapter->settings, arguments);
  describe_capabilities(vm, body_of(adapter->response));
}

// The program answers the request too, and learns the editor's settings from it.
static void check_beginning(Vm *vm, Adapter *adapter, json_t *arguments) {
  if (adapter->pid)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "this adapter has had its program; start another");
  optional_flag(vm, arguments, "stopOnEntry", false);
  optional_flag(vm, arguments, "noDebug", false);
  json_object_update_missing(arguments, adapter->settings);
}

static void launch(Vm *vm, Adapter *adapter, json_t *arguments) {
  check_beginning(vm, adapter, arguments);
  Launched launched = launch_program(vm, arguments);
  adapter->pid = launched.pid;
  adapter->is_launched = true;
  adapter->link.output.descriptor = launched.output;
  adapter->link.errors.descriptor = launched.errors;
  Asking asking = {{.service = SERVICE_DEBUG}, .descriptor = NO_DESCRIPTOR};
  adapter->client = client_adopt(vm, launched.pid, launched.socket, asking);
  pass_on(vm, adapter, arguments);
}

// An editor that asks its user for the process id may send it as it was typed.
static void attach(Vm *vm, Adapter *adapter, json_t *arguments) {
  check_beginning(vm, adapter, arguments);
  const char *word = json_is_string(json_object_get(arguments, "pid"))
                         ? required_text(vm, arguments, "pid")
                         : scratch_printf(vm, "%zu", required_number(vm, arguments, "pid"));
  int64_t pid = pid_operand(vm, word);
  Asking asking = {{SERVICE_DEBUG, .rate = USUAL_RATE}, .descriptor = NO_DESCRIPTOR};
  adapter->client = client_open(vm, pid, asking);
  adapter->pid = (pid_t)pid;
  pass_on(vm, adapter, arguments);
}

static void interrupt_evaluation(Adapter *adapter) {
  adapter->interrupts = strcmp(command_of(json_array_get(adapter->queue, 0)), "evaluate") == 0;
}

static void ask_for_pause(Vm *vm, Adapter *adapter, json_t *arguments) {
  interrupt_evaluation(adapter);
  pass_on(vm, adapter, arguments);
}

static void cancel(Vm *vm, Adapter *adapter, json_t *arguments) {
  const json_t *wanted = optional_member(vm, arguments, "requestId", JSON_INTEGER);
  for (size_t i = 0; i < json_array_size(adapter->queue); i++) {
    const json_t *request = json_array_get(adapter->queue, i);
    if (!json_equal(json_object_get(request, "seq"), wanted))
      continue;
    if (i == 0) {
      interrupt_evaluation(adapter);
    } else {
      refuse_request(vm, adapter, request, CANCELLED_MESSAGE);
      json_array_remove(adapter->queue, i);
    }
    return;
  }
}

static void terminate(UNUSED Vm *vm, Adapter *adapter, UNUSED json_t *arguments) {
  if (adapter->pid && !adapter->is_over)
    signal_program(adapter, SIGTERM);
}

// A launched program is ended, and one that was attached to goes on.
static void begin_leaving(Vm *vm, Adapter *adapter) {
  adapter->is_leaving = true;
  if (has_child(adapter)) {
    signal_program(adapter, SIGTERM);
    adapter->kills_at = now() + GRACE_SECONDS * NANOSECONDS_PER_SECOND;
  } else if (adapter->client) {
    lose_program(vm, adapter, "the debugger has left the program");
  }
}

static void disconnect(Vm *vm, Adapter *adapter, UNUSED json_t *arguments) {
  adapter->farewell = adapter->response;
  adapter->response = NULL;
  begin_leaving(vm, adapter);
}

static const struct {
  const char *command;
  void (*answer)(Vm *vm, Adapter *adapter, json_t *arguments);
} own_requests[] = {
    {"initialize", initialize}, {"launch", launch}, {"attach", attach},
    {"pause", ask_for_pause},   {"cancel", cancel}, {"terminate", terminate},
    {"disconnect", disconnect},
};

static Value dispatch(Vm *vm, void *context) {
  Adapter *adapter = context;
  json_t *arguments = optional_member(vm, adapter->request, "arguments", JSON_OBJECT);
  size_t i = 0;
  while (i < COUNT_OF(own_requests) &&
         strcmp(own_requests[i].command, command_of(adapter->request)) != 0)
    i++;
  (i < COUNT_OF(own_requests) ? own_requests[i].answer : pass_on)(vm, adapter, arguments);
  return VALUE_UNSPECIFIED;
}

static void handle_request(Vm *vm, Adapter *adapter, Incoming incoming) {
  adapter->request = incoming.request;
  adapter->response = new_response(incoming.request);
  Outcome outcome = incoming.fault ? command_done() : vm_protect(vm, dispatch, adapter);
  if (incoming.fault)
    fail_response(vm, adapter->response, incoming.fault);
  else if (outcome.kind != OUTCOME_RETURNED && adapter->response)
    fail_response(vm, adapter->response, failure_reason(vm, &outcome));
  if (adapter->response)
    link_send(vm, &adapter->link, adapter->response);
  json_decref(adapter->request);
  adapter->request = adapter->response = NULL;
  if (outcome.kind != OUTCOME_RAISED)
    vm_propagate(vm, outcome);
}

// The loop.

static void hear_editor(Vm *vm, Adapter *adapter) {
  link_receive(&adapter->link);
  for (Incoming incoming;
       !adapter->is_leaving && take_request(vm, &adapter->link.received, &incoming);)
    handle_request(vm, adapter, incoming);
}

static void take_turn(Vm *vm, Adapter *adapter) {
  EditorLink *link = &adapter->link;
  bool is_asking = json_array_size(adapter->queue) > 0;
  bool awaits_exit = has_child(adapter) && !adapter->client;
  if (is_asking)
    press_first_request(vm, adapter);
  struct pollfd sources[] = {
      {link->output.descriptor, POLLIN, 0},
      {link->errors.descriptor, POLLIN, 0},
      {adapter->client ? client_socket(adapter->client) : NO_DESCRIPTOR, POLLIN, 0},
      {adapter->is_leaving ? NO_DESCRIPTOR : STDIN_FILENO, POLLIN, 0},
  };
  poll(sources, COUNT_OF(sources),
       is_asking || awaits_exit || adapter->is_leaving ? BUSY_MILLISECONDS : -1);
  if (sources[0].revents)
    link_relay(vm, link, &link->output, sources[0].revents & POLLHUP);
  if (sources[1].revents)
    link_relay(vm, link, &link->errors, sources[1].revents & POLLHUP);
  if (sources[2].revents)
    hear_program(vm, adapter);
  if (sources[3].revents)
    hear_editor(vm, adapter);
  if (link->has_left && !adapter->is_leaving)
    begin_leaving(vm, adapter);
  if (has_child(adapter) && adapter->kills_at && now() > adapter->kills_at)
    signal_program(adapter, SIGKILL);
  if (awaits_exit)
    look_for_exit(vm, adapter);
}

static Value serve_editor(Vm *vm, void *context) {
  Adapter *adapter = context;
  adapter->console = open_outlet_port(vm, &adapter->link.outlet, BUFFER_NOTHING);
  session_of(vm)->error_port = as_port(adapter->console);
  while (!adapter->is_leaving || has_child(adapter)) {
    take_turn(vm, adapter);
    check_interrupt(vm);
    if (vm->requests & REQUEST_COLLECT)
      heap_collect(vm, false);
  }
  if (adapter->farewell)
    link_send(vm, &adapter->link, json_incref(adapter->farewell));
  return VALUE_UNSPECIFIED;
}

static Outcome run_adapter(Vm *vm, UNUSED const Invocation *invocation) {
  Adapter adapter = {link_open(), VALUE_FALSE, json_object(), .queue = json_array()};
  heap_add_root(vm, &adapter.console);
  Outcome outcome = vm_protect(vm, serve_editor, &adapter);
  heap_remove_root(vm, &adapter.console);
  session_of(vm)->error_port = standard_error(vm);
  if (adapter.console != VALUE_FALSE)
    close_outlet_port(vm, as_port(adapter.console));
  if (has_child(&adapter))
    signal_program(&adapter, SIGTERM);
  link_close(&adapter.link);
  json_decref(adapter.settings);
  json_decref(adapter.queue);
  json_decref(adapter.farewell);
  free(adapter.outgoing.bytes);
  return outcome;
}

const Command dap_subcommand = {
    .name = "dap",
    .usage = "",
    .summary = "debug a program from an editor",
    .description =
        "It speaks the Debug Adapter Protocol on standard input and output, so it is the\n"
        "editor that starts it. `launch` takes program, args, cwd, env, input, loadPath,\n"
        "options and stopOnEntry; `attach` takes pid.\n",
    .operands = OPERANDS_RECORDING,
    .run = run_adapter,
};
