// Attaching to another Sonde process; see message.h. A process has one client at a time.
//
// These raise a file error, with the reason, if the other process cannot be reached or does not
// answer. Ctrl-C ends the wait for it to begin; after that it asks the service to finish.
#pragma once

#include "repl/remote/message.h"
#include "repl/session/command.h"

typedef struct Client Client;

typedef struct Asking {
  ServiceRequest request;
  const Option *table;      // Or null. Its options go to the process
  const char *const *texts; // as these texts, which are null for the others.
  int descriptor;           // It is closed here. Or NO_DESCRIPTOR.
} Asking;

// Returns once the process has taken up the request. The client lasts until the next is opened.
Client *client_open(Vm *vm, int64_t pid, Asking asking);

// For a child that was started with the other end of `socket`; see host_await_parent(). It does not
// wait, so the caller gets the MESSAGE_BEGUN, and must then call client_find_doorbell().
Client *client_adopt(Vm *vm, pid_t child, int socket, Asking asking);
void client_find_doorbell(Vm *vm, Client *client);

// Hangs up, and has the process notice. It never raises.
void client_close(Vm *vm, Client *client);

// For a caller that waits for other things too.
int client_socket(const Client *client);

// A process id from the command line. It raises if the word is none.
int64_t pid_operand(Vm *vm, const char *word);

// Sends a message to a process that is waiting for it.
void client_say(Client *client, MessageKind kind, const char *text, size_t length);

// Sends what there is room for of a message, as send_rest() does, to a process that may be running.
void client_offer(Client *client, MessageKind kind, const Sink *text, size_t *sent);

// Has such a process look at its messages. If it is in foreign code, gives a clause that says so,
// in scratch memory; otherwise null.
const char *client_ring(Vm *vm, Client *client);

// Passes Ctrl-C on to a process that is running. It never raises.
void client_interrupt(Vm *vm, Client *client);

// The next message but output, which goes to `port`. It gives MESSAGE_NONE at `deadline`, on
// CLOCK_MONOTONIC; when `other`, a descriptor or NO_DESCRIPTOR, can be read; and at Ctrl-C, which
// it leaves to the caller.
const Message *client_receive(Vm *vm, Client *client, Port *port, uint64_t deadline, int other);

// For a MESSAGE_FAREWELL or MESSAGE_HANG_UP: the process's last words, which may be "".
const char *client_last_words(Vm *vm, Client *client);

// Shows those, and gives the status.
int client_part(Vm *vm, Client *client);

// Copies output to `port` until the service ends, which is asked of it after `nanoseconds` unless
// that is 0, or at Ctrl-C. Gives the status.
int client_follow(Vm *vm, Client *client, Port *port, int64_t nanoseconds);
