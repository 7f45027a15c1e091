// Handing a built-in's work to a custom port's driver, and the built-ins that the driver uses.
#include "vm/io/custom_port.h"

#include "vm/exec/builtin.h"
#include "vm/exec/run.h"

enum {
  CUSTOM_BUFFER_BYTES = 1024,
  MOST_RESTARTS = 1000,
};

static Value driver_key(Vm *vm) {
  return intern_c(vm, "%driver");
}

static _Noreturn void call_driver(Vm *vm, Value port, Value request) {
  Value arguments[] = {request, vm->procedure, make_list(vm, vm->argument_count, vm->arguments)};
  call_instead(vm, port_property(port, driver_key(vm), VALUE_FALSE), COUNT_OF(arguments),
               arguments);
}

void custom_request(Vm *vm, Value port, const char *request) {
  Custom *custom = as_port(port)->custom;
  if (!custom->is_driven)
    call_driver(vm, port, intern_c(vm, request));
  custom->is_driven = false;
}

void custom_begin_reading(Port *port) {
  port->custom->is_committed = false;
  port->custom->start = port->start;
  port->custom->line = port->line;
  port->custom->column = port->column;
  port->custom->eof_pending = port->eof_pending;
  memset(port->custom->awaited, 0, sizeof port->custom->awaited);
}

void custom_await(Port *port, const uint32_t *chars, size_t count) {
  bool are_bytes = !(port->flags & PORT_CONVERTED);
  for (size_t i = 0; i < count; i++)
    are_bytes &= chars[i] < ASCII_LIMIT;
  for (size_t i = 0; i < count && are_bytes; i++)
    port->custom->awaited[chars[i] / CHAR_BIT] |= 1 << chars[i] % CHAR_BIT;
}

static bool still_awaits(const Custom *custom, const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (bytes[i] < ASCII_LIMIT && custom->awaited[bytes[i] / CHAR_BIT] >> bytes[i] % CHAR_BIT & 1)
      return false;
  return count > 0 && memcmp(custom->awaited, (Custom){0}.awaited, sizeof custom->awaited) != 0;
}

bool custom_is_slow_to_restart(const Port *port) {
  return port->buffering == BUFFER_NOTHING && port->end - port->start > MOST_RESTARTS;
}

static void wait_for_driver(Vm *vm, Value port, Value request) {
  Value arguments[] = {request, system_value(vm, "list"), VALUE_NULL};
  heap_pause(vm);
  Outcome outcome =
      vm_call(vm, port_property(port, driver_key(vm), VALUE_FALSE), COUNT_OF(arguments), arguments);
  heap_resume(vm);
  vm_propagate(vm, outcome);
}

bool custom_fill(Vm *vm, Port *port, size_t missing) {
  const Custom *custom = port->custom;
  if (custom->eof_pending) // The built-in has read past the end, and asks again.
    return false;
  Value value = port_value(vm, port);
  ASSERT(is_port(value));
  Value request = make_fixnum(missing < FIXNUM_MAX ? (int64_t)missing : FIXNUM_MAX);
  if (custom->is_committed) {
    size_t before = port->end - port->start;
    wait_for_driver(vm, value, request);
    return port->end - port->start > before;
  }
  port->start = custom->start;
  port->line = custom->line;
  port->column = custom->column;
  call_driver(vm, value, request);
}

BUILTIN(make_custom_port, "%make-custom-port", 5, 5, "name reads? writes? textual? driver",
        "A port that calls the driver.") {
  const char *name = path_argument(vm, argv, 0);
  unsigned flags = PORT_CUSTOM | (argv[3] == VALUE_FALSE ? PORT_BINARY : PORT_TEXTUAL);
  flags |= (argv[1] == VALUE_FALSE ? 0 : PORT_INPUT) | (argv[2] == VALUE_FALSE ? 0 : PORT_OUTPUT);
  Value port = make_port(vm, NULL, flags, CUSTOM_BUFFER_BYTES);
  port_rename(as_port(port), name);
  port_set_property(vm, port, driver_key(vm), argv[4]);
  return argv[3] == VALUE_FALSE ? with_default_encoding(vm, port) : port;
}

static Port *custom_argument(Vm *vm, const Value *argv, unsigned direction) {
  if (!is_port_with(argv[0], PORT_CUSTOM | direction))
    raise_wrong_type(vm, 0, argv[0], "a custom port");
  return as_port(argv[0]);
}

BUILTIN(drive_port, "%drive-port", 1, 1, "port", "Lets the next built-in go on with the port.") {
  custom_argument(vm, argv, 0)->custom->is_driven = true;
  return VALUE_UNSPECIFIED;
}

BUILTIN(
    feed_port, "%feed-port", 3, 3, "port bytevector count",
    "Adds that many bytes to the port's input. None means its end. Gives whether to add more.") {
  Port *port = input_side(custom_argument(vm, argv, PORT_INPUT));
  const Bytevector *bytevector = bytevector_argument(vm, argv, 1);
  size_t count = (size_t)range_argument(vm, argv, 2, 0, (int64_t)object_length(argv[1]));
  port_make_input_room(vm, port, count);
  memcpy(port->buffer + port->end, bytevector->bytes, count);
  port->end += count;
  port->eof_pending = count == 0;
  return make_boolean(still_awaits(port->custom, bytevector->bytes, count));
}

BUILTIN(unread_count, "%unread-count", 2, 2, "port discard?",
        "How many bytes the port has read ahead, which it may then forget.") {
  Port *port = input_side(custom_argument(vm, argv, PORT_INPUT));
  size_t count = port->end - port->start;
  if (argv[1] != VALUE_FALSE)
    port_discard_input(port);
  return make_fixnum((int64_t)count);
}

BUILTIN(take_output, "%take-output", 2, 2, "port all?",
        "Takes the buffered output if there is any and it is due, or all is wanted; or gives #f.") {
  Port *port = custom_argument(vm, argv, PORT_OUTPUT);
  bool is_due = port->custom->is_flush_due || port->end >= CUSTOM_BUFFER_BYTES;
  port->custom->is_flush_due = false;
  if (port->end == 0 || (!is_due && argv[1] == VALUE_FALSE))
    return VALUE_FALSE;
  Value bytes = bytevector_from_bytes(vm, port->buffer, port->end);
  port_output_column(port);
  port_discard_output(port);
  return bytes;
}
