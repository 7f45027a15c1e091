// The host is a visitor. While it has clients it also has the doorbell ring as the program runs,
// so as to notice one that has been killed, which cannot ring.
#include "repl/remote/host.h"

#include "repl/remote/connection.h"
#include "repl/session/diagnostic.h"
#include "vm/api/code.h"
#include "vm/api/values.h"
#include "vm/base/clock.h"

#include <limits.h>

enum {
  MAX_CLIENTS = 16,
  PULSE_NANOSECONDS = 100000000,
  LAST_WAIT_MILLISECONDS = 200,
};

static const Service *const services[SERVICE_COUNT] = {
    [SERVICE_STACK] = &stack_service, [SERVICE_PROFILE] = &profile_service,
    [SERVICE_TRACE] = &trace_service, [SERVICE_ATTACH] = &attach_service,
    [SERVICE_DEBUG] = &debug_service, [SERVICE_HEAP] = &heap_service,
};

typedef struct Host {
  Visitor visitor; // First, so that a pointer to it is one to the host.
  ForkListener fork_listener;
  Connection *connections;
  size_t count;
  Connection *parent; // Null if there is none, or it has left.
} Host;

static Host *host_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Host), NULL};
  return vm_extension(vm, &class);
}

// Beginning and ending a service.

typedef struct Serving {
  Connection *connection;
  const Visit *visit;
} Serving;

static bool is_valid(const ServiceRequest *request) {
  return request->service < SERVICE_COUNT && request->terminal.rows <= USHRT_MAX &&
         request->terminal.columns <= USHRT_MAX && request->rate >= 0;
}

static void take_request(Vm *vm, Connection *connection) {
  const Message *inbox = &connection->inbox;
  ServiceRequest *request = &connection->request;
  bool is_whole = inbox->kind == MESSAGE_REQUEST && inbox->text.length >= sizeof *request;
  if (is_whole)
    memcpy(request, inbox->text.bytes, sizeof *request);
  if (!is_whole || !is_valid(request))
    raise_error(vm, ERROR_FILE, VALUE_NULL, "the request is not one that this Sonde knows");
  connection->service = services[request->service];
  connection->state = must_allocate(connection->service->state_bytes + 1);
}

static Value begin_service(Vm *vm, void *context) {
  const Serving *serving = context;
  Connection *connection = serving->connection;
  take_request(vm, connection);
  connection->outlet.size = connection->request.terminal;
  connection->port = open_outlet_port(vm, &connection->outlet, BUFFER_BLOCKS);
  session_give_port(vm, &connection->session, &connection->port);
  session_bind_ports(vm);
  connection->service->begin(vm, connection, serving->visit);
  return VALUE_UNSPECIFIED;
}

static Value end_service(Vm *vm, void *context) {
  Connection *connection = context;
  if (connection->service->end)
    connection->service->end(vm, connection);
  return VALUE_UNSPECIFIED;
}

static Outcome protect_in_session(Vm *vm, Connection *connection,
                                  Value (*body)(Vm *vm, void *context), void *context) {
  connection->stage = STAGE_BUSY;
  Session *outer = session_switch(vm, &connection->session);
  Outcome outcome = vm_protect(vm, body, context);
  session_switch(vm, outer);
  return outcome;
}

static Outcome begin(Vm *vm, Connection *connection, const Visit *visit) {
  send_packet(connection->socket, MESSAGE_BEGUN, NULL, 0, NO_DESCRIPTOR);
  Outcome outcome =
      protect_in_session(vm, connection, begin_service, &(Serving){connection, visit});
  connection->has_mail = false;
  connection->stage = STAGE_SERVING;
  if (outcome.kind == OUTCOME_RAISED)
    connection_part(vm, connection,
                    is_error_of_kind(outcome.value, ERROR_FILE) ? EXIT_FAILURE : EXIT_USAGE,
                    condition_message(vm, outcome.value));
  else if (outcome.kind != OUTCOME_RETURNED)
    connection_part(vm, connection, EXIT_FAILURE, "the program was interrupted");
  return outcome;
}

static Value answer_mail(Vm *vm, void *context) {
  Connection *connection = context;
  connection->service->answer(vm, connection);
  return VALUE_UNSPECIFIED;
}

static Outcome answer(Vm *vm, Connection *connection) {
  Outcome outcome = protect_in_session(vm, connection, answer_mail, connection);
  connection->stage = STAGE_SERVING;
  return outcome;
}

static Outcome end(Vm *vm, Connection *connection, const char *words) {
  port_flush_quietly(vm, as_port(connection->port));
  Outcome outcome = protect_in_session(vm, connection, end_service, connection);
  const Session *session = &connection->session;
  connection_part(vm, connection, session->has_failed && !session->input.interactive, words);
  return outcome;
}

// Visits.

typedef enum Need {
  NEED_NOTHING,
  NEED_BEGINNING,
  NEED_INTERRUPTING,
  NEED_ANSWERING,
  NEED_ENDING,
} Need;

static Need need_of(const Connection *connection) {
  if (connection->stage == STAGE_CALLED && connection->has_mail && !has_left(connection))
    return NEED_BEGINNING;
  if (connection->stage != STAGE_SERVING)
    return NEED_NOTHING;
  const Service *service = connection->service;
  if (has_stopped_program(connection)) {
    bool is_wanted = connection->is_interrupted || has_left(connection);
    return is_wanted && connection->session.level ? NEED_INTERRUPTING : NEED_NOTHING;
  }
  if (has_left(connection) || connection->is_asked_to_finish ||
      (service->is_over && service->is_over(connection)))
    return NEED_ENDING;
  if (connection->is_interrupted && service->interrupt)
    return NEED_INTERRUPTING;
  return connection->has_mail && service->answer ? NEED_ANSWERING : NEED_NOTHING;
}

// Beginnings come last, so that a client which has left makes way for the one that follows it.
static Connection *first_in_need(const Host *host) {
  Connection *beginner = NULL;
  for (Connection *connection = host->connections; connection; connection = connection->next) {
    Need need = need_of(connection);
    if (need == NEED_BEGINNING)
      beginner = connection;
    else if (need != NEED_NOTHING)
      return connection;
  }
  return beginner;
}

static void add_connection(Vm *vm, Host *host, Connection *connection) {
  connection->next = host->connections;
  host->connections = connection;
  if (host->count++ == 0)
    doorbell_ring_while_running(vm, PULSE_NANOSECONDS);
}

static void call_back(Vm *vm, Host *host) {
  if (!vm->doorbell || host->count == MAX_CLIENTS)
    return;
  uint64_t number = atomic_exchange(&vm->doorbell->caller, 0);
  Connection *connection = number ? connection_open(vm, number) : NULL;
  if (connection)
    add_connection(vm, host, connection);
}

static void remove_connection(Vm *vm, Host *host, Connection **link) {
  Connection *connection = *link;
  *link = connection->next;
  if (connection == host->parent)
    host->parent = NULL;
  connection_free(vm, connection);
  if (--host->count == 0)
    doorbell_ring_while_running(vm, 0);
}

static bool poll_clients(Vm *vm, Visitor *visitor) {
  Host *host = (Host *)visitor;
  call_back(vm, host);
  for (Connection **link = &host->connections; *link;) {
    Connection *connection = *link;
    connection_poll(vm, connection);
    bool has_service = connection->stage == STAGE_BUSY || connection->stage == STAGE_SERVING;
    if (has_left(connection) && !has_service)
      remove_connection(vm, host, link);
    else
      link = &connection->next;
    // What is evaluated for a client may wait, and no pulse comes then.
    if (has_service && has_stopped_program(connection))
      doorbell_ring_at(vm, clock_nanoseconds(CLOCK_MONOTONIC) + PULSE_NANOSECONDS);
  }
  return first_in_need(host) != NULL;
}

// A visit within this one may free any connection, so none is kept from one round to the next.
static void serve_clients(Vm *vm, Visitor *visitor, const Visit *visit) {
  do {
    Connection *connection = first_in_need((Host *)visitor);
    Need need = need_of(connection);
    Outcome outcome = {.kind = OUTCOME_RETURNED};
    if (need == NEED_BEGINNING)
      outcome = begin(vm, connection, visit);
    else if (need == NEED_ANSWERING)
      outcome = answer(vm, connection);
    else if (need == NEED_ENDING)
      outcome =
          end(vm, connection, connection->session.is_aborting ? "the program was interrupted" : "");
    vm_request(vm, REQUEST_VISIT); // For the other clients, if what follows does not return.
    if (outcome.kind != OUTCOME_RAISED)
      vm_propagate(vm, outcome);
    if (need == NEED_INTERRUPTING) {
      connection->is_interrupted = false;
      connection->service->interrupt(vm, connection, visit);
    }
  } while (poll_clients(vm, visitor));
}

// The clients are the parent's, so to the child they have all left.
static void follow_fork(Vm *vm, UNUSED ForkListener *listener, ForkStage stage) {
  if (stage != FORK_CHILD)
    return;
  for (Connection *each = host_of(vm)->connections; each; each = each->next) {
    connection_drop(each);
    vm_request(vm, REQUEST_VISIT);
  }
}

void host_start(Vm *vm) {
  Host *host = host_of(vm);
  *host = (Host){{poll_clients, .run = serve_clients}, .fork_listener.notify = follow_fork};
  visitor_add(vm, &host->visitor);
  fork_add_listener(vm, &host->fork_listener);
}

static Value serve_until_ready(Vm *vm, void *context) {
  const Host *host = context;
  while (host->parent && !host->parent->is_ready) {
    connection_wait_briefly(host->parent);
    vm_request(vm, REQUEST_VISIT);
    check_interrupt(vm);
  }
  if (!host->parent)
    raise_exit(vm, EXIT_FAILURE);
  return VALUE_UNSPECIFIED;
}

Outcome host_await_parent(Vm *vm, int socket) {
  Host *host = host_of(vm);
  host->parent = connection_adopt(vm, socket);
  host->parent->is_parent = true;
  add_connection(vm, host, host->parent);
  return vm_protect(vm, serve_until_ready, host);
}

void host_stop(Vm *vm) {
  Host *host = host_of(vm);
  visitor_remove(vm, &host->visitor);
  while (host->connections) {
    Connection *connection = host->connections;
    if (connection->stage == STAGE_SERVING)
      end(vm, connection, "the program has ended");
    connection_drain(vm, connection, LAST_WAIT_MILLISECONDS);
    connection_abandon_output(connection);
    connection_poll(vm, connection);
    remove_connection(vm, host, &host->connections);
  }
}
