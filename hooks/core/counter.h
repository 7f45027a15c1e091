// Exact counts of calls, tail calls included, and of loops' iterations. The counter is an ordinary
// hook client.
#pragma once

#include "vm/api/code.h"

typedef struct CallCounter CallCounter;

// It outlives its procedure, so it holds no pointer to the Code.
typedef struct CallCount {
  uint64_t serial; // The procedure's Code.serial.
  Value label;     // These two are as in the Code.
  Value module;
  Position place;
  CodeOrigin origin;
  uint64_t calls;
  uint64_t iterations; // How often its loops went back to their heads, if that is counted.
} CallCount;

// Counts calls of the user's procedures, and of the built-in ones that `builtins` accepts, if it
// is not null. A counted primitive such as `car` becomes a real call. Starting and stopping set
// probes: see probe_set().
CallCounter *counter_start(Vm *vm, bool (*builtins)(Vm *vm, const Code *code));

// The same for the user's procedures alone, and for the loops in them and in top-level forms.
CallCounter *counter_start_with_loops(Vm *vm);

// Makes a running counter start again from zero.
void counter_reset(Vm *vm, CallCounter *counter);

// Takes the probes out. Only then can the counts be read.
void counter_stop(Vm *vm, CallCounter *counter);

// Frees a counter, which must be stopped.
void counter_free(CallCounter *counter);

// How often the procedure with this Code.serial was called.
uint64_t counter_calls(const CallCounter *counter, uint64_t serial);

// Whether it has a count for that procedure, of either kind.
bool counter_has(const CallCounter *counter, uint64_t serial);

// The procedures that were called or that looped, in no particular order.
size_t counter_size(const CallCounter *counter);
const CallCount *counter_at(const CallCounter *counter, size_t index);
