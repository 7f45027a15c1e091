// Pushing a recording's samples to Pyroscope.
#pragma once

#include "repl/share/http_client.h"

typedef struct PushRequest {
  const char *path;  // Of the recording.
  const char *name;  // The application, with any labels: "shop{region=eu}".
  uint64_t interval; // The nanoseconds of the run that each profile covers.
  bool follows;      // It goes on until the recording ends.
  int64_t retries;   // Of one profile, once no program is writing the recording.
} PushRequest;

// `client` has the server's address. It says on `port` what was sent, and raises a file error
// unless that is everything. It collects, once it has read `name`.
void push_to_pyroscope(Vm *vm, HttpClient *client, PushRequest request, Port *port);
