// The protocol's stream, in which each message follows a header that gives its length.
#pragma once

#include "repl/dap/protocol.h"

typedef struct Incoming {
  json_t *request;   // For the caller to release. It is null if no JSON could be read.
  const char *fault; // Why it is no request, in scratch memory; or null.
} Incoming;

// Takes the first message out of the bytes that have come. Returns false if it is not whole yet.
// After a fault, the stream goes on at the next header. It never raises or collects.
bool take_request(Vm *vm, Sink *bytes, Incoming *incoming);

// Writes a message with its header, and waits for room. Returns an errno value, or 0.
int write_message(int descriptor, const json_t *message);
