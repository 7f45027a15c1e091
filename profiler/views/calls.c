// One pass over the events. The calls that are still open are the chain of parents from the newest.

#include "profiler/views/calls.h"

#include "vm/object/heap.h"

// Whether `event` ends the frame of `call`.
static bool ends(const TraceEvent *event, const TraceEvent *call) {
  switch (event->kind) {
  case EVENT_CALL:
  case EVENT_RETURN:
  case EVENT_ESCAPE:
  case EVENT_REENTRY:
    return call->depth >= event->depth;
  case EVENT_TAIL_CALL:
    return call->depth > event->depth;
  default:
    return false;
  }
}

const EventLinks *link_events(Vm *vm, const Timeline *timeline) {
  const TraceEvent *events = timeline->events.items;
  EventLinks *links = SCRATCH(vm, EventLinks, timeline->events.count);
  uint32_t running = NO_INDEX;
  for (uint32_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &events[i];
    uint32_t was_running = running;
    for (; running != NO_INDEX && ends(event, &events[running]); running = links[running].parent)
      links[running].end = i;
    links[i] = (EventLinks){event->kind == EVENT_CALL ? running : was_running, NO_INDEX};
    if (event->kind == EVENT_TAIL_CALL)
      links[i].parent = running;
    if (is_call_event(event))
      running = i;
  }
  return links;
}
