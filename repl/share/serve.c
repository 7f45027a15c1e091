// `sonde serve`: a running program's profiles, at the addresses that Go's programs give theirs.
#include "profiler/export/export.h"
#include "profiler/recording/recording.h"
#include "repl/remote/caller.h"
#include "repl/remote/client.h"
#include "repl/share/http_server.h"
#include "repl/share/pull.h"

#include <errno.h>
#include <microhttpd.h>
#include <unistd.h>

#define ROOT "/debug/pprof/"

enum {
  USUAL_PORT = 6060,
  LAST_PORT = 65535,
  LONGEST_PULL = 3600, // In seconds.
  MOST_PULLS = 4,      // At one time. A program has no more sampling clocks than that.
  POLL_MILLISECONDS = 50,
};

enum {
  SERVE_PORT,
  SERVE_ADDRESS,
  SERVE_KEEP,
};

static const Option serve_options[] = {
    [SERVE_PORT] = {"port", OPTION_INTEGER, "8080", "listen on this port (6060), or 0 for any",
                    .minimum = 0, .maximum = LAST_PORT},
    [SERVE_ADDRESS] = {"address", OPTION_TEXT, "0.0.0.0",
                       .summary = "listen there, and not on 127.0.0.1"},
    [SERVE_KEEP] = {"keep", OPTION_TEXT, "DIRECTORY",
                    .summary = "keep there a recording of each profile served"},
    {.name = NULL},
};

typedef struct Endpoint {
  const char *path;
  ProfileMode mode;
  Measure measure;
  int64_t usual_seconds; // 0 for one moment.
} Endpoint;

static const Endpoint endpoints[] = {
    {ROOT "profile", MODE_CPU, MEASURE_TIME, 30},
    {ROOT "allocs", MODE_ALLOC, MEASURE_BYTES, 2},
    {ROOT "heap", MODE_HEAP, MEASURE_BYTES, 0},
};

static const char index_text[] = "Sonde serves these profiles, in pprof's format:\n"
                                 "  " ROOT "profile?seconds=N\n"
                                 "  " ROOT "allocs?seconds=N\n"
                                 "  " ROOT "heap\n";

// A request for a profile, from its arrival until it is answered.
typedef struct Scrape {
  struct Service *service;
  const Endpoint *endpoint; // Null while this place is free.
  HttpRequest request;
  int64_t seconds;
  Pull pull;        // It has no path until it starts.
  Profile *profile; // Null until the recording has been read.
} Scrape;

typedef struct Service {
  const OptionValues *options;
  Caller target; // It serves only to find the process, and to see when that ends.
  HttpServer *server;
  Scrape scrapes[MOST_PULLS];
} Service;

// Scrapes.

static void release_scrape(Scrape *scrape) {
  if (scrape->pull.path)
    pull_free(&scrape->pull, scrape->profile && option_given(scrape->service->options, SERVE_KEEP));
  if (scrape->profile)
    profile_free(scrape->profile);
  *scrape = (Scrape){0};
}

static void refuse_scrape(Scrape *scrape, unsigned status, const char *text) {
  http_answer(&scrape->request, status, text);
  release_scrape(scrape);
}

// An error in `step` is for the client to hear, and the service goes on.
static void advance_scrape(Vm *vm, Scrape *scrape, Value (*step)(Vm *vm, void *scrape)) {
  Outcome outcome = vm_protect(vm, step, scrape);
  if (outcome.kind != OUTCOME_RAISED)
    vm_propagate(vm, outcome);
  else if (scrape->endpoint)
    refuse_scrape(scrape, MHD_HTTP_INTERNAL_SERVER_ERROR,
                  scratch_printf(vm, "%s\n", condition_message(vm, outcome.value)));
  heap_collect(vm, false); // For the scratch memory.
}

static Value start_scrape(Vm *vm, void *context) {
  Scrape *scrape = context;
  const char *folder = option_path(vm, scrape->service->options, SERVE_KEEP);
  scrape->pull = pull_start(vm, scrape->service->target.pid, scrape->endpoint->mode,
                            scrape->seconds, folder ? folder : temporary_directory());
  return VALUE_UNSPECIFIED;
}

static Value finish_scrape(Vm *vm, void *context) {
  Scrape *scrape = context;
  const char *failure = pull_failure(vm, &scrape->pull);
  if (failure) {
    refuse_scrape(scrape, MHD_HTTP_BAD_GATEWAY, failure);
    return VALUE_UNSPECIFIED;
  }
  scrape->profile = recording_read(vm, scrape->pull.path);
  Port *body = as_port(open_memory_output(vm, PORT_BINARY));
  export_pprof(vm, scrape->profile, scrape->endpoint->measure, scrape->seconds > 0, body);
  http_answer_with_bytes(&scrape->request, body->buffer, body->end);
  release_scrape(scrape);
  return VALUE_UNSPECIFIED;
}

// Returns whether any scrape is still open.
static bool tend_scrapes(Vm *vm, Service *service) {
  bool is_busy = false;
  for (Scrape *scrape = service->scrapes; scrape < service->scrapes + MOST_PULLS; scrape++) {
    if (scrape->endpoint && http_is_abandoned(&scrape->request))
      refuse_scrape(scrape, MHD_HTTP_BAD_REQUEST, "the connection was closed\n");
    else if (scrape->endpoint && pull_has_ended(&scrape->pull))
      advance_scrape(vm, scrape, finish_scrape);
    is_busy |= scrape->endpoint != NULL;
  }
  return is_busy;
}

// Requests.

static void accept_scrape(Vm *vm, Service *service, const HttpRequest *request,
                          const Endpoint *endpoint) {
  static const Option seconds_option = {"seconds", OPTION_INTEGER, .minimum = 1,
                                        .maximum = LONGEST_PULL};
  const char *text = http_query_value(request, seconds_option.name);
  int64_t seconds = endpoint->usual_seconds;
  if (text && !option_parse(&seconds_option, text, &seconds)) {
    char *complaint =
        must_printf("seconds: expected %s\n", option_expectation(&seconds_option).text);
    http_answer(request, MHD_HTTP_BAD_REQUEST, complaint);
    free(complaint);
    return;
  }
  for (Scrape *scrape = service->scrapes; scrape < service->scrapes + MOST_PULLS; scrape++) {
    if (!scrape->endpoint) {
      *scrape = (Scrape){service, endpoint, *request, .seconds = seconds};
      advance_scrape(vm, scrape, start_scrape);
      return;
    }
  }
  http_answer(request, MHD_HTTP_SERVICE_UNAVAILABLE, "too many profiles are being taken\n");
}

static const Endpoint *find_endpoint(const char *path) {
  for (size_t i = 0; i < COUNT_OF(endpoints); i++)
    if (strcmp(path, endpoints[i].path) == 0)
      return &endpoints[i];
  return NULL;
}

static void take_request(Vm *vm, Service *service, const HttpRequest *request) {
  const Endpoint *endpoint = find_endpoint(request->path);
  if (strcmp(request->method, MHD_HTTP_METHOD_GET) != 0)
    http_answer(request, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET is answered\n");
  else if (endpoint)
    accept_scrape(vm, service, request, endpoint);
  else
    http_answer(request, strcmp(request->path, ROOT) == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
                index_text);
}

// The command.

static Value serve(Vm *vm, void *context) {
  Service *service = context;
  Port *port = standard_output(vm);
  port_printf(vm, port, "%s" ROOT "\n", http_server_url(service->server));
  port_flush(vm, port);
  while (tend_scrapes(vm, service) || !caller_is_alone(&service->target)) {
    HttpRequest request;
    if (http_next_request(service->server, POLL_MILLISECONDS, &request))
      take_request(vm, service, &request);
    check_interrupt(vm);
  }
  port_printf(vm, standard_error(vm), "sonde: process %d has ended\n", service->target.pid);
  return VALUE_UNSPECIFIED;
}

static Outcome run_serve(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  Service service = {options, .target.pid = (pid_t)pid_operand(vm, invocation->words[0])};
  caller_open(vm, &service.target);
  caller_close(&service.target);
  const char *folder = option_path(vm, options, SERVE_KEEP);
  if (folder && access(scratch_printf(vm, "%s/.", folder), W_OK) != 0)
    raise_file_error(vm, "keep recordings in", folder, errno);
  const char *address = option_path(vm, options, SERVE_ADDRESS);
  service.server = http_server_open(vm, address ? address : "127.0.0.1",
                                    (int)option_integer(options, SERVE_PORT, USUAL_PORT));

  Outcome outcome = vm_protect(vm, serve, &service);
  for (Scrape *scrape = service.scrapes; scrape < service.scrapes + MOST_PULLS; scrape++)
    if (scrape->endpoint)
      refuse_scrape(scrape, MHD_HTTP_SERVICE_UNAVAILABLE, "sonde serve was stopped\n");
  http_server_close(service.server);
  if (outcome.kind != OUTCOME_INTERRUPTED) // Ctrl-C is the usual way to leave.
    vm_propagate(vm, outcome);
  return command_done();
}

const Command serve_subcommand = {
    .name = "serve",
    .usage = "PID [OPTION...]",
    .summary = "let pprof and Parca pull a running program's profiles",
    .description = "It answers " ROOT "profile and " ROOT "allocs, with ?seconds=N, and\n" ROOT
                   "heap, until the program ends. It asks for no password: whoever can\n"
                   "connect can profile.\n",
    .example = "sonde serve 4242 --port 6060",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 1,
    .options = serve_options,
    .run = run_serve,
};
