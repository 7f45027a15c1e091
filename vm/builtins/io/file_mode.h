// The modes that fopen() takes, such as "w+b", with Guile's 0 and l for buffering.
#pragma once

#include "vm/builtins/text/text_arguments.h"
#include "vm/io/port.h"

#include <fcntl.h>

typedef struct FileMode {
  int flags; // For open().
  PortFlag kind;
  Buffering buffering; // BUFFER_BLOCKS leaves the choice to the port.
} FileMode;

static inline FileMode parse_file_mode(const char *text) {
  bool reads = text[0] == 'r';
  FileMode mode = {.flags = reads ? O_RDONLY : O_WRONLY,
                   .kind = strchr(text, 'b') ? PORT_BINARY : PORT_TEXTUAL};
  if (strchr(text, '+'))
    mode.flags = O_RDWR;
  if (!reads)
    mode.flags |= O_CREAT | (text[0] == 'a' ? O_APPEND : O_TRUNC);
  if (strpbrk(text, "0l"))
    mode.buffering = strchr(text, '0') ? BUFFER_NOTHING : BUFFER_LINES;
  return mode;
}

static inline FileMode file_mode_argument(Vm *vm, const Value *argv, size_t index) {
  const char *text = c_string_argument(vm, argv, index);
  if (strspn(text, "rwa") != 1 || text[1 + strspn(text + 1, "+b0l")] != '\0')
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[index]),
                "expected a mode of r, w or a, and then any of +, b, 0 and l, got");
  return parse_file_mode(text);
}

static inline void apply_buffering(Port *port, FileMode mode) {
  if (mode.buffering != BUFFER_BLOCKS)
    input_side(port)->buffering = port->buffering = mode.buffering;
}
