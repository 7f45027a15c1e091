// The life of a port: opening, closing and the standard three. port_input.c and port_output.c
// move the bytes.
//
// Every open output port with a descriptor is in one list, so that none is left unflushed at exit.
#include "vm/io/port.h"

#include "vm/exec/builtin.h"
#include "vm/exec/process/fork.h"
#include "vm/io/output_file.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  FILE_BUFFER_BYTES = 1 << 16,
  SMALL_BUFFER_BYTES = 128,
  STANDARD_PORT_COUNT = 3,
  NEW_FILE_MODE = 0666,
};

// Both arrays are indexed by descriptor, and hold roots.
typedef struct Ports {
  Value standard[STANDARD_PORT_COUNT];
  Value parameters[STANDARD_PORT_COUNT];
  Port *outputs;
  bool lost_output; // A port that has since been freed could not be flushed.
  ForkListener fork_listener;
} Ports;

static void link_output(Ports *ports, Port *port) {
  port->next = ports->outputs;
  port->link = &ports->outputs;
  if (port->next)
    port->next->link = &port->next;
  ports->outputs = port;
}

static void unlink_output(Port *port) {
  if (!port->link)
    return;
  *port->link = port->next;
  if (port->next)
    port->next->link = port->link;
  port->link = NULL;
}

// The standard ports alone are both textual and binary.
static bool owns_descriptor(const Port *port) {
  const unsigned both = PORT_TEXTUAL | PORT_BINARY;
  return port->descriptor != NO_DESCRIPTOR && (port->flags & both) != both;
}

static uint8_t *separate_buffer(const Port *port) {
  return port->buffer == port->small_buffer ? NULL : port->buffer;
}

static void finalize_port(Vm *vm, void *data) {
  Port *port = data;
  if (port->link && !port_flush_or_report(vm, port))
    vm->ports->lost_output = true;
  unlink_output(port);
  if ((port->flags & PORT_OPEN) && owns_descriptor(port))
    close(port->descriptor);
  free(separate_buffer(port));
  free(port->path);
  free(port);
}

const ResourceClass port_class = {.name = "port", .finalize = finalize_port};

// A port with no descriptor yet. `name` is not copied.
static Value make_port(Vm *vm, const char *name, unsigned flags, size_t capacity) {
  // The resource comes first, because allocating it may raise.
  Value value = make_resource(vm, &port_class, NULL);
  bool is_small = capacity <= SMALL_BUFFER_BYTES;
  // Never an empty small buffer, whose address could be that of the next allocation.
  Port *port = must_reallocate(NULL, sizeof *port + (is_small ? capacity : 1));
  *port = (Port){
      .buffer = is_small ? port->small_buffer : must_reallocate(NULL, capacity),
      .capacity = capacity,
      .flags = flags | PORT_OPEN,
      .descriptor = NO_DESCRIPTOR,
      .name = name,
      .line = 1,
      .column = 1,
  };
  as_resource(value)->data = port;
  heap_note_external(vm, sizeof *port + capacity);
  return value;
}

static void name_by_path(Port *port, const char *path) {
  port->name = port->path = must_copy_text(path);
}

static void attach_descriptor(Vm *vm, Port *port, int descriptor) {
  struct stat status;
  port->descriptor = descriptor;
  port->may_block = fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode);
  port->expects_bom = true;
  if (port->flags & PORT_OUTPUT) {
    port->buffering = isatty(descriptor) ? BUFFER_LINES : BUFFER_BLOCKS;
    link_output(vm->ports, port);
  }
}

void port_grow(Vm *vm, Port *port, size_t bytes) {
  if (bytes > vm->options.heap_limit && vm->run)
    raise_value(vm, make_limit_error(vm, ERROR_HEAP_LIMIT));
  size_t capacity = port->capacity;
  while (capacity < bytes)
    capacity *= 2;
  uint8_t *old = separate_buffer(port);
  uint8_t *grown = realloc(old, capacity);
  if (!grown && vm->run)
    raise_error(vm, ERROR_HEAP_LIMIT, VALUE_NULL,
                "out of memory: the system refused %zu bytes for a port", capacity);
  heap_note_external(vm, capacity - port->capacity);
  port->buffer = grown ? grown : must_reallocate(old, capacity);
  if (!old)
    memcpy(port->buffer, port->small_buffer, port->end);
  port->capacity = capacity;
}

_Noreturn void raise_file_error(Vm *vm, const char *action, const char *name, int error) {
  const char *message = scratch_printf(vm, "cannot %s %s: %s", action, name, strerror(error));
  ErrorObject *object =
      as_error(make_error(vm, ERROR_FILE, string_from_c(vm, message), VALUE_NULL));
  Value origin = is_symbol(object->who) ? string_from_c(vm, symbol_name(object->who)) : VALUE_FALSE;
  object->thrown = LIST(vm, intern_c(vm, "system-error"), origin, string_from_c(vm, "~A: ~S"),
                        LIST(vm, string_from_c(vm, strerror(error)), string_from_c(vm, name)),
                        LIST(vm, make_fixnum(error)));
  raise_value(vm, tag_object(object));
}

static bool is_directory(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode);
}

Value open_file_port(Vm *vm, const char *path, unsigned flags) {
  if (flags & PORT_INPUT)
    note_data_file(vm, path);
  Value port = make_port(vm, NULL, flags, FILE_BUFFER_BYTES);
  name_by_path(as_port(port), path);
  int old_contents = flags & PORT_APPEND ? O_APPEND : O_TRUNC;
  int mode = flags & PORT_OUTPUT ? O_WRONLY | O_CREAT | old_contents : O_RDONLY;
  ports_flush_urgent(vm); // Opening a FIFO waits for its other end.
  int descriptor = open(path, mode | O_CLOEXEC, NEW_FILE_MODE);
  while (descriptor < 0) {
    if (errno != EINTR)
      raise_file_error(vm, "open", path, errno);
    check_interrupt(vm);
    descriptor = open(path, mode | O_CLOEXEC, NEW_FILE_MODE);
  }
  if (is_directory(descriptor)) {
    close(descriptor);
    raise_file_error(vm, "open", path, EISDIR);
  }
  attach_descriptor(vm, as_port(port), descriptor);
  return port;
}

static const char *memory_port_name(PortFlag kind) {
  return kind == PORT_TEXTUAL ? "string" : "bytevector";
}

Value open_memory_input(Vm *vm, const void *bytes, size_t length, PortFlag kind) {
  Value port = make_port(vm, memory_port_name(kind), PORT_INPUT | kind, length + 1);
  memcpy(as_port(port)->buffer, bytes, length);
  as_port(port)->end = length;
  return port;
}

Value open_memory_output(Vm *vm, PortFlag kind) {
  return make_port(vm, memory_port_name(kind), PORT_OUTPUT | kind, SMALL_BUFFER_BYTES);
}

void port_adopt(Vm *vm, Port *port, const char *name, int descriptor) {
  name_by_path(port, name);
  attach_descriptor(vm, port, descriptor);
  port_grow(vm, port, FILE_BUFFER_BYTES);
}

// A closed port keeps its buffer, so that the text of a string port can still be fetched.
void port_close(Vm *vm, Port *port) {
  if (!(port->flags & PORT_OPEN))
    return;
  if (port->flags & PORT_OUTPUT)
    port_flush(vm, port);
  port->flags &= ~PORT_OPEN;
  if (!owns_descriptor(port))
    return;
  unlink_output(port);
  // Linux releases the descriptor even when close() fails.
  if (close(port->descriptor) < 0 && errno != EINTR && vm->run)
    raise_file_error(vm, "close", port->name, errno);
}

bool port_is_terminal(const Port *port) {
  return port->descriptor != NO_DESCRIPTOR && (port->flags & PORT_OPEN) && isatty(port->descriptor);
}

// Output that was buffered at a fork would be written by both processes.
static void flush_before_fork(Vm *vm, UNUSED ForkListener *listener, ForkStage stage) {
  if (stage != FORK_PREPARE)
    return;
  for (Port *port = vm->ports->outputs; port; port = port->next)
    port_flush_quietly(vm, port);
}

void ports_create(Vm *vm) {
  static const char *const names[] = {"standard input", "standard output", "standard error"};
  Ports *ports = must_allocate(sizeof *ports);
  vm->ports = ports;
  for (int descriptor = 0; descriptor < STANDARD_PORT_COUNT; descriptor++) {
    unsigned direction = descriptor == STDIN_FILENO ? PORT_INPUT : PORT_OUTPUT;
    Value port =
        make_port(vm, names[descriptor], direction | PORT_TEXTUAL | PORT_BINARY, FILE_BUFFER_BYTES);
    attach_descriptor(vm, as_port(port), descriptor);
    ports->standard[descriptor] = port;
    ports->parameters[descriptor] = make_parameter(vm, port, VALUE_FALSE);
    heap_add_root(vm, &ports->standard[descriptor]);
    heap_add_root(vm, &ports->parameters[descriptor]);
  }
  standard_error(vm)->buffering = BUFFER_NOTHING;
  standard_error(vm)->partner = standard_output(vm);
  standard_output(vm)->partner = standard_error(vm);
  ports->fork_listener.notify = flush_before_fork;
  fork_add_listener(vm, &ports->fork_listener);
}

bool ports_flush(Vm *vm) {
  bool succeeded = !vm->ports->lost_output;
  vm->ports->lost_output = false;
  for (Port *port = vm->ports->outputs; port; port = port->next)
    succeeded &= port_flush_or_report(vm, port);
  return succeeded;
}

void ports_flush_all(Vm *vm) {
  for (Port *port = vm->ports->outputs; port; port = port->next)
    port_flush(vm, port);
}

void ports_flush_urgent_slowly(Vm *vm) {
  for (Port *port = vm->ports->outputs; port; port = port->next) {
    if (port->is_urgent)
      port_flush(vm, port);
  }
  vm->has_urgent_output = false;
}

void ports_destroy(Vm *vm) {
  Ports *ports = vm->ports;
  ports_flush(vm);
  while (ports->outputs)
    unlink_output(ports->outputs);
  for (int descriptor = STANDARD_PORT_COUNT - 1; descriptor >= 0; descriptor--) {
    heap_remove_root(vm, &ports->parameters[descriptor]);
    heap_remove_root(vm, &ports->standard[descriptor]);
  }
  free(ports);
  vm->ports = NULL;
}

Port *standard_input(Vm *vm) {
  return as_port(vm->ports->standard[STDIN_FILENO]);
}

Value standard_output_value(Vm *vm) {
  return vm->ports->standard[STDOUT_FILENO];
}

Port *standard_output(Vm *vm) {
  return as_port(standard_output_value(vm));
}

Port *standard_error(Vm *vm) {
  return as_port(vm->ports->standard[STDERR_FILENO]);
}

static Value current_port(Vm *vm, int descriptor) {
  static const char *const names[] = {"input", "output", "error"};
  Value port = parameter_value(vm, vm->ports->parameters[descriptor]);
  bool input = descriptor == STDIN_FILENO;
  if (UNLIKELY(!is_port_with(port, input ? PORT_INPUT : PORT_OUTPUT)))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, port),
                "expected an %s port as the current %s port, got", input ? "input" : "output",
                names[descriptor]);
  return port;
}

Value current_input_port(Vm *vm) {
  return current_port(vm, STDIN_FILENO);
}

Value current_output_port(Vm *vm) {
  return current_port(vm, STDOUT_FILENO);
}

Value current_error_port(Vm *vm) {
  return current_port(vm, STDERR_FILENO);
}

void bind_standard_ports(Vm *vm) {
  for (size_t i = 0; i < STANDARD_PORT_COUNT; i++)
    vm->dynamic.parameters = bind_parameter(vm, vm->ports->parameters[i], vm->ports->standard[i],
                                            vm->dynamic.parameters);
}

BUILTIN(port_parameter, "%port-parameter", 1, 1, "descriptor",
        "The parameter that holds the current input (0), output (1) or error (2) port.") {
  return vm->ports->parameters[range_argument(vm, argv, 0, 0, STANDARD_PORT_COUNT - 1)];
}

static const char *describe_flags(unsigned flags) {
  bool input = flags & PORT_INPUT;
  if (flags & PORT_TEXTUAL)
    return input ? "a textual input port" : "a textual output port";
  if (flags & PORT_BINARY)
    return input ? "a binary input port" : "a binary output port";
  return input ? "an input port" : "an output port";
}

Port *port_argument_slowly(Vm *vm, size_t argc, const Value *argv, size_t index, unsigned flags) {
  Value port;
  if (index < argc)
    port = argv[index];
  else
    port = flags & PORT_INPUT ? current_input_port(vm) : current_output_port(vm);
  if (is_port_with(port, flags | PORT_OPEN))
    return as_port(port);
  if (is_port_with(port, flags))
    raise_error(vm, ERROR_FILE, LIST(vm, port), "the port is closed:");
  if (index < argc)
    raise_wrong_type(vm, index, port, describe_flags(flags));
  raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, port), "expected %s as the current port, got",
              describe_flags(flags));
}

const char *path_argument(Vm *vm, const Value *argv, size_t index) {
  string_argument(vm, argv, index);
  size_t length;
  const char *path = string_to_utf8(vm, argv[index], &length);
  if (strlen(path) != length)
    raise_error(vm, ERROR_FILE, LIST(vm, argv[index]), "a path cannot hold a null character:");
  return path;
}
