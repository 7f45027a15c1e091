// How the events of a call trace hang together. Results are in scratch memory.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// An index is an event's, or NO_INDEX.
typedef struct EventLinks {
  // The call that was running as this event came: for a return the one that returns, and for a tail
  // call the one that it replaces. So a procedure stays an ancestor through its tail calls.
  uint32_t parent;
  // For a call: the return of its frame, after any tail calls; or the jump that left it.
  uint32_t end;
  bool returned;
} EventLinks;

// One for each event.
const EventLinks *link_events(Vm *vm, const Timeline *timeline);
