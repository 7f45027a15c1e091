// libmicrohttpd's callback must not raise, so it only suspends each connection and queues its
// request. An answer resumes the connection.
#include "repl/share/http_server.h"

#include "repl/share/shared_library.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#define MHD_FUNCTIONS(X)         \
  X(start_daemon)                \
  X(stop_daemon)                 \
  X(run_wait)                    \
  X(suspend_connection)          \
  X(resume_connection)           \
  X(lookup_connection_value)     \
  X(get_connection_info)         \
  X(create_response_from_buffer) \
  X(add_response_header)         \
  X(queue_response)              \
  X(destroy_response)

static struct {
#define X(name) __typeof__(MHD_##name) *name;
  MHD_FUNCTIONS(X)
#undef X
} mhd;

enum {
  MOST_CONNECTIONS = 64,
  IDLE_SECONDS = 30, // A connection that is silent for this long is closed, unless suspended.
};

struct HttpServer {
  struct MHD_Daemon *daemon;
  char *url;
  ARRAY(HttpRequest) queue;
};

// Requests.

// It is called a second time for a request only if the answer could not be queued.
static enum MHD_Result queue_request(void *context, struct MHD_Connection *connection,
                                     const char *path, const char *method,
                                     UNUSED const char *version, UNUSED const char *body,
                                     UNUSED size_t *body_length, void **mark) {
  HttpServer *server = context;
  if (*mark)
    return MHD_NO;
  *mark = server;
  ARRAY_PUSH(server->queue, (HttpRequest){method, path, connection});
  mhd.suspend_connection(connection);
  return MHD_YES;
}

bool http_next_request(HttpServer *server, int milliseconds, HttpRequest *request) {
  if (server->queue.count == 0)
    mhd.run_wait(server->daemon, milliseconds);
  if (server->queue.count == 0)
    return false;
  *request = server->queue.items[--server->queue.count];
  return true;
}

const char *http_query_value(const HttpRequest *request, const char *key) {
  return mhd.lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, key);
}

bool http_is_abandoned(const HttpRequest *request) {
  const union MHD_ConnectionInfo *info =
      mhd.get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
  return poll(&(struct pollfd){.fd = info->connect_fd, .events = POLLRDHUP}, 1, 0) > 0;
}

// Answers.

static void answer(const HttpRequest *request, unsigned status, const char *type, const void *bytes,
                   size_t length) {
  struct MHD_Response *response =
      mhd.create_response_from_buffer(length, (void *)bytes, MHD_RESPMEM_MUST_COPY);
  if (response) {
    mhd.add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    mhd.add_response_header(response, "X-Content-Type-Options", "nosniff");
    mhd.add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET");
    // Without this header `go tool pprof` shows a refusal's status, and not its text.
    mhd.add_response_header(response, "X-Go-Pprof", "1");
    mhd.queue_response(request->connection, status, response);
    mhd.destroy_response(response);
  }
  mhd.resume_connection(request->connection);
}

void http_answer(const HttpRequest *request, unsigned status, const char *text) {
  answer(request, status, "text/plain; charset=utf-8", text, strlen(text));
}

void http_answer_with_bytes(const HttpRequest *request, const void *bytes, size_t length) {
  answer(request, MHD_HTTP_OK, "application/octet-stream", bytes, length);
}

// Opening and closing.

// The socket is made here, since libmicrohttpd does not say why it could not make one.
static int listen_at(Vm *vm, const char *address, int port) {
  struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  struct addrinfo *found;
  if (getaddrinfo(address, scratch_printf(vm, "%d", port), &wanted, &found) != 0)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "expected an address such as 127.0.0.1 or ::1, got \"%s\"", address);
  int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  bool listens = listener >= 0 &&
                 setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                 bind(listener, found->ai_addr, found->ai_addrlen) == 0 &&
                 listen(listener, MOST_CONNECTIONS) == 0;
  int error = errno;
  freeaddrinfo(found);
  if (listens)
    return listener;
  if (listener >= 0)
    close(listener);
  raise_file_error(vm, "listen on", scratch_printf(vm, "port %d of %s", port, address), error);
}

static char *url_of(int listener, const char *address) {
  struct sockaddr_storage bound;
  socklen_t length = sizeof bound;
  char port[NI_MAXSERV] = "";
  getsockname(listener, (struct sockaddr *)&bound, &length);
  getnameinfo((struct sockaddr *)&bound, length, NULL, 0, port, sizeof port, NI_NUMERICSERV);
  return must_printf(strchr(address, ':') ? "http://[%s]:%s" : "http://%s:%s", address, port);
}

static void load_microhttpd(Vm *vm) {
  static const SharedLibrary library = {"libmicrohttpd.so.12", "libmicrohttpd12"};
#define X(name) mhd.name = shared_function(vm, &library, "MHD_" #name);
  MHD_FUNCTIONS(X)
#undef X
}

HttpServer *http_server_open(Vm *vm, const char *address, int port) {
  load_microhttpd(vm);
  int listener = listen_at(vm, address, port);
  HttpServer *server = must_allocate(sizeof *server);
  *server = (HttpServer){.url = url_of(listener, address)};
  server->daemon = mhd.start_daemon(
      MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, queue_request, server,
      MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
      MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
  if (!server->daemon)
    fatal("libmicrohttpd would not start");
  return server;
}

const char *http_server_url(const HttpServer *server) {
  return server->url;
}

void http_server_close(HttpServer *server) {
  mhd.run_wait(server->daemon, 0); // It sends the last answers.
  for (size_t i = 0; i < server->queue.count; i++)
    mhd.resume_connection(server->queue.items[i].connection);
  mhd.stop_daemon(server->daemon);
  free(server->queue.items);
  free(server->url);
  free(server);
}
