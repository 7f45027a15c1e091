// One pass over the events. The calls that are still open are the chain of parents from the newest.
//
// A jump's line stands at the depth that it comes from, and does not say how far it goes. That
// shows only in the depth of the next line.

#include "profiler/views/calls.h"

#include "vm/object/heap.h"

static bool is_jump(const TraceEvent *event) {
  return event->kind == EVENT_RAISE || event->kind == EVENT_ESCAPE || event->kind == EVENT_REENTRY;
}

// Whether the frame of `call` is gone once `event` has come.
static bool ends(const TraceEvent *event, const TraceEvent *call) {
  if (event->kind == EVENT_LIMIT)
    return false;
  return event->kind == EVENT_TAIL_CALL ? call->depth > event->depth : call->depth >= event->depth;
}

// A frame that a continuation has re-entered returns with no call before it.
static bool returns_from(const TraceEvent *event, const TraceEvent *call) {
  return event->kind == EVENT_RETURN && event->depth == call->depth &&
         (event->procedure == call->procedure || event->procedure == NO_INDEX);
}

const EventLinks *link_events(Vm *vm, const Timeline *timeline) {
  const TraceEvent *events = timeline->events.items;
  EventLinks *links = SCRATCH(vm, EventLinks, timeline->events.count);
  uint32_t running = NO_INDEX;
  uint32_t last_jump = 0;
  for (uint32_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &events[i];
    uint32_t returning = NO_INDEX;
    while (running != NO_INDEX && ends(event, &events[running])) {
      if (returning == NO_INDEX && returns_from(event, &events[running]))
        returning = running;
      links[running].returned = returning != NO_INDEX;
      links[running].end = returning == NO_INDEX && last_jump > running ? last_jump : i;
      running = links[running].parent;
    }
    links[i] = (EventLinks){returning != NO_INDEX ? returning : running, .end = NO_INDEX};
    if (is_call_event(event))
      running = i;
    if (is_jump(event))
      last_jump = i;
  }
  return links;
}
