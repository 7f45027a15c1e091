// Ports: a buffer of bytes, over a file descriptor, over a program's procedures, or on its own. Any
// port takes both bytes and text, which is UTF-8 unless port_encoding.h has changed that.
//
// A Port never moves, and lives as long as the value that holds it. Nothing here collects. Reading
// and writing raise a file error if the system refuses, and end the evaluation if Ctrl-C comes
// while they wait. Outside any evaluation nothing raises: ports_flush() reports a failed write.
//
// Standard output and standard error keep their order, because writing to one flushes the other.
#pragma once

#include "vm/base/directives.h"
#include "vm/base/sink.h"
#include "vm/object/state.h"

typedef enum PortFlag {
  PORT_INPUT = 1 << 0,
  PORT_OUTPUT = 1 << 1,
  // What the port was opened for. A port that is only binary starts with the encoding Latin-1.
  PORT_TEXTUAL = 1 << 2,
  PORT_BINARY = 1 << 3, // The standard ports are both textual and binary.
  PORT_OPEN = 1 << 4,
  PORT_CUSTOM = 1 << 5,    // See custom_port.h.
  PORT_CONVERTED = 1 << 6, // In its encoding, a byte under 128 need not be that ASCII character.

  // Fast paths take a port only if, of these, it has just PORT_OPEN and one direction.
  PORT_FAST_PATH_FLAGS = PORT_INPUT | PORT_OUTPUT | PORT_OPEN | PORT_CUSTOM | PORT_CONVERTED,
} PortFlag;

typedef enum Buffering {
  BUFFER_BLOCKS,
  BUFFER_LINES,
  BUFFER_NOTHING,
} Buffering;

// What becomes of bytes or characters that a port's encoding does not have.
typedef enum Conversion {
  CONVERT_SUBSTITUTE,
  CONVERT_ESCAPE,
  CONVERT_ERROR,
} Conversion;

enum {
  PORT_EOF = -1,
  NO_DESCRIPTOR = -1,
};

// Where a built-in that reads in several steps began, so that it can begin again after parking.
typedef struct ReadMark {
  const Code *reader; // The mark counts only while this built-in runs.
  bool is_committed;  // It has run the program's code, and so cannot begin again.
  size_t start;
  uint64_t line;
  uint64_t column;
} ReadMark;

typedef struct Port {
  // The bytes from `start` to `end` are yet to be read, or yet to be flushed.
  uint8_t *buffer;
  size_t start;
  size_t end;
  size_t capacity;

  unsigned flags;   // A set of PortFlag.
  int descriptor;   // NO_DESCRIPTOR for a string, bytevector or custom port.
  bool may_block;   // The descriptor is not a regular file's.
  bool is_socket;   // It was made as one, so it can be asked not to wait.
  const char *name; // A description such as "standard input", or `path`.
  char *path;       // Owned; or null.
  bool is_revealed; // The program has taken the descriptor, so the collector leaves it open.

  Conversion conversion;
  struct Codec *codec;   // Null for UTF-8.
  struct Custom *custom; // Owned; or null.
  struct Port *input;    // Owned. A port that goes both ways writes by itself, and reads by this.

  // How many bytes a string or bytevector port has in all, if that is more than `end` says: after a
  // seek back in its output, or once `original` keeps input that was overwritten by unreading.
  size_t extent;
  uint8_t *original; // Owned; or null.

  // Input. The place of the next character counts from 1.
  uint64_t line; // Of output too, as far as `counted_end`.
  uint64_t column;
  Directives directives; // For the reader.
  bool eof_pending;      // An end of file was peeked at, and is yet to be read.
  bool expects_bom;      // A byte order mark is to be skipped if it is the first character.
  ReadMark mark;

  // Output.
  Buffering buffering;
  size_t counted_column; // Characters since the last newline,
  size_t counted_end;    // as far as this byte of the buffer.
  int unreported_error;  // An errno value, or 0.
  bool has_failed;       // Some write has.
  bool is_urgent;        // See port_mark_urgent().
  struct Outlet *outlet; // Takes the place of the descriptor; see outlet.h. Or null.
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

static inline bool port_is_in_memory(const Port *port) {
  return port->descriptor == NO_DESCRIPTOR && !port->custom;
}

static inline Port *input_side(Port *port) {
  return port->input ? port->input : port;
}

// The column, counted from 0, that comes after a character other than a newline.
static inline uint64_t column_after(uint64_t column, uint32_t code_point) {
  const uint64_t tab_width = 8;
  switch (code_point) {
  case '\a':
    return column;
  case '\b':
    return column - (column > 0);
  case '\t':
    return column + tab_width - column % tab_width;
  case '\r':
    return 0;
  default:
    return column + 1;
  }
}

void ports_create(Vm *vm);
void ports_destroy(Vm *vm); // Flushes.

// Flushes every output port. It never raises: it reports each write that failed on standard
// error, and then returns false. Call it before choosing an exit status.
bool ports_flush(Vm *vm);

// Flushes every output port as port_flush() does: for when another program may write or read there.
void ports_flush_all(Vm *vm);

// The same as port_offer_output() does, so that a reader that is stuck holds up no other thread.
void ports_offer_all(Vm *vm);

// Drops what every output port holds, unless that is urgent.
void ports_discard_all(Vm *vm);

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

// Makes three ports the current input, output and error ports, until the innermost vm_protect()
// ends. Null stands for the standard ones.
void bind_current_ports(Vm *vm, const Value *ports);

// As open(), but it raises a file error.
int open_descriptor(Vm *vm, const char *path, int mode, unsigned permissions);

// The same with O_CLOEXEC, as a port. `kind` is PORT_TEXTUAL or PORT_BINARY.
Value open_file_port(Vm *vm, const char *path, int mode, unsigned permissions, PortFlag kind);

// The same for a descriptor, which the port then owns. `path` may be null.
Value open_descriptor_port(Vm *vm, int descriptor, const char *path, int mode, PortFlag kind);

// An unbuffered port, both ways, which then owns the socket.
Value open_socket_port(Vm *vm, int descriptor);

// A port with nothing behind it yet. `flags` has one direction or both. `name` is not copied.
Value make_port(Vm *vm, const char *name, unsigned flags, size_t capacity);

// Gives the port a copy of `path` as its name.
void port_rename(Port *port, const char *path);

// Gives a port that a program has opened the program's default encoding and conversion.
Value with_default_encoding(Vm *vm, Value port);

// A string port or a bytevector port; `kind` is PORT_TEXTUAL or PORT_BINARY. Input is copied.
// Output gathers in the first `end` bytes of the port's `buffer`, unless a program seeks in it.
Value open_memory_input(Vm *vm, const void *bytes, size_t length, PortFlag kind);
Value open_memory_output(Vm *vm, PortFlag kind);

// Turns an empty port from open_memory_output() into one that writes to `descriptor`, and owns it.
// It is for Sonde's own output, so the descriptor is reserved; see reserved.h.
void port_adopt(Vm *vm, Port *port, const char *name, int descriptor);

void port_close(Vm *vm, Port *port);

Port *port_argument_slowly(Vm *vm, size_t argc, const Value *argv, size_t index,
                           PortFlag direction);

// argv[index], which must be an open port of that direction, made ready to go that way. If there
// are too few arguments, the current input or output port. A custom port may make the built-in
// start again, so do nothing before this that must be done only once.
static inline Port *port_argument(Vm *vm, size_t argc, const Value *argv, size_t index,
                                  PortFlag direction) {
  if (LIKELY(index < argc && is_port(argv[index]) &&
             (as_port(argv[index])->flags & PORT_FAST_PATH_FLAGS) == (direction | PORT_OPEN)))
    return as_port(argv[index]);
  return port_argument_slowly(vm, argc, argv, index, direction);
}

// argv[index], which must be a port, open or closed.
Port *any_port_argument(Vm *vm, const Value *argv, size_t index);

// The value of a port that the running built-in got from port_argument(); otherwise #f.
Value port_value(Vm *vm, const Port *port);

// What Scheme code keeps with a port, under a key. A missing property is `absent`.
Value port_property(Value port, Value key, Value absent);
void port_set_property(Vm *vm, Value port, Value key, Value value);

// argv[index], which must be a string, as a path in scratch memory.
const char *path_argument(Vm *vm, const Value *argv, size_t index);

// Doubles the buffer until it can hold `bytes`, or raises an error at the heap limit.
void port_grow(Vm *vm, Port *port, size_t bytes);

// Raises a file error: "cannot `action` NAME: what `error`, an errno value, means".
_Noreturn void raise_file_error(Vm *vm, const char *action, const char *name, int error);

// Reading, from an open input port.

// Whether the buffer has an unread byte at `offset` that is an ASCII character.
static inline bool port_has_ascii_at(const Port *port, size_t offset) {
  return port->start + offset < port->end && port->buffer[port->start + offset] <= INT8_MAX &&
         !(port->flags & PORT_CONVERTED);
}

// A built-in may be called again if it has to wait for its port; see wait.h. One that takes some
// input and then reads on calls this first.
void port_mark_input(Vm *vm, Port *port);

// A code point or PORT_EOF. Bytes that are not of the encoding read as U+FFFD, or raise.
int32_t port_read_char(Vm *vm, Port *port);
int32_t port_peek_char(Vm *vm, Port *port);

// These put bytes or a character in front of what is yet to be read.
void port_unread(Vm *vm, Port *port, const uint8_t *bytes, size_t count);
void port_unread_char(Vm *vm, Port *port, uint32_t code_point);

typedef enum LineEndings {
  ENDINGS_ANY, // LF, CR or CRLF, as in R7RS.
  ENDINGS_LF,  // As in Guile and R6RS.
} LineEndings;

// A string without its line ending, or VALUE_EOF.
Value port_read_line(Vm *vm, Port *port, LineEndings endings);

// A string of `count` characters, or of as many as are left; or VALUE_EOF.
Value port_read_string(Vm *vm, Port *port, size_t count);

// The same, but it ends before any character of the string `delimiters`, which is left unread.
Value port_read_delimited(Vm *vm, Port *port, size_t count, Value delimiters);

// A byte or PORT_EOF.
int port_read_byte(Vm *vm, Port *port);
int port_peek_byte(Vm *vm, Port *port);

// Waits until `count` bytes are in the buffer or the input ends, and says how many of them are.
size_t port_gather(Vm *vm, Port *port, size_t count);

// Moves the unread bytes to the start of the buffer, and makes room for `count` more after them.
void port_make_input_room(Vm *vm, Port *port, size_t count);

// Forgets what was read ahead.
void port_discard_input(Port *port);

// Whether a read would not wait.
bool port_is_ready(const Port *port);

// Writing, to an open output port.

void port_write_bytes(Vm *vm, Port *port, const void *bytes, size_t length);

// These take UTF-8, and write it in the port's encoding.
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

// As port_flush(), for a built-in that can be called again: other threads run while it waits.
void port_await_flush(Vm *vm, Port *port);

// The same, but while there are other threads it leaves in the buffer what it cannot send at once.
void port_offer_output(Vm *vm, Port *port);

// Flushes without raising, and leaves a failure for the next function to report.
void port_flush_quietly(Vm *vm, Port *port);

// Flushes without raising. If this or an earlier write failed unreported, says so on standard
// error and returns false.
bool port_flush_or_report(Vm *vm, Port *port);

// Says "sonde: cannot ACTION NAME: REASON" on standard error, without a port or the Scheme heap.
void report_file_failure(const char *action, const char *name, const char *reason);

// Whether the last thing written, if any, was a newline.
bool port_at_line_start(const Port *port);

// The column that output has reached, from 0. It also brings `line` up to date.
size_t port_output_column(Port *port);

bool port_is_terminal(const Port *port);

// Positions, of a port that is open and not custom.

// How many bytes come before the next that is read or written; or -1, with errno set.
int64_t port_position(Port *port);

// As lseek(), but it raises an error.
int64_t port_seek(Vm *vm, Port *port, int64_t offset, int whence);

void port_truncate(Vm *vm, Port *port, int64_t length);

// How many bytes a string or bytevector port has in all.
size_t port_extent(const Port *port);
