// Custom ports, whose bytes come from a program's procedures or go to them.
//
// A built-in that needs those gives up, and the port's driver is called in its place, with a
// request, the built-in and its arguments. The driver does what was asked, and calls the built-in
// again; see vm/scheme/guile/custom_ports.scm.
#pragma once

#include "vm/base/unicode.h"
#include "vm/io/port.h"

#include <limits.h>

typedef struct Custom {
  bool is_driven;    // The driver is about to call a built-in again, which must then go on.
  bool is_flush_due; // The driver is to send on the output.

  // The reader has let a `read-hash-extend` procedure read from the port, so it cannot start again;
  // or it has started again too often. It waits in C for the driver.
  bool is_committed;

  // The ASCII characters, as bits, before one of which the built-in cannot finish. If there are
  // any, the driver fetches that far at once, so a long line does not start again for each of its
  // bytes.
  uint8_t awaited[ASCII_LIMIT / CHAR_BIT];

  // The state of the input when the running built-in began.
  size_t start;
  uint64_t line;
  uint64_t column;
  bool eof_pending;
} Custom;

// Calls the driver in the built-in's place, unless it is the driver that called the built-in.
void custom_request(Vm *vm, Value port, const char *request);

// Notes where a built-in begins to read.
void custom_begin_reading(Port *port);

// Says that the built-in reads on until one of these characters, or the end.
void custom_await(Port *port, const uint32_t *chars, size_t count);

// Whether a built-in that fetches byte by byte has started again so often that it should commit.
bool custom_is_slow_to_restart(const Port *port);

// Puts back what the built-in has read, and asks the driver for `missing` more bytes. It returns
// only at the end of the input, or if the built-in is committed; and says whether there is more.
bool custom_fill(Vm *vm, Port *port, size_t missing);
