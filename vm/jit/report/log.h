// What the JIT has done, and why. It is always kept, and holds the latest LOG_CAPACITY events.
#pragma once

#include "vm/exec/units.h"

enum {
  LOG_CAPACITY = 4096,
  NAME_COLUMNS = 40, // Names in reasons are cut to this.
};

typedef struct Log {
  LogEntry *entries; // A ring.
  uint64_t count;    // Of all events so far.
  JitListener *listeners;
} Log;
#include "vm/io/disassemble.h"

struct NativeSite;

// These tell the listeners too.
void log_event(Vm *vm, JitEventKind kind, Code *clause, uint32_t unit, const char *reason);
// Counts a failed guard, whose saved values were `values`.
void log_exit(Vm *vm, struct NativeSite *site, const Value *values);
// For the units that a major collection has not reached.
void log_unreached_units(Vm *vm);

// It gives text that is safe to show, in scratch memory.
const char *place_label(Vm *vm, Position position);
