// The life of a port: opening, closing and the standard three. port_input.c and port_output.c
// move the bytes.
//
// Every open output port with a descriptor is in one list, so that none is left unflushed at exit.
#include "vm/io/port.h"

#include "vm/base/reserved.h"
#include "vm/exec/builtin.h"
#include "vm/exec/process/fork.h"
#include "vm/exec/process/wait.h"
#include "vm/io/custom_port.h"
#include "vm/io/outlet.h"
#include "vm/io/output_file.h"
#include "vm/io/port_encoding.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  FILE_BUFFER_BYTES = 1 << 16,
  SOCKET_BUFFER_BYTES = 1 << 13, // A server has many at once.
  SMALL_BUFFER_BYTES = 128,
  STANDARD_PORT_COUNT = 3,
};

// Both arrays are indexed by descriptor. Every value is a root.
typedef struct Ports {
  Value standard[STANDARD_PORT_COUNT];
  Value parameters[STANDARD_PORT_COUNT];
  Value default_encoding; // A parameter, as is the next.
  Value default_conversion;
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

static void free_port(Port *port) {
  codec_free(port->codec);
  free(port->custom);
  free(port->original);
  free(separate_buffer(port));
  free(port->path);
  free(port);
}

static void finalize_port(Vm *vm, void *data) {
  Port *port = data;
  if (port->link && !port_flush_or_report(vm, port))
    vm->ports->lost_output = true;
  unlink_output(port);
  if ((port->flags & PORT_OPEN) && owns_descriptor(port) && !port->is_revealed)
    close_reserved(port->descriptor);
  if (port->input)
    free_port(port->input);
  free_port(port);
}

const ResourceClass port_class = {.name = "port", .finalize = finalize_port};

static Port *allocate_port(Vm *vm, const char *name, unsigned flags, size_t capacity) {
  bool is_small = capacity <= SMALL_BUFFER_BYTES;
  // Never an empty small buffer, whose address could be that of the next allocation.
  Port *port = must_reallocate(NULL, sizeof *port + (is_small ? capacity : 1));
  // Compilers copy a structure this large more quickly than they clear one.
  static const Port blank = {.descriptor = NO_DESCRIPTOR, .line = 1, .column = 1};
  memcpy(port, &blank, sizeof blank);
  port->buffer = is_small ? port->small_buffer : must_reallocate(NULL, capacity);
  port->capacity = capacity;
  port->flags = flags | PORT_OPEN;
  port->name = name;
  if (!(flags & PORT_TEXTUAL))
    port->codec = latin1_codec();
  if (flags & PORT_CUSTOM)
    port->custom = must_allocate(sizeof *port->custom);
  heap_note_external(vm, sizeof *port + capacity);
  return port;
}

Value make_port(Vm *vm, const char *name, unsigned flags, size_t capacity) {
  // The resource comes first, because allocating it may raise.
  Value value = make_resource(vm, &port_class, NULL);
  Port *port = as_resource(value)->data = allocate_port(vm, name, flags, capacity);
  if ((flags & PORT_INPUT) && (flags & PORT_OUTPUT))
    port->input = allocate_port(vm, name, flags & ~PORT_OUTPUT, capacity);
  return value;
}

void port_rename(Port *port, const char *path) {
  free(port->path);
  input_side(port)->name = port->name = port->path = must_copy_text(path);
}

// One of the S_IF constants. A descriptor that is not open counts as a regular file.
static mode_t file_type(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 ? status.st_mode & S_IFMT : S_IFREG;
}

static void attach_descriptor(Vm *vm, Port *port, int descriptor, mode_t type) {
  port->descriptor = descriptor;
  port->may_block = type != S_IFREG;
  port->expects_bom = true;
  if (port->input)
    attach_descriptor(vm, port->input, descriptor, type);
  if (port->flags & PORT_OUTPUT) {
    port->buffering = port->may_block && isatty(descriptor) ? BUFFER_LINES : BUFFER_BLOCKS;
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
    memcpy(port->buffer, port->small_buffer, port->capacity);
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

static Value make_file_port(Vm *vm, const char *path, int mode, PortFlag kind) {
  unsigned input = (mode & O_ACCMODE) == O_WRONLY ? 0 : PORT_INPUT;
  unsigned output = (mode & O_ACCMODE) == O_RDONLY ? 0 : PORT_OUTPUT;
  Value port = make_port(vm, "file", input | output | kind, FILE_BUFFER_BYTES);
  if (path)
    port_rename(as_port(port), path);
  return with_default_encoding(vm, port);
}

Value open_descriptor_port(Vm *vm, int descriptor, const char *path, int mode, PortFlag kind) {
  Value port = make_file_port(vm, path, mode, kind);
  attach_descriptor(vm, as_port(port), descriptor, file_type(descriptor));
  return port;
}

Value open_socket_port(Vm *vm, int descriptor) {
  Value value =
      make_port(vm, "socket", PORT_INPUT | PORT_OUTPUT | PORT_TEXTUAL, SOCKET_BUFFER_BYTES);
  Port *sides[] = {as_port(value), as_port(value)->input};
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    sides[i]->descriptor = descriptor;
    sides[i]->may_block = sides[i]->is_socket = true;
    sides[i]->buffering = BUFFER_NOTHING;
  }
  link_output(vm->ports, as_port(value));
  return with_default_encoding(vm, value);
}

int open_descriptor(Vm *vm, const char *path, int mode, unsigned permissions) {
  if ((mode & O_ACCMODE) == O_RDONLY)
    note_data_file(vm, path);
  ports_flush_urgent(vm); // Opening a FIFO waits for its other end.
  int descriptor = open(path, mode, permissions);
  while (descriptor < 0) {
    if (errno != EINTR)
      raise_file_error(vm, "open", path, errno);
    check_interrupt(vm);
    allow_asyncs(vm);
    descriptor = open(path, mode, permissions);
  }
  if ((mode & O_APPEND) && (mode & O_ACCMODE) == O_WRONLY)
    lseek(descriptor, 0, SEEK_END); // So that the position is right before the first write.
  return descriptor;
}

Value open_file_port(Vm *vm, const char *path, int mode, unsigned permissions, PortFlag kind) {
  Value port = make_file_port(vm, path, mode, kind);
  int descriptor = open_descriptor(vm, path, mode | O_CLOEXEC, permissions);
  mode_t type = file_type(descriptor);
  if (type == S_IFDIR) {
    close(descriptor);
    raise_file_error(vm, "open", path, EISDIR);
  }
  attach_descriptor(vm, as_port(port), descriptor, type);
  return port;
}

Value with_default_encoding(Vm *vm, Value port) {
  port_set_conversion(vm, as_port(port), parameter_value(vm, vm->ports->default_conversion));
  if (is_port_with(port, PORT_TEXTUAL))
    port_set_encoding(vm, as_port(port), parameter_value(vm, vm->ports->default_encoding));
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
  port_rename(port, name);
  int reserved = reserve_descriptor(descriptor);
  attach_descriptor(vm, port, reserved, file_type(reserved));
  port_grow(vm, port, FILE_BUFFER_BYTES);
}

// A closed port keeps its buffer, so that the text of a string port can still be fetched.
void port_close(Vm *vm, Port *port) {
  if (!(port->flags & PORT_OPEN))
    return;
  if (port->flags & PORT_OUTPUT)
    port_flush(vm, port);
  port->flags &= ~PORT_OPEN;
  input_side(port)->flags &= ~PORT_OPEN;
  if (!owns_descriptor(port))
    return;
  unlink_output(port);
  // Linux releases the descriptor even when close() fails. An outlet's has had no output.
  if (close_reserved(port->descriptor) < 0 && errno != EINTR && vm->run && !port->outlet)
    raise_file_error(vm, "close", port->name, errno);
}

bool port_is_terminal(const Port *port) {
  if (port->outlet)
    return port->outlet->size.rows > 0;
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
    attach_descriptor(vm, as_port(port), descriptor, file_type(descriptor));
    ports->standard[descriptor] = port;
    ports->parameters[descriptor] = make_parameter(vm, port, VALUE_FALSE);
    heap_add_root(vm, &ports->standard[descriptor]);
    heap_add_root(vm, &ports->parameters[descriptor]);
  }
  ports->default_encoding = make_parameter(vm, string_from_c(vm, "UTF-8"), VALUE_FALSE);
  ports->default_conversion = make_parameter(vm, intern_c(vm, "substitute"), VALUE_FALSE);
  heap_add_root(vm, &ports->default_encoding);
  heap_add_root(vm, &ports->default_conversion);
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

void ports_offer_all(Vm *vm) {
  for (Port *port = vm->ports->outputs; port; port = port->next)
    port_offer_output(vm, port);
}

void ports_discard_all(Vm *vm) {
  for (Port *port = vm->ports->outputs; port; port = port->next) {
    if (!port->is_urgent)
      port_discard_output(port);
  }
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
  heap_remove_root(vm, &ports->default_conversion);
  heap_remove_root(vm, &ports->default_encoding);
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

void bind_current_ports(Vm *vm, const Value *ports) {
  for (size_t i = 0; i < STANDARD_PORT_COUNT; i++)
    vm->dynamic.parameters =
        bind_parameter(vm, vm->ports->parameters[i], ports ? ports[i] : vm->ports->standard[i],
                       vm->dynamic.parameters);
}

BUILTIN(port_parameter, "%port-parameter", 1, 1, "descriptor",
        "The parameter that holds the current input (0), output (1) or error (2) port.") {
  return vm->ports->parameters[range_argument(vm, argv, 0, 0, STANDARD_PORT_COUNT - 1)];
}

BUILTIN(encoding_parameter, "%encoding-parameter", 0, 0, "", "Holds a new port's encoding.") {
  return vm->ports->default_encoding;
}

BUILTIN(conversion_parameter, "%conversion-parameter", 0, 0, "", "Holds a new port's conversion.") {
  return vm->ports->default_conversion;
}

// A file has one position for both directions, so the side that goes next takes it over.
static Port *turn(Vm *vm, Port *port, PortFlag direction) {
  Port *input = port->input;
  if (direction == PORT_INPUT) {
    if (port->end > 0)
      port_offer_output(vm, port);
    return input;
  }
  off_t unread = (off_t)(input->end - input->start);
  if (!port->custom && (unread > 0 || input->eof_pending) &&
      lseek(port->descriptor, -unread, SEEK_CUR) >= 0)
    port_discard_input(input);
  return port;
}

Port *port_argument_slowly(Vm *vm, size_t argc, const Value *argv, size_t index,
                           PortFlag direction) {
  ASSERT(direction == PORT_INPUT || direction == PORT_OUTPUT);
  bool reads = direction == PORT_INPUT;
  Value value;
  if (index < argc)
    value = argv[index];
  else
    value = reads ? current_input_port(vm) : current_output_port(vm);
  if (!is_port_with(value, direction))
    raise_wrong_type(vm, index, value, reads ? "an input port" : "an output port");
  Port *port = as_port(value);
  if (!(port->flags & PORT_OPEN))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, value), "the port is closed:");
  if (port->input)
    port = turn(vm, port, direction);
  if (port->custom && reads)
    custom_begin_reading(port);
  else if (port->custom)
    custom_request(vm, value, "write");
  return port;
}

Port *any_port_argument(Vm *vm, const Value *argv, size_t index) {
  return as_port(checked_argument(vm, argv, index, is_port, "a port"));
}

static bool is_value_of(Value value, const Port *port) {
  return is_port(value) && (as_port(value) == port || as_port(value)->input == port);
}

Value port_value(Vm *vm, const Port *port) {
  for (size_t i = 0; i < vm->argument_count; i++)
    if (is_value_of(vm->arguments[i], port))
      return vm->arguments[i];
  Value current = port->flags & PORT_OUTPUT ? current_output_port(vm) : current_input_port(vm);
  return is_value_of(current, port) ? current : VALUE_FALSE;
}

// The properties are an association list that the resource holds, with #f for its end.
static Value property_entry(Value port, Value key) {
  for (Value rest = as_resource(port)->held; is_pair(rest); rest = cdr(rest))
    if (car(car(rest)) == key)
      return car(rest);
  return VALUE_FALSE;
}

Value port_property(Value port, Value key, Value absent) {
  Value entry = property_entry(port, key);
  return is_pair(entry) ? cdr(entry) : absent;
}

void port_set_property(Vm *vm, Value port, Value key, Value value) {
  Value entry = property_entry(port, key);
  Value *held = &as_resource(port)->held;
  if (is_pair(entry))
    heap_store(vm, &as_pair(entry)->cdr, value);
  else
    heap_store(vm, held, cons(vm, cons(vm, key, value), *held));
}

const char *path_argument(Vm *vm, const Value *argv, size_t index) {
  string_argument(vm, argv, index);
  size_t length;
  const char *path = string_to_utf8(vm, argv[index], &length);
  if (strlen(path) != length)
    raise_error(vm, ERROR_FILE, LIST(vm, argv[index]), "a path cannot hold a null character:");
  return path;
}
