// One pass over the events, by the rule at TraceEvent. The calls that are still open are the chain
// of parents from the newest.

#include "profiler/analysis/calls.h"

#include "vm/api/values.h"

static bool is_jump(const TraceEvent *event) {
  return event->kind == LINE_RAISE || event->kind == LINE_ESCAPE || event->kind == LINE_REENTRY;
}

// Whether the frame of `call` is gone once `event` has come.
static bool ends(const TraceEvent *event, const TraceEvent *call) {
  if (event->kind == LINE_LIMIT)
    return false;
  return event->kind == LINE_TAIL_CALL ? call->depth > event->depth : call->depth >= event->depth;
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
      if (returning == NO_INDEX && is_return_of(event, &events[running]))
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
  for (; running != NO_INDEX && leaves_all_if_last(&events[timeline->events.count - 1]);
       running = links[running].parent)
    links[running].end = last_jump;
  return links;
}
