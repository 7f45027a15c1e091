// Waiting for any of several files: `select`, and the part of (ice-9 poll) that Guile has in C.
#include "vm/base/clock.h"
#include "vm/builtins/system/calls.h"
#include "vm/exec/process/wait.h"
#include "vm/number/tower.h"

// What a port can do with no help from its descriptor. Any other object can do nothing.
static int buffered_events(Value file) {
  if (!is_port_with(file, PORT_OPEN))
    return 0;
  Port *port = as_port(file);
  const Port *input = input_side(port);
  bool can_read = port->flags & PORT_INPUT && (input->start < input->end || input->eof_pending);
  bool can_write =
      port->flags & PORT_OUTPUT && port->buffering != BUFFER_NOTHING && port->end < port->capacity;
  return (can_read ? POLLIN : 0) | (can_write ? POLLOUT : 0);
}

// As wait_for_events(), but it also counts the buffers of `files`, which has one for each request.
static int await_files(Vm *vm, struct pollfd *requests, const Value *files, size_t count,
                       uint64_t deadline) {
  for (size_t i = 0; i < count; i++)
    deadline = buffered_events(files[i]) & requests[i].events ? 0 : deadline;
  if (deadline > 0)
    ports_flush_urgent(vm);
  if (wait_for_events(vm, requests, count, deadline) < 0)
    return -1;
  int ready = 0;
  for (size_t i = 0; i < count; i++) {
    requests[i].revents |= (short)(buffered_events(files[i]) & requests[i].events);
    ready += requests[i].revents != 0;
  }
  return ready;
}

BUILTIN(
    poll, "%poll:primitive-poll", 4, 4, "requests count ports milliseconds",
    "As C's poll, on a bytevector of its structures and a vector of the ports that they are for.") {
  Bytevector *bytes = bytevector_argument(vm, argv, 0);
  const Value *files = vector_argument(vm, argv, 2)->items;
  size_t room = object_length(argv[0]) / sizeof(struct pollfd);
  room = room < object_length(argv[2]) ? room : object_length(argv[2]);
  size_t count = (size_t)range_argument(vm, argv, 1, 0, (int64_t)room);
  int64_t milliseconds = int_argument(vm, argv, 3);
  uint64_t deadline =
      milliseconds < 0 ? NO_DEADLINE
                       : deadline_after(vm, (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND);
  struct pollfd *requests = SCRATCH(vm, struct pollfd, count + 1);
  memcpy(requests, bytes->bytes, count * sizeof *requests);
  int ready = await_files(vm, requests, files, count, deadline);
  if (ready < 0 && errno == EINTR)
    run_asyncs_and_call_again(vm);
  check_call(vm, ready, "poll", "the files");
  memcpy(bytes->bytes, requests, count * sizeof *requests);
  return make_fixnum(ready);
}

#define EVENT(name) \
  { "%poll:" #name, name }

CONSTANTS(events, EVENT(POLLIN), EVENT(POLLPRI), EVENT(POLLOUT), EVENT(POLLRDHUP), EVENT(POLLERR),
          EVENT(POLLHUP), EVENT(POLLNVAL), {"%pollfd-size", sizeof(struct pollfd)});

// The three sets of `select` are asked about in one row of requests.

enum {
  SET_COUNT = 3
};

static const short wanted_events[SET_COUNT] = {POLLIN, POLLOUT, POLLPRI};
static const short ready_events[SET_COUNT] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR,
                                              POLLPRI};

typedef struct Sets {
  ARRAY(Value) files;
  ARRAY(struct pollfd) requests;
  size_t ends[SET_COUNT];
} Sets;

static void add_file(Vm *vm, Sets *sets, size_t set, Value file) {
  bool is_file = is_port(file) ? is_file_port(file) && is_port_with(file, PORT_OPEN)
                               : is_fixnum(file) && (uint64_t)fixnum_value(file) <= INT_MAX;
  if (!is_file)
    raise_wrong_type(vm, set, file, "only open file ports and descriptors");
  SCRATCH_PUSH(vm, sets->files, file);
  SCRATCH_PUSH(vm, sets->requests,
               (struct pollfd){descriptor_argument(vm, &file, 0), wanted_events[set], 0});
}

static void add_set(Vm *vm, Sets *sets, const Value *argv, size_t set) {
  if (is_vector(argv[set])) {
    for (size_t i = 0; i < object_length(argv[set]); i++)
      add_file(vm, sets, set, as_vector(argv[set])->items[i]);
  } else {
    list_argument(vm, argv, set);
    for (Value rest = argv[set]; is_pair(rest); rest = cdr(rest))
      add_file(vm, sets, set, car(rest));
  }
  sets->ends[set] = sets->files.count;
}

static Value ready_part(Vm *vm, Sets *sets, size_t set, bool as_vector) {
  ARRAY(Value) ready = {0};
  for (size_t i = set > 0 ? sets->ends[set - 1] : 0; i < sets->ends[set]; i++) {
    if (sets->requests.items[i].revents & POLLNVAL)
      raise_file_error(vm, "wait for", descriptor_name(sets->files.items[i]), EBADF);
    if (sets->requests.items[i].revents & ready_events[set])
      SCRATCH_PUSH(vm, ready, sets->files.items[i]);
  }
  return as_vector ? vector_from_items(vm, ready.count, ready.items)
                   : make_list(vm, ready.count, ready.items);
}

static uint64_t deadline_arguments(Vm *vm, size_t argc, const Value *argv) {
  if (argc <= SET_COUNT || argv[SET_COUNT] == VALUE_FALSE)
    return NO_DEADLINE;
  double seconds = number_to_double(vm, real_argument(vm, argv, SET_COUNT));
  int64_t microseconds =
      argc > SET_COUNT + 1 ? range_argument(vm, argv, SET_COUNT + 1, 0, FIXNUM_MAX) : 0;
  if (!(seconds >= 0))
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[SET_COUNT]),
                "expected 0 or more seconds, got");
  double nanoseconds =
      seconds * NANOSECONDS_PER_SECOND + (double)microseconds * NANOSECONDS_PER_MICROSECOND;
  return deadline_after(vm, nanoseconds < (double)FIXNUM_MAX ? (uint64_t)nanoseconds : FIXNUM_MAX);
}

BUILTIN(select, "select", 3, 5, "inputs outputs exceptions [seconds [microseconds]]",
        "Waits until some of the ports or descriptors are ready, and gives a list of those of each "
        "set. There are none if the time is up, or a signal's handler is to run.") {
  uint64_t deadline = deadline_arguments(vm, argc, argv);
  Sets sets = {0};
  for (size_t set = 0; set < SET_COUNT; set++)
    add_set(vm, &sets, argv, set);
  if (await_files(vm, sets.requests.items, sets.files.items, sets.files.count, deadline) < 0 &&
      errno != EINTR)
    raise_file_error(vm, "wait for", "the files", errno);
  Value parts[SET_COUNT];
  for (size_t set = 0; set < SET_COUNT; set++)
    parts[set] = ready_part(vm, &sets, set, is_vector(argv[set]));
  return make_list(vm, SET_COUNT, parts);
}
