// Where a trace's lines go: to a port, a list, a consumer or the flight recorder, up to its limit.
#include "hooks/trace/flight.h"
#include "hooks/trace/selection.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

// Ports.

void write_trace_text(Vm *vm, const Trace *trace, LineText text) {
  Port *port = as_port(trace->options[TRACE_PORT]);
  if (!(port->flags & PORT_OPEN))
    raise_error_at(vm, user_position(vm), ERROR_FILE, VALUE_NULL,
                   "cannot write the trace: its port is closed");
  if (!port_at_line_start(port))
    port_append(vm, port, "\n", 1);
  port_append(vm, port, text.bytes, text.length);
  if (trace->to_terminal == VALUE_TRUE)
    port_flush(vm, port);
  else
    port_mark_urgent(vm, port);
}

typedef struct Output {
  const Trace *trace;
  LineText text;
} Output;

static Value send_line(Vm *vm, void *context) {
  const Output *output = context;
  write_trace_text(vm, output->trace, output->text);
  return VALUE_UNSPECIFIED;
}

// Whether the line will only be copied to the port's buffer, which cannot fail.
static bool is_only_buffered(const Output *output) {
  const Port *port = as_port(output->trace->options[TRACE_PORT]);
  return port->flags & PORT_OPEN && output->trace->to_terminal == VALUE_FALSE &&
         output->text.length < port->capacity - port->end &&
         (!port->partner || port->partner->end == 0);
}

// If it fails it returns false, and the program gets the error.
static bool write_trace_line(Vm *vm, const Trace *trace, const TraceLine *line) {
  Output output = {trace, trace_line_text(vm, trace, line)};
  if (is_only_buffered(&output)) {
    send_line(vm, &output);
    return true;
  }
  heap_pause(vm);
  Outcome outcome = vm_protect(vm, send_line, &output);
  heap_resume(vm);
  hooks_check(vm, outcome);
  return outcome.kind != OUTCOME_RAISED;
}

// Any destination.

static const ResourceClass consumer_class = {.name = "trace-sink"};

Value make_line_consumer(Vm *vm, LineConsumer *consumer) {
  return make_resource(vm, &consumer_class, consumer);
}

static bool put_line(Vm *vm, const Trace *trace, const TraceLine *line) {
  Value destination = trace->options[TRACE_PORT];
  if (is_resource_of(destination, &consumer_class)) {
    LineConsumer *consumer = as_resource(destination)->data;
    consumer->put(vm, consumer, trace, line);
    return true;
  }
  if (!is_box(destination))
    return write_trace_line(vm, trace, line);
  Value *lines = &as_box(destination)->value;
  heap_store(vm, lines, cons(vm, trace_line_datum(vm, trace, line), *lines));
  return true;
}

void trace_show(Vm *vm, Value value, const TraceLine *line) {
  Trace *trace = as_trace(value);
  if (!trace_is_live(trace))
    return;
  trace->lines += make_fixnum(1);
  bool last = !trace_is_live(trace);
  TraceLine changed;
  if (last) {
    changed = (TraceLine){LINE_LIMIT, .count = 1, .values = &trace->options[TRACE_LIMIT]};
    line = &changed;
  } else if (current_thread_id(vm) != MAIN_THREAD) {
    changed = *line;
    changed.thread = current_thread_id(vm);
    line = &changed;
  }
  if (trace_holds_lines(trace))
    flight_hold(vm, value, line);
  else if (!put_line(vm, trace, line))
    trace_stop(vm, value);
  if (last)
    hooks_reselect(vm);
}
