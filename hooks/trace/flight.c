// A ring of lines for each trace that holds any.
//
// Nearly every line is overwritten unseen, so one is formatted only when it must be. A call or a
// return of values that can neither change nor move is held as those values, in a few stores. Any
// other line is formatted at once, so that the ring neither sees later changes nor keeps data
// alive.
#include "hooks/trace/flight.h"

#include "hooks/trace/summary.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

enum {
  MAX_HELD_VALUES = 6
};

typedef struct HeldLine {
  LineKind kind : 8;
  uint8_t count;
  bool is_text; // Then nothing else but `text` counts.
  ThreadId thread;
  int64_t depth;
  int64_t nanoseconds;
  Lap lap;
  Value name;
  Position position;
  Value values[MAX_HELD_VALUES];
  Sink text; // Its memory serves the lines that take this one's place.
} HeldLine;

typedef struct Flight {
  Value trace; // A root.
  // For a trace that gathers data, a root: its newest lines, newest first. Otherwise they are in
  // `ring`, which grows until it has enough.
  Value data;
  ARRAY(HeldLine) ring;
  size_t next;   // The index of the ring's oldest line, or its count while it grows.
  int64_t total; // Of lines, held or not.
  struct Flight *later;
} Flight;

static void free_flight(Flight *flight) {
  for (size_t i = 0; i < flight->ring.count; i++)
    free(flight->ring.items[i].text.bytes);
  free(flight->ring.items);
  free(flight);
}

typedef struct Flights {
  ForkListener fork_listener; // First, so that a pointer to it is one to the whole.
  Flight *first;
} Flights;

static void destroy_flights(UNUSED Vm *vm, void *state) {
  for (Flight *flight = ((Flights *)state)->first, *later; flight; flight = later) {
    later = flight->later;
    free_flight(flight);
  }
}

// Takes the flight out of the list; the caller frees it.
static Flight *unlink_flight(Vm *vm, Flight **link) {
  Flight *flight = *link;
  *link = flight->later;
  heap_remove_root(vm, &flight->data);
  heap_remove_root(vm, &flight->trace);
  return flight;
}

// The lines from before a fork are the parent's to print. Those that make a list are a value, which
// each process has.
static void follow_fork(Vm *vm, ForkListener *listener, ForkStage stage) {
  if (stage != FORK_CHILD)
    return;
  for (Flight **link = &((Flights *)listener)->first; *link;) {
    Trace *trace = as_trace((*link)->trace);
    if (is_box(trace->options[TRACE_PORT])) {
      link = &(*link)->later;
    } else {
      summary_close(vm, trace);
      free_flight(unlink_flight(vm, link));
    }
  }
}

static Flight **first_flight(Vm *vm) {
  static const ExtensionClass class = {sizeof(Flights), destroy_flights};
  Flights *flights = vm_extension(vm, &class);
  if (!flights->fork_listener.notify) {
    flights->fork_listener.notify = follow_fork;
    fork_add_listener(vm, &flights->fork_listener);
  }
  return &flights->first;
}

// The link that points to the trace's flight; or the null one at the end.
static Flight **find_flight(Vm *vm, Value trace) {
  Flight **link = first_flight(vm);
  while (*link && (*link)->trace != trace)
    link = &(*link)->later;
  return link;
}

static int64_t room_of(const Flight *flight) {
  return trace_number(as_trace(flight->trace), TRACE_LAST);
}

// Holding.

static bool is_lasting(const TraceLine *line) {
  if ((!is_call_line(line->kind) && line->kind != LINE_RETURN) || line->count > MAX_HELD_VALUES ||
      line->used)
    return false;
  for (size_t i = 0; i < line->count; i++)
    if (can_be_collected(line->values[i]))
      return false;
  return true;
}

static void hold_values(HeldLine *held, const TraceLine *line) {
  held->kind = line->kind;
  held->count = line->count;
  held->thread = line->thread;
  held->depth = line->depth;
  held->nanoseconds = line->nanoseconds;
  held->lap = line->lap;
  held->name = line->name;
  held->position = line->position;
  for (size_t i = 0; i < line->count; i++)
    held->values[i] = line->values[i];
}

static void hold_text(HeldLine *held, LineText text) {
  held->text.length = 0;
  sink_write(&held->text, text.bytes, text.length);
}

static void hold_in_ring(Vm *vm, Flight *flight, const TraceLine *line) {
  if (flight->next == flight->ring.count)
    ARRAY_PUSH(flight->ring, (HeldLine){.is_text = false});
  HeldLine *held = &flight->ring.items[flight->next];
  if ((int64_t)++flight->next == room_of(flight))
    flight->next = 0;
  held->is_text = !is_lasting(line);
  if (held->is_text)
    hold_text(held, trace_line_text(vm, as_trace(flight->trace), line));
  else
    hold_values(held, line);
}

// Data is cut back to the newest only now and then. Returns the last pair that is left.
static Value drop_old_data(Flight *flight) {
  Value last = flight->data;
  for (int64_t kept = 1; kept < room_of(flight) && is_pair(cdr(last)); kept++)
    last = cdr(last);
  as_pair(last)->cdr = VALUE_NULL;
  return last;
}

static void hold_datum(Vm *vm, Flight *flight, const TraceLine *line) {
  flight->data = cons(vm, trace_line_datum(vm, as_trace(flight->trace), line), flight->data);
  if (flight->total % room_of(flight) == 0)
    drop_old_data(flight);
}

static Flight *open_flight(Vm *vm, Value trace) {
  Flight **link = find_flight(vm, trace);
  if (!*link) {
    *link = must_copy(&(Flight){trace, .data = VALUE_NULL}, sizeof(Flight));
    heap_add_root(vm, &(*link)->trace);
    heap_add_root(vm, &(*link)->data);
  }
  return *link;
}

void flight_hold(Vm *vm, Value trace, const TraceLine *line) {
  Flight *flight = open_flight(vm, trace);
  flight->total++;
  if (is_box(as_trace(trace)->options[TRACE_PORT]))
    hold_datum(vm, flight, line);
  else
    hold_in_ring(vm, flight, line);
}

void flight_await_summary(Vm *vm, Value trace) {
  open_flight(vm, trace);
}

// Showing.

static LineText text_of(Vm *vm, const Trace *trace, const HeldLine *held) {
  if (held->is_text)
    return (LineText){held->text.bytes, held->text.length};
  return trace_line_text(vm, trace,
                         &(TraceLine){held->kind, held->depth, held->count, held->values,
                                      .name = held->name, .position = held->position,
                                      .nanoseconds = held->nanoseconds, .lap = held->lap,
                                      .thread = held->thread});
}

// `notice` tells of the lines that came before; or is null.
static void write_ring(Vm *vm, const Flight *flight, const TraceLine *notice) {
  const Trace *trace = as_trace(flight->trace);
  if (notice)
    write_trace_text(vm, trace, trace_line_text(vm, trace, notice));
  for (size_t i = 0; i < flight->ring.count; i++) {
    const HeldLine *held = &flight->ring.items[(flight->next + i) % flight->ring.count];
    write_trace_text(vm, trace, text_of(vm, trace, held));
  }
}

static void gather_data(Vm *vm, Flight *flight, const TraceLine *notice) {
  const Trace *trace = as_trace(flight->trace);
  Value *lines = &as_box(trace->options[TRACE_PORT])->value;
  Value earlier = notice ? cons(vm, trace_line_datum(vm, trace, notice), *lines) : *lines;
  heap_store(vm, &as_pair(drop_old_data(flight))->cdr, earlier);
  heap_store(vm, lines, flight->data);
}

static Value show_lines(Vm *vm, void *context) {
  Flight *flight = context;
  Value skipped = make_fixnum(flight->total - room_of(flight));
  TraceLine line = {LINE_SKIPPED, .count = 1, .values = &skipped};
  const TraceLine *notice = fixnum_value(skipped) > 0 ? &line : NULL;
  if (is_pair(flight->data))
    gather_data(vm, flight, notice);
  else
    write_ring(vm, flight, notice);
  return VALUE_UNSPECIFIED;
}

typedef struct SummaryShowing {
  const Trace *trace;
  const CallBinder *binder;
} SummaryShowing;

static Value show_summary(Vm *vm, void *context) {
  const SummaryShowing *showing = context;
  summary_report(vm, showing->trace, showing->binder);
  return VALUE_UNSPECIFIED;
}

static const Outcome nothing_shown = {OUTCOME_RETURNED, VALUE_UNSPECIFIED, VALUE_FALSE,
                                      NO_POSITION};

static Outcome show_flight(Vm *vm, Flight **link, const CallBinder *binder) {
  Flight *flight = unlink_flight(vm, link);
  Trace *trace = as_trace(flight->trace);
  heap_pause(vm);
  Outcome outcome = trace_has(trace, TRACE_SUMMARY)
                        ? vm_protect(vm, show_summary, &(SummaryShowing){trace, binder})
                        : vm_protect(vm, show_lines, flight);
  summary_close(vm, trace);
  heap_resume(vm);
  free_flight(flight);
  return outcome;
}

Outcome flight_show(Vm *vm, Value trace) {
  Flight **link = find_flight(vm, trace);
  return *link ? show_flight(vm, link, NULL) : nothing_shown;
}

Outcome flights_show_all(Vm *vm) {
  return flights_show_and_bind(vm, NULL);
}

Outcome flights_show_and_bind(Vm *vm, const CallBinder *binder) {
  Outcome first_failure = nothing_shown;
  for (Flight **link = first_flight(vm); *link;) {
    Outcome outcome = show_flight(vm, link, binder);
    if (first_failure.kind == OUTCOME_RETURNED)
      first_failure = outcome;
  }
  return first_failure;
}
