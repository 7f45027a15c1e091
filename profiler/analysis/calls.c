// One pass over the events, by the rule at TraceEvent. The calls that are still open are the chain
// of parents from their thread's newest.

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

// Where one thread's events have come to.
typedef struct Strand {
  uint32_t running;
  uint32_t last_jump;
  uint32_t last;
} Strand;

static void link_event(const TraceEvent *events, EventLinks *links, Strand *strand,
                       uint32_t index) {
  const TraceEvent *event = &events[index];
  uint32_t running = strand->running;
  uint32_t returning = NO_INDEX;
  while (running != NO_INDEX && ends(event, &events[running])) {
    if (returning == NO_INDEX && is_return_of(event, &events[running]))
      returning = running;
    links[running].returned = returning != NO_INDEX;
    links[running].end =
        returning == NO_INDEX && strand->last_jump > running ? strand->last_jump : index;
    running = links[running].parent;
  }
  links[index] = (EventLinks){returning != NO_INDEX ? returning : running, .end = NO_INDEX};
  *strand = (Strand){is_call_event(event) ? index : running,
                     is_jump(event) ? index : strand->last_jump, index};
}

const EventLinks *link_events(Vm *vm, const Timeline *timeline) {
  const TraceEvent *events = timeline->events.items;
  EventLinks *links = SCRATCH(vm, EventLinks, timeline->events.count);
  Strand *strands = SCRATCH(vm, Strand, timeline->threads.count);
  for (size_t i = 0; i < timeline->threads.count; i++)
    strands[i].running = NO_INDEX;
  for (uint32_t i = 0; i < timeline->events.count; i++)
    link_event(events, links, &strands[events[i].thread], i);
  for (const Strand *strand = strands; strand < strands + timeline->threads.count; strand++) {
    for (uint32_t running = strand->running;
         running != NO_INDEX && leaves_all_if_last(&events[strand->last]);
         running = links[running].parent)
      links[running].end = strand->last_jump;
  }
  return links;
}
