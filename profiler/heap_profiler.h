// Reporting on the heap, as `,heap`, `sonde heap`, `,why` and the out-of-memory error do it.
#pragma once

#include "profiler/profiler.h"

// The options that shape the census come first in the table.
enum {
  HEAP_OBJECTS,
  HEAP_STRINGS,
  HEAP_REPORT,
  HEAP_VIEW,
  HEAP_SINCE,
  HEAP_ONLY,
  HEAP_MATCH,
  HEAP_IN,
  HEAP_LIMIT,
  HEAP_PORT,
};

extern const Option heap_options[];

// In each of these, a request's `options` has values for `heap_options`.

// Takes a census now, which becomes the last profile, and reports on it. Gives the profile.
Value heap_profile(Vm *vm, ProfileRequest request);

// The same as a vm_call() of `thunk` ends, however it does. Allocations are sampled until then.
Outcome heap_profile_call(Vm *vm, Value thunk, ProfileRequest request);

// The two halves of that for a census of another process. The first writes a recording to a
// descriptor, which it closes. The second takes the profile of #:since as `base`, or null.
void heap_record(Vm *vm, ProfileRequest request, int descriptor);
void heap_report(Vm *vm, ProfileRequest request, const Profile *profile, const Profile *base);

// Prints the shortest paths from the roots to a value.
void explain_holding(Vm *vm, Value value, Port *port);

// From here on, a census is taken just before the heap's limit makes the VM drop its frames.
void watch_heap_limit(Vm *vm);

// For the error of that limit, which was raised in `continuation`: prints what holds the most. It
// prints nothing if little is alive, as when one huge object was refused.
void explain_heap_limit(Vm *vm, Value continuation, Port *port);
