// Answering HTTP requests, through libmicrohttpd, on the caller's thread.
//
// A request may be answered long after it came, and in any order. Until then it stays valid.
#pragma once

#include "vm/api/values.h"

typedef struct HttpServer HttpServer;

typedef struct HttpRequest {
  const char *method;
  const char *path;
  struct MHD_Connection *connection;
} HttpRequest;

// `address` is numeric, and `port` is 0 for any that is free. It raises if it cannot listen there.
HttpServer *http_server_open(Vm *vm, const char *address, int port);

// Every request from http_next_request() must have been answered.
void http_server_close(HttpServer *server);

// Such as "http://127.0.0.1:6060".
const char *http_server_url(const HttpServer *server);

// Serves the connections. Returns false if no request came, after waiting for at most that long.
bool http_next_request(HttpServer *server, int milliseconds, HttpRequest *request);

// The value of `key` in the query; or null.
const char *http_query_value(const HttpRequest *request, const char *key);

// Whether its client has hung up. It needs an answer all the same.
bool http_is_abandoned(const HttpRequest *request);

// These two copy the body.
void http_answer(const HttpRequest *request, unsigned status, const char *text);
void http_answer_with_bytes(const HttpRequest *request, const void *bytes, size_t length);
