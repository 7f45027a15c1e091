// For the targets that play a client of a running program: the program, and what it hears and says.
#pragma once

#include "repl/remote/message.h"
#include "tests/fuzz/fuzz.h"

typedef struct Peer {
  MessageKind (*speak)(int socket, Message *message); // In place of receive_message().
  void (*hear)(const char *text, size_t length);      // For send_message(). It may be null.
} Peer;

// From now on the program talks to this client, and nothing that it sends reaches a socket.
void set_peer(const Peer *peer);

// Takes a line and its line feed off the input, and gives the line alone.
FuzzInput take_line(FuzzInput *input);

// Runs a small program, which meets an error that it handles and then one that it does not.
Outcome run_served_program(Vm *vm);

WRAP(receive_message);
WRAP(send_message);
WRAP(send_packet);
