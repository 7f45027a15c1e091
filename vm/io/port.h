// Ports: a buffer of bytes, over a file descriptor or on its own. Text is always UTF-8.
//
// A Port never moves, and lives as long as the value that holds it. Nothing here collects. Reading
// and writing raise a file error if the system refuses, and end the evaluation if Ctrl-C comes
// while they wait. Outside any evaluation nothing raises: ports_flush() reports a failed write.
//
// Standard output and standard error keep their order, because writing to one flushes the other.
#pragma once

#include "vm/base/sink.h"
#include "vm/object/state.h"

typedef enum PortFlag {
  PORT_INPUT = 1 << 0,
  PORT_OUTPUT = 1 << 1,
  PORT_TEXTUAL = 1 << 2,
  PORT_BINARY = 1 << 3, // The standard ports are both textual and binary.
  PORT_OPEN = 1 << 4,
  PORT_APPEND = 1 << 5, // For opening a file, which then keeps its contents.
} PortFlag;

typedef enum Buffering {
  BUFFER_BLOCKS,
  BUFFER_LINES,
  BUFFER_NOTHING,
} Buffering;

enum {
  PORT_EOF = -1,
  NO_DESCRIPTOR = -1,
};

typedef struct Port {
  // The bytes from `start` to `end` are yet to be read, or yet to be flushed.
  uint8_t *buffer;
  size_t start;
  size_t end;
  size_t capacity;

  unsigned flags;   // A set of PortFlag.
  int descriptor;   // NO_DESCRIPTOR for a string or bytevector port.
  bool may_block;   // The descriptor is not a regular file's.
  const char *name; // A description such as "standard input", or `path`.
  char *path;       // Owned; or null.

  // Input. The place of the next character counts from 1; the column counts characters.
  uint64_t line;
  uint64_t column;
  bool fold_case;   // For the reader: #!fold-case is in force.
  bool eof_pending; // An end of file was peeked at, and is yet to be read.
  bool expects_bom; // A byte order mark is to be skipped if it is the first character.

  // Output.
  Buffering buffering;
  size_t counted_column; // Characters since the last newline,
  size_t counted_end;    // as far as this byte of the buffer.
  int unreported_error;  // An errno value, or 0.
  bool has_failed;       // Some write has.
  bool is_urgent;        // See port_mark_urgent().
  struct Port *partner;  // Flushed before this port is written to.

  struct Port *next; // In the list of open output files.
  struct Port **link;

  uint8_t small_buffer[]; // The first buffer of a short string, which so takes one allocation.
} Port;

extern const ResourceClass port_class;

static inline bool is_port(Value value) {
  return is_resource_of(value, &port_class);
}

static inline Port *as_port(Value value) {
  return as_resource(value)->data;
}

// Whether `value` is a port with every one of `flags`.
static inline bool is_port_with(Value value, unsigned flags) {
  return is_port(value) && (as_port(value)->flags & flags) == flags;
}

void ports_create(Vm *vm);
void ports_destroy(Vm *vm); // Flushes.

// Flushes every output port. It never raises: it reports each write that failed on standard
// error, and then returns false. Call it before choosing an exit status.
bool ports_flush(Vm *vm);

// Flushes every output port as port_flush() does: for when another program may write or read there.
void ports_flush_all(Vm *vm);

// What a port holds now, such as lines of a trace, is to be out before the program next waits.
static inline void port_mark_urgent(Vm *vm, Port *port) {
  port->is_urgent = vm->has_urgent_output = true;
}

void ports_flush_urgent_slowly(Vm *vm);

// Flushes the ports that are so marked. Call it before anything that may block.
static inline void ports_flush_urgent(Vm *vm) {
  if (UNLIKELY(vm->has_urgent_output))
    ports_flush_urgent_slowly(vm);
}

// The ports that the process began with. Closing one leaves its descriptor open.
Port *standard_input(Vm *vm);
Port *standard_output(Vm *vm);
Port *standard_error(Vm *vm);
Value standard_output_value(Vm *vm);

// The values of the parameters, which are always ports of the right direction.
Value current_input_port(Vm *vm);
Value current_output_port(Vm *vm);
Value current_error_port(Vm *vm);

// Makes the standard ports the current ones, until the innermost vm_protect() ends.
void bind_standard_ports(Vm *vm);

// `flags` is PORT_INPUT or PORT_OUTPUT, with PORT_TEXTUAL or PORT_BINARY. Raises a file error.
Value open_file_port(Vm *vm, const char *path, unsigned flags);

// A string port or a bytevector port; `kind` is PORT_TEXTUAL or PORT_BINARY. Input is copied.
// Output gathers in the first `end` bytes of the port's `buffer`.
Value open_memory_input(Vm *vm, const void *bytes, size_t length, PortFlag kind);
Value open_memory_output(Vm *vm, PortFlag kind);

// Turns an empty port from open_memory_output() into one that writes to `descriptor`, and owns it.
void port_adopt(Vm *vm, Port *port, const char *name, int descriptor);

void port_close(Vm *vm, Port *port);

Port *port_argument_slowly(Vm *vm, size_t argc, const Value *argv, size_t index, unsigned flags);

// argv[index], which must be an open port with `flags`. If there are too few arguments, the
// current input or output port.
static inline Port *port_argument(Vm *vm, size_t argc, const Value *argv, size_t index,
                                  unsigned flags) {
  if (LIKELY(index < argc && is_port_with(argv[index], flags | PORT_OPEN)))
    return as_port(argv[index]);
  return port_argument_slowly(vm, argc, argv, index, flags);
}

// argv[index], which must be a string, as a path in scratch memory.
const char *path_argument(Vm *vm, const Value *argv, size_t index);

// Doubles the buffer until it can hold `bytes`, or raises an error at the heap limit.
void port_grow(Vm *vm, Port *port, size_t bytes);

// Raises a file error: "cannot `action` NAME: what `error`, an errno value, means".
_Noreturn void raise_file_error(Vm *vm, const char *action, const char *name, int error);

// Reading, from an open input port.

// A code point or PORT_EOF. Bytes that are not UTF-8 read as U+FFFD.
int32_t port_read_char(Vm *vm, Port *port);
int32_t port_peek_char(Vm *vm, Port *port);

// Puts a character in front of what is yet to be read.
void port_unread_char(Vm *vm, Port *port, uint32_t code_point);

typedef enum LineEndings {
  ENDINGS_ANY, // LF, CR or CRLF, as in R7RS.
  ENDINGS_LF,  // As in Guile and R6RS.
} LineEndings;

// A string without its line ending, or VALUE_EOF.
Value port_read_line(Vm *vm, Port *port, LineEndings endings);

// A string of `count` characters, or of as many as are left; or VALUE_EOF.
Value port_read_string(Vm *vm, Port *port, size_t count);

// A byte or PORT_EOF.
int port_read_byte(Vm *vm, Port *port);
int port_peek_byte(Vm *vm, Port *port);

// Waits until `count` bytes are in the buffer or the input ends, and says how many of them are.
size_t port_gather(Vm *vm, Port *port, size_t count);

// Whether a read would not wait.
bool port_is_ready(const Port *port);

// Writing, to an open output port.

void port_write(Vm *vm, Port *port, const void *bytes, size_t length);
void port_write_c(Vm *vm, Port *port, const char *text);
void port_write_char(Vm *vm, Port *port, uint32_t code_point);
void port_printf(Vm *vm, Port *port, const char *format, ...) __attribute__((format(printf, 3, 4)));

// A sink whose text goes to the port, through scratch memory. sink_flush() sends the last of it.
Sink port_sink(Vm *vm, Port *port);
void sink_flush(Sink *sink);

// Writes as if the port were buffered in blocks: for bulk output to standard error, such as a
// trace. The next ordinary write or flush sends it on.
void port_append(Vm *vm, Port *port, const void *bytes, size_t length);

void port_flush(Vm *vm, Port *port);
void port_discard_output(Port *port); // What is yet to be flushed.

// Flushes without raising, and leaves a failure for the next function to report.
void port_flush_quietly(Vm *vm, Port *port);

// Flushes without raising. If this or an earlier write failed unreported, says so on standard
// error and returns false.
bool port_flush_or_report(Vm *vm, Port *port);

// Says "sonde: cannot ACTION NAME: REASON" on standard error, without a port or the Scheme heap.
void report_file_failure(const char *action, const char *name, const char *reason);

// Whether the last thing written, if any, was a newline.
bool port_at_line_start(const Port *port);

// The characters written since the last newline.
size_t port_output_column(Port *port);

bool port_is_terminal(const Port *port);
