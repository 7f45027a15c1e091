// What a client and the process that it has attached to say to each other.
//
// The client listens at a socket in the abstract namespace, and rings the process's doorbell (see
// vm/exec/process/doorbell.h) with that socket's number. The process calls back. So it never
// listens, and no file is left behind. Each side checks who the other is.
//
// Each packet is a MessageKind and up to MESSAGE_BYTES of text. Change DOORBELL_VERSION with them.
#pragma once

#include "vm/api/io.h"

#include <sys/socket.h>
#include <sys/un.h>

typedef enum MessageKind {
  MESSAGE_NONE,    // Nothing has come yet.
  MESSAGE_HANG_UP, // The other side has gone.
  MESSAGE_PART,    // More of the text of the next message that is not one of these.

  // From the client.
  MESSAGE_REQUEST,   // A ServiceRequest, then options' names and texts, each ending in a null.
  MESSAGE_LINE,      // The answer to a prompt;
  MESSAGE_NO_LINE,   // or this, at the end of input;
  MESSAGE_CANCEL,    // or this, for Ctrl-C.
  MESSAGE_COMPLETE,  // The entry so far, a null, and the word to complete.
  MESSAGE_INTERRUPT, // Ctrl-C while there is no prompt.
  MESSAGE_FINISH,    // Asks for the service to end.

  // From the process.
  MESSAGE_BEGUN,
  MESSAGE_OUTPUT,
  MESSAGE_PROMPT,         // For the first line of an entry,
  MESSAGE_FURTHER_PROMPT, // or for a later one.
  MESSAGE_COMPLETIONS,    // Each ends in a null.
  MESSAGE_COMPLETE_PATH,  // The word is a path, which the client is to complete.
  MESSAGE_RUNNING,        // The program goes on, with nothing planned to stop it.
  MESSAGE_FAREWELL,       // An exit status, as one byte, and words for standard error.

  // From either.
  MESSAGE_DEBUGGING, // A message of the Debug Adapter Protocol, as JSON.
} MessageKind;

enum {
  MESSAGE_BYTES = 16384
};

typedef enum ServiceKind {
  SERVICE_STACK,
  SERVICE_PROFILE, // It needs a descriptor: a regular file, for the recording.
  SERVICE_TRACE,   // It may have one.
  SERVICE_ATTACH,
  SERVICE_DEBUG,
  SERVICE_HEAP, // It needs a descriptor, as a profile does.
  SERVICE_COUNT,
} ServiceKind;

typedef struct ServiceRequest {
  ServiceKind service;
  TerminalSize terminal;
  uint8_t is_interactive; // Not a bool, since another process chooses the byte.
  int64_t rate;           // The most lines that the running program is to send in a second, or 0.
} ServiceRequest;

typedef struct Message {
  MessageKind kind;
  Sink text;
  int descriptor; // The latest that came, for the receiver to close; or NO_DESCRIPTOR.
} Message;

// Returns the length of the address.
socklen_t message_address(uint64_t number, struct sockaddr_un *address);

// Sends one packet without waiting, and with `descriptor` unless that is NO_DESCRIPTOR. Returns an
// errno value, or 0.
int send_packet(int socket, MessageKind kind, const void *text, size_t length, int descriptor);

// Sends the packets of a text that follow its first `*sent` bytes, and counts them there. It
// returns EAGAIN in place of waiting.
int send_rest(int socket, MessageKind kind, const void *text, size_t length, int descriptor,
              size_t *sent);

// Sends a text of any length, and waits for room.
int send_message(int socket, MessageKind kind, const void *text, size_t length, int descriptor);

// Takes packets, without waiting, until a message is whole. Until then its kind is MESSAGE_NONE.
// Start with a zeroed one whose descriptor is NO_DESCRIPTOR, and pass the same one each time.
MessageKind receive_message(int socket, Message *message);
