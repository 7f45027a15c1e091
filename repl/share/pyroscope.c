// Pyroscope files a whole profile under the time at which it starts, and under one kind. So the
// run is cut into windows, and each window's time and allocation are sent as profiles of their own.
//
// The recording is the queue: while a profile waits to be accepted, no more of the file is read.
// So an outage of any length costs no memory, and loses nothing.
#include "repl/share/pyroscope.h"

#include "profiler/export/export.h"
#include "repl/commands/recording.h"
#include "vm/api/run.h"

#include <poll.h>

// A window is closed by a later entry. In a program that is idle none comes, and so the clock
// closes it, after this long for the last entries to reach the file.
#define WRITING_DELAY (2 * NANOSECONDS_PER_SECOND)

// By default Pyroscope refuses a profile that starts longer ago than this.
#define USUAL_GREATEST_AGE (3600 * NANOSECONDS_PER_SECOND)

enum {
  POLL_MILLISECONDS = 100,
  FIRST_RETRY_MILLISECONDS = 500,
  LONGEST_RETRY_MILLISECONDS = 32000,
  STATUS_BAD_REQUEST = 400,
  STATUS_UNPROCESSABLE = 422,
};

typedef struct Window {
  Measure measure;
  uint64_t start;
  Timeline entries; // Only samples, or only allocations.
} Window;

typedef struct Pusher {
  PushRequest request;
  HttpClient *client;
  Reader *reader;
  const Profile *profile; // Null until the start of the run has been read.
  Window time;
  Window memory;
  Value body;  // A root: the port that holds the profile being sent.
  size_t sent; // Profiles, like the next.
  size_t expired;
} Pusher;

static void warn(Vm *vm, const char *fault, const char *remedy) {
  port_printf(vm, standard_error(vm), "sonde: warning: %s; %s\n", fault, remedy);
}

static void pause_for(Vm *vm, int milliseconds) {
  poll(NULL, 0, milliseconds);
  check_interrupt(vm);
}

// Sending.

static HttpReply send_with_retries(Vm *vm, Pusher *pusher, const Port *body) {
  int64_t retries = pusher->request.retries;
  for (int delay = FIRST_RETRY_MILLISECONDS;;) {
    HttpReply reply = http_send(vm, pusher->client, "POST", "application/octet-stream", body);
    bool is_growing = pusher->request.follows && reader_has_writer(pusher->reader);
    if (!reply.may_pass || (!is_growing && retries-- == 0))
      return reply;
    warn(vm, reply.fault, "trying again");
    heap_collect(vm, false); // For the scratch memory.
    pause_for(vm, delay);
    delay = delay < LONGEST_RETRY_MILLISECONDS ? delay * 2 : delay;
  }
}

// The old part of a long run may be refused, and its recent part still be wanted.
static bool has_expired(const Profile *part, HttpReply reply) {
  return (reply.status == STATUS_BAD_REQUEST || reply.status == STATUS_UNPROCESSABLE) &&
         part->started_at + USUAL_GREATEST_AGE < clock_nanoseconds(CLOCK_REALTIME);
}

static void send_part(Vm *vm, Pusher *pusher, const Profile *part, Measure measure) {
  pusher->body = open_memory_output(vm, PORT_BINARY);
  export_pprof(vm, part, measure, false, as_port(pusher->body));
  HttpReply reply = send_with_retries(vm, pusher, as_port(pusher->body));
  if (!reply.fault)
    pusher->sent++;
  else if (!has_expired(part, reply))
    raise_error(vm, ERROR_FILE, VALUE_NULL, "%s%s", reply.fault,
                pusher->sent > 0 ? scratch_printf(vm, "; it accepted %zu before", pusher->sent)
                                 : "");
  else if (pusher->expired++ == 0)
    warn(vm, reply.fault, "going on to later profiles");
  heap_collect(vm, false);
}

// Windows.

static void send_window(Vm *vm, Pusher *pusher, Window *window, uint64_t end) {
  Timeline *entries = &window->entries;
  if (entries->samples.count + entries->allocations.count == 0)
    return;
  Profile part = *pusher->profile;
  part.started_at += window->start;
  part.elapsed = end > window->start ? end - window->start : pusher->request.interval;
  part.damage = NULL;
  part.timeline.samples = entries->samples;
  part.timeline.allocations = entries->allocations;
  send_part(vm, pusher, &part, window->measure);
  entries->samples.count = entries->allocations.count = 0;
}

// An entry that comes after its window has been sent joins the present one.
static void move_window(Vm *vm, Pusher *pusher, Window *window, uint64_t time) {
  uint64_t interval = pusher->request.interval;
  if (time < window->start + interval)
    return;
  send_window(vm, pusher, window, window->start + interval);
  window->start = time - time % interval;
}

// Moves all that has been read into the windows. `profile` may be null.
static void take_entries(Vm *vm, Pusher *pusher, const Profile *profile) {
  if (!(pusher->profile = profile))
    return;
  if (profile->mode == MODE_TRACE)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "%s is a call trace, which has no samples for Pyroscope; --to sends its page",
                pusher->request.path);
  if (profile->mode == MODE_HEAP)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "%s is of the heap, and has no samples for Pyroscope; --to sends its page",
                pusher->request.path);
  const Timeline *timeline = &profile->timeline;
  for (size_t i = 0; i < timeline->samples.count; i++) {
    move_window(vm, pusher, &pusher->time, timeline->samples.items[i].time);
    ARRAY_PUSH(pusher->time.entries.samples, timeline->samples.items[i]);
  }
  for (size_t i = 0; i < timeline->allocations.count; i++) {
    move_window(vm, pusher, &pusher->memory, timeline->allocations.items[i].time);
    ARRAY_PUSH(pusher->memory.entries.allocations, timeline->allocations.items[i]);
  }
  reader_drop_timeline(pusher->reader);
}

static void move_windows_by_clock(Vm *vm, Pusher *pusher) {
  uint64_t now = pusher->profile ? present_time(pusher->profile) : 0;
  if (now < WRITING_DELAY)
    return;
  move_window(vm, pusher, &pusher->time, now - WRITING_DELAY);
  move_window(vm, pusher, &pusher->memory, now - WRITING_DELAY);
}

// The whole.

// The writer is looked for before reading, so that its last records are never missed.
static void read_to_end(Vm *vm, Pusher *pusher) {
  Reader *reader = pusher->reader;
  for (;;) {
    bool may_grow = pusher->request.follows && reader_has_writer(reader);
    while (reader_next(vm, reader))
      take_entries(vm, pusher, reader_profile(reader));
    if (!may_grow || reader_state(reader) != READER_WAITING)
      break;
    move_windows_by_clock(vm, pusher);
    pause_for(vm, POLL_MILLISECONDS);
  }
  take_entries(vm, pusher, reader_last_profile(vm, reader));
}

static void free_pusher(Vm *vm, void *state) {
  Pusher *pusher = state;
  heap_remove_root(vm, &pusher->body);
  free(pusher->time.entries.samples.items);
  free(pusher->memory.entries.allocations.items);
}

void push_to_pyroscope(Vm *vm, HttpClient *client, PushRequest request, Port *port) {
  http_add_to_path(vm, client, "ingest");
  http_add_to_query(vm, client, "name", request.name);
  http_add_to_query(vm, client, "format", "pprof");
  http_add_to_query(vm, client, "spyName", "sonde");

  static const ExtensionClass class = {sizeof(Pusher), free_pusher};
  Reader *reader = (request.follows ? open_growing_recording : reader_open)(vm, request.path);
  Pusher *pusher = vm_extension(vm, &class);
  *pusher = (Pusher){request,
                     client,
                     reader,
                     .time.measure = MEASURE_TIME,
                     .memory.measure = MEASURE_BYTES,
                     .body = VALUE_FALSE};
  heap_add_root(vm, &pusher->body);
  read_to_end(vm, pusher);
  send_window(vm, pusher, &pusher->time, pusher->profile->elapsed);
  send_window(vm, pusher, &pusher->memory, pusher->profile->elapsed);

  warn_if_partial(vm, pusher->profile, request.path);
  if (pusher->expired > 0)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "the server refused %zu of %zu profiles, which are over an hour old",
                pusher->expired, pusher->expired + pusher->sent);
  if (pusher->sent == 0)
    raise_error(vm, ERROR_FILE, VALUE_NULL, "%s has no samples to send", request.path);
  port_printf(vm, port, "Sent %zu profile%s to %s\n", pusher->sent, pusher->sent == 1 ? "" : "s",
              http_public_url(vm, client));
}
