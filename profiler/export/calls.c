// A trace does not say which frames a re-entry brings back, so a pass from its end finds them:
// they are the ones that return with no call between.

#include "profiler/export/calls.h"

// Depths rise from the first to the last.
typedef ARRAY(const TraceEvent *) Frames;

typedef struct Resumption {
  const TraceEvent *reentry;
  const TraceEvent *returned;
} Resumption;

typedef ARRAY(Resumption) Resumptions;

// Takes off the newest frame if `event` cannot be inside it; else gives null.
static const TraceEvent *pop_ended(Frames *frames, const TraceEvent *event) {
  bool ends_calls =
      event->kind != EVENT_LOOP && event->kind != EVENT_INSTRUCTION && event->kind != EVENT_RAISE;
  if (!ends_calls || frames->count == 0 || frames->items[frames->count - 1]->depth < event->depth)
    return NULL;
  return frames->items[--frames->count];
}

// The last in the array is the first to begin.
static Resumptions find_resumptions(Vm *vm, const Timeline *timeline) {
  Resumptions found = {0};
  Frames returns = {0};
  for (size_t i = timeline->events.count; i-- > 0;) {
    const TraceEvent *event = &timeline->events.items[i];
    for (const TraceEvent *returned; (returned = pop_ended(&returns, event));)
      if (event->kind == EVENT_REENTRY)
        SCRATCH_PUSH(vm, found, (Resumption){event, returned});
    if (event->kind == EVENT_RETURN && event->procedure != NO_INDEX)
      SCRATCH_PUSH(vm, returns, event);
  }
  return found;
}

uint64_t calls_end(const Profile *profile) {
  size_t count = profile->timeline.events.count;
  uint64_t last = count == 0 ? 0 : profile->timeline.events.items[count - 1].time;
  return last > profile->elapsed ? last : profile->elapsed;
}

void visit_calls(const Export *export, CallVisitor visitor) {
  const Timeline *timeline = &export->profile->timeline;
  Resumptions resumptions = find_resumptions(export->vm, timeline);
  Frames open = {0};
  for (size_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &timeline->events.items[i];
    bool is_shown = false;
    for (const TraceEvent *call; (call = pop_ended(&open, event));) {
      visitor.end(visitor.client, event->time, call, event);
      is_shown = is_return_of(event, call);
    }
    if ((event->kind == EVENT_CALL || event->kind == EVENT_TAIL_CALL) &&
        event->procedure != NO_INDEX) {
      visitor.begin(visitor.client, event->time, event);
      SCRATCH_PUSH(export->vm, open, event);
    } else if (!is_shown && visitor.note) {
      visitor.note(visitor.client, event);
    }
    while (resumptions.count > 0 && resumptions.items[resumptions.count - 1].reentry == event) {
      const TraceEvent *returned = resumptions.items[--resumptions.count].returned;
      visitor.begin(visitor.client, event->time, returned);
      SCRATCH_PUSH(export->vm, open, returned);
    }
  }
  while (open.count > 0)
    visitor.end(visitor.client, calls_end(export->profile), open.items[--open.count], NULL);
}
