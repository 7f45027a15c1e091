// One client, as the process that it has attached to sees it.
//
// While the program runs, nothing here waits for the client: lines that come too fast, or that the
// client does not read, are dropped and counted. While the client has it stopped, none is dropped;
// nor for a client that has started the program, and reads its other output too.
#pragma once

#include "repl/remote/message.h"
#include "repl/session/session.h"

typedef struct Connection Connection;

// What a client has asked for. Each function runs inside vm_protect(), in a visit or as the program
// ends. All but the first may be null.
typedef struct Service {
  // An error refuses the request. The connection's session and port are the current ones.
  void (*begin)(Vm *vm, Connection *connection, const Visit *visit);
  // For MESSAGE_INTERRUPT; and for a client that has left while it has the program stopped.
  void (*interrupt)(Vm *vm, Connection *connection, const Visit *visit);
  bool (*is_over)(const Connection *connection);
  void (*end)(Vm *vm, Connection *connection); // Only if `begin` returned.
  size_t state_bytes;
  // For mail that comes while the program runs. It is called as `begin` is, and takes the mail.
  void (*answer)(Vm *vm, Connection *connection);
} Service;

extern const Service stack_service, profile_service, trace_service, heap_service, attach_service,
    debug_service;

typedef enum ConnectionStage {
  STAGE_CALLED, // The request has yet to come.
  STAGE_BUSY,   // Its service is at work, so a visit within that must leave it be.
  STAGE_SERVING,
  STAGE_PARTING, // The last lines and the farewell have yet to go.
} ConnectionStage;

struct Connection {
  Outlet outlet; // First, so that a pointer to it is one to the connection.
  Connection *next;
  int socket; // NO_DESCRIPTOR once the client has left.
  ConnectionStage stage;
  bool is_parent; // The client has started this process; see host_await_parent().
  bool is_ready;  // Its service says that the program may begin.

  Message inbox;
  bool has_mail; // The inbox holds a message that is yet to be dealt with.
  bool is_interrupted;
  bool is_asked_to_finish;

  ServiceRequest request;
  const Service *service;
  void *state;   // The service's, zeroed at first.
  Value subject; // The service's too. A root, like the next.
  Value port;
  Session session;

  Sink outbox;
  Sink farewell;
  uint64_t second_ends; // The lines of this second are counted,
  int64_t lines_left;   // down to 0.
  uint64_t dropped;     // Since the last notice.
  bool was_unread;      // Some of those were for want of a reader.
  bool is_in_line;      // A line has been begun,
  bool drops_line;      // and it is one of those.
};

static inline bool has_left(const Connection *connection) {
  return connection->socket == NO_DESCRIPTOR;
}

static inline bool has_stopped_program(const Connection *connection) {
  return connection->session.debugger.holds_program;
}

// Calls a client back. Returns null if it has gone, or is neither the process's owner nor root.
Connection *connection_open(Vm *vm, uint64_t number);

// The same for a socket that is connected already.
Connection *connection_adopt(Vm *vm, int socket);

void connection_free(Vm *vm, Connection *connection);

// Closes the socket.
void connection_drop(Connection *connection);

// Reads and writes what it can without waiting.
void connection_poll(Vm *vm, Connection *connection);

// Waits until there is something to read, or a signal comes, but not for long.
void connection_wait_briefly(const Connection *connection);

// For a client that has the program stopped: waits for mail, and gives its kind or MESSAGE_HANG_UP.
// Other clients are served meanwhile, and Ctrl-C at the program's own terminal aborts the session.
MessageKind connection_await(Vm *vm, Connection *connection);

// Waits until all output has gone, for no more than `milliseconds` if that is not negative.
void connection_drain(Vm *vm, Connection *connection, int milliseconds);

// Sends a message after all output so far. It may wait, so it is for a program that is stopped.
void connection_say(Vm *vm, Connection *connection, MessageKind kind, const char *text,
                    size_t length);

// Enters STAGE_PARTING. `words` may be "".
void connection_part(Vm *vm, Connection *connection, int status, const char *words);

// In STAGE_PARTING: counts the lines that have yet to go as dropped, so that the farewell can.
void connection_abandon_output(Connection *connection);
