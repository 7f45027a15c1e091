#include "repl/remote/client.h"

#include "repl/remote/caller.h"
#include "repl/session/session.h"
#include "vm/api/values.h"
#include "vm/base/clock.h"
#include "vm/base/quiet_write.h"

#include <errno.h>
#include <poll.h>
#include <sys/random.h>
#include <unistd.h>

enum {
  RING_MILLISECONDS = 5,       // Between rings at first. A ring that comes just before a wait,
  SLOW_RING_MILLISECONDS = 50, // or while the process is away, is not heard.
  NOTICE_NANOSECONDS = 300000000,
  PATIENCE_SECONDS = 10, // Unless a person is there to press Ctrl-C.
};

struct Client {
  bool is_open;
  Caller caller;
  int listener; // This and the next may be NO_DESCRIPTOR.
  int socket;
  Message inbox;
};

static void close_client(UNUSED Vm *vm, void *state) {
  Client *client = state;
  if (!client->is_open)
    return;
  caller_close(&client->caller);
  if (client->listener != NO_DESCRIPTOR)
    close(client->listener);
  if (client->socket != NO_DESCRIPTOR)
    close(client->socket);
  free(client->inbox.text.bytes);
  *client = (Client){0};
}

static uint64_t now(void) {
  return clock_nanoseconds(CLOCK_MONOTONIC);
}

static void tell(Vm *vm, const Client *client, const char *words) {
  port_printf(vm, session_of(vm)->error_port, "sonde: process %d: %s\n", client->caller.pid, words);
}

// Waiting for an answer.

typedef struct Ringing {
  uint64_t began;
  bool has_told;
} Ringing;

// Rings once more. Returns the milliseconds to wait before the next time; or -1, to give up.
static int ring_again(Vm *vm, const Client *client, Ringing *ringing) {
  uint64_t waited = now() - ringing->began;
  if (waited > NOTICE_NANOSECONDS && !ringing->has_told) {
    ringing->has_told = true;
    tell(vm, client, scratch_printf(vm, "waiting, since %s", caller_obstacle(vm, &client->caller)));
  }
  if (waited > PATIENCE_SECONDS * NANOSECONDS_PER_SECOND && !isatty(STDERR_FILENO))
    return -1;
  caller_ring(&client->caller);
  return ringing->has_told ? SLOW_RING_MILLISECONDS : RING_MILLISECONDS;
}

static const char *silence(Vm *vm, const Client *client) {
  return scratch_printf(vm, "it has not answered for %d seconds, since %s", PATIENCE_SECONDS,
                        caller_obstacle(vm, &client->caller));
}

// Rings until the descriptor can be read. With a `number`, asks to be called back at that.
static void ring_until_ready(Vm *vm, const Client *client, int descriptor, uint64_t number) {
  Ringing ringing = {.began = now()};
  int milliseconds;
  do {
    check_interrupt(vm);
    if (caller_is_alone(&client->caller))
      raise_unreachable(vm, client->caller.pid, "it has ended");
    if (number)
      caller_leave_number(&client->caller, number);
    if ((milliseconds = ring_again(vm, client, &ringing)) < 0)
      raise_unreachable(vm, client->caller.pid, silence(vm, client));
  } while (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, milliseconds) <= 0);
}

// Opening.

static uint64_t start_listening(Vm *vm, Client *client) {
  uint64_t number = 0;
  while (number == 0)
    if (getrandom(&number, sizeof number, 0) < 0 && errno != EINTR)
      raise_file_error(vm, "choose", "a socket's name", errno);
  struct sockaddr_un address;
  socklen_t length = message_address(number, &address);
  client->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (client->listener < 0 || bind(client->listener, (struct sockaddr *)&address, length) != 0 ||
      listen(client->listener, SOMAXCONN) != 0)
    raise_file_error(vm, "open", "a socket", errno);
  return number;
}

// Anyone may connect to the listener, so all but the process are turned away.
static void await_call(Vm *vm, Client *client) {
  uint64_t number = start_listening(vm, client);
  while (client->socket == NO_DESCRIPTOR) {
    ring_until_ready(vm, client, client->listener, number);
    int socket = accept4(client->listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        peer.pid == client->caller.pid)
      client->socket = socket;
    else if (socket >= 0)
      close(socket);
  }
  close(client->listener);
  client->listener = NO_DESCRIPTOR;
}

static void send_request(Vm *vm, const Client *client, Asking asking) {
  Sink text = scratch_sink(vm);
  sink_write(&text, (const char *)&asking.request, sizeof asking.request);
  for (size_t i = 0; asking.table && asking.table[i].name; i++) {
    if (asking.texts[i])
      sink_printf(&text, "%s%c%s%c", asking.table[i].name, 0, asking.texts[i], 0);
  }
  send_message(client->socket, MESSAGE_REQUEST, text.bytes, text.length, asking.descriptor);
}

typedef struct Opening {
  Client *client;
  Asking asking;
} Opening;

static Value open_client(Vm *vm, void *context) {
  const Opening *opening = context;
  Client *client = opening->client;
  caller_open(vm, &client->caller);
  await_call(vm, client);
  send_request(vm, client, opening->asking);
  ring_until_ready(vm, client, client->socket, 0);
  if (receive_message(client->socket, &client->inbox) != MESSAGE_BEGUN)
    raise_unreachable(vm, client->caller.pid, "it has ended");
  return VALUE_UNSPECIFIED;
}

static Client *new_client(Vm *vm, pid_t pid, int socket) {
  static const ExtensionClass class = {sizeof(Client), close_client};
  Client *client = vm_extension(vm, &class);
  close_client(vm, client);
  *client = (Client){true, {.pid = pid}, NO_DESCRIPTOR, socket, .inbox.descriptor = NO_DESCRIPTOR};
  return client;
}

Client *client_open(Vm *vm, int64_t pid, Asking asking) {
  Client *client = new_client(vm, (pid_t)pid, NO_DESCRIPTOR);
  Outcome outcome = vm_protect(vm, open_client, &(Opening){client, asking});
  if (asking.descriptor != NO_DESCRIPTOR)
    close(asking.descriptor);
  vm_propagate(vm, outcome);
  return client;
}

Client *client_adopt(Vm *vm, pid_t child, int socket, Asking asking) {
  Client *client = new_client(vm, child, socket);
  send_request(vm, client, asking);
  return client;
}

void client_find_doorbell(Vm *vm, Client *client) {
  caller_open(vm, &client->caller);
}

void client_close(Vm *vm, Client *client) {
  shutdown(client->socket, SHUT_RDWR);
  client_ring(vm, client);
  close_client(vm, client);
}

int client_socket(const Client *client) {
  return client->socket;
}

int64_t pid_operand(Vm *vm, const char *word) {
  int64_t pid;
  if (!option_parse(&remote_flags[REMOTE_PID], word, &pid))
    raise_error(vm, ERROR_GENERAL, LIST(vm, string_from_c(vm, word)), "expected a process id, got");
  return pid;
}

// Talking.

void client_say(Client *client, MessageKind kind, const char *text, size_t length) {
  send_message(client->socket, kind, text, length, NO_DESCRIPTOR);
}

void client_offer(Client *client, MessageKind kind, const Sink *text, size_t *sent) {
  send_rest(client->socket, kind, text->bytes, text->length, NO_DESCRIPTOR, sent);
}

const char *client_ring(Vm *vm, Client *client) {
  if (!client->caller.bell) // An adopted process is waiting for messages until then.
    return NULL;
  caller_ring(&client->caller);
  return client->caller.bell->is_away ? caller_obstacle(vm, &client->caller) : NULL;
}

void client_interrupt(Vm *vm, Client *client) {
  client_say(client, MESSAGE_INTERRUPT, NULL, 0);
  const char *obstacle = client_ring(vm, client);
  if (obstacle)
    print_warning("sonde: process %d: waiting, since %s\n", client->caller.pid, obstacle);
}

const Message *client_receive(Vm *vm, Client *client, Port *port, uint64_t deadline, int other) {
  Message *inbox = &client->inbox;
  for (bool is_due = false;;) {
    MessageKind kind = receive_message(client->socket, inbox);
    if (kind == MESSAGE_OUTPUT)
      port_write(vm, port, inbox->text.bytes, inbox->text.length);
    else if (kind == MESSAGE_NONE)
      port_flush(vm, port);
    else
      return inbox;
    uint64_t time = now();
    if (is_due || time >= deadline || vm->requests & REQUEST_INTERRUPT) {
      inbox->text.length = kind == MESSAGE_OUTPUT ? 0 : inbox->text.length;
      inbox->kind = MESSAGE_NONE;
      return inbox;
    }
    uint64_t left =
        kind == MESSAGE_OUTPUT ? 0 : (deadline - time) / NANOSECONDS_PER_MILLISECOND + 1;
    struct pollfd sources[] = {{client->socket, POLLIN, 0}, {other, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), left < INT32_MAX ? (int)left : INT32_MAX);
    is_due = sources[1].revents != 0;
  }
}

const char *client_last_words(Vm *vm, Client *client) {
  Sink *text = &client->inbox.text;
  bool has_words = client->inbox.kind == MESSAGE_FAREWELL && text->length > 1;
  return has_words ? scratch_copy(vm, safe_text(vm, sink_text(text) + 1)) : "";
}

int client_part(Vm *vm, Client *client) {
  Sink *text = &client->inbox.text;
  if (client->inbox.kind != MESSAGE_FAREWELL || text->length == 0) {
    tell(vm, client, "it ended abruptly");
    return EXIT_FAILURE;
  }
  if (text->length > 1)
    tell(vm, client, client_last_words(vm, client));
  return text->bytes[0];
}

// Another Ctrl-C ends this.
static int finish(Vm *vm, Client *client, Port *port) {
  client_say(client, MESSAGE_FINISH, NULL, 0);
  Ringing ringing = {.began = now()};
  for (int milliseconds; (milliseconds = ring_again(vm, client, &ringing)) >= 0;) {
    uint64_t deadline = now() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    if (client_receive(vm, client, port, deadline, NO_DESCRIPTOR)->kind != MESSAGE_NONE)
      return client_part(vm, client);
    if (now() > deadline + NOTICE_NANOSECONDS) // It was our own reader that kept us waiting.
      ringing.began = now();
    check_interrupt(vm);
  }
  tell(vm, client, silence(vm, client));
  return EXIT_FAILURE;
}

typedef struct Following {
  Client *client;
  Port *port;
  uint64_t deadline;
} Following;

static Value follow(Vm *vm, void *context) {
  const Following *following = context;
  client_receive(vm, following->client, following->port, following->deadline, NO_DESCRIPTOR);
  return VALUE_UNSPECIFIED;
}

int client_follow(Vm *vm, Client *client, Port *port, int64_t nanoseconds) {
  Following following = {client, port, nanoseconds ? now() + (uint64_t)nanoseconds : UINT64_MAX};
  Outcome outcome = vm_protect(vm, follow, &following);
  if (outcome.kind != OUTCOME_INTERRUPTED)
    vm_propagate(vm, outcome);
  MessageKind last = client->inbox.kind;
  if (last == MESSAGE_FAREWELL || last == MESSAGE_HANG_UP)
    return client_part(vm, client);
  interrupt_take(vm);
  return finish(vm, client, port);
}
