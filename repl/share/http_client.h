// Sending to an HTTP server, through libcurl.
//
// Certificates are always verified, and redirections never followed. Credentials come from the
// environment or ~/.netrc, and no text that this module returns has them.
#pragma once

#include "vm/api/io.h"

typedef struct HttpClient HttpClient;

// The VM's one client, for requests to the address `url`. `authorities` is a file of
// certificates to trust in place of the system's, or null. It raises if `url` is no HTTP or HTTPS
// address, or has credentials in it. Nothing is sent yet.
HttpClient *http_client_open(Vm *vm, const char *url, const char *authorities);

// Whether the address's path ends with a slash.
bool http_path_is_folder(Vm *vm, const HttpClient *client);

// These two extend the address, and escape their text.
void http_add_to_path(Vm *vm, HttpClient *client, const char *name);
void http_add_to_query(Vm *vm, HttpClient *client, const char *key, const char *value);

// The address in scratch memory, without its query, which may hold a signature.
const char *http_public_url(Vm *vm, const HttpClient *client);

typedef struct HttpReply {
  long status; // 0 if no answer came.
  const char
      *fault;    // Null for success; else a sentence with the server's words, in scratch memory.
  bool may_pass; // The same request may succeed later.
} HttpReply;

// Sends what a port from open_memory_output() has gathered. It heeds Ctrl-C.
HttpReply http_send(Vm *vm, HttpClient *client, const char *method, const char *content_type,
                    const Port *body);
