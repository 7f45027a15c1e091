// A jump's line does not say where the jump lands, so later lines have to. The depth of the next
// tells how many frames are left; and a frame that returns, though no call of it is open, is one
// that the last re-entry brought back.

#include "profiler/export/calls.h"

// The calls that are open, oldest first.
typedef ARRAY(const TraceEvent *) Frames;

typedef struct Resumption {
  const TraceEvent *reentry;
  const TraceEvent *returned;
} Resumption;

// In order of the returns, so of one re-entry's the newest frame comes first.
typedef ARRAY(Resumption) Resumptions;

static bool ends_own_frame(const TraceEvent *event) {
  return event->kind == LINE_RETURN || event->kind == LINE_TAIL_CALL;
}

// Takes off the newest frame if it is at `depth` or deeper; else gives null.
static const TraceEvent *pop_from(Frames *frames, uint32_t depth) {
  if (frames->count == 0 || frames->items[frames->count - 1]->depth < depth)
    return NULL;
  return frames->items[--frames->count];
}

static Resumptions find_resumptions(Vm *vm, const Timeline *timeline) {
  Resumptions found = {0};
  Frames open = {0};
  const TraceEvent *reentry = NULL;
  for (size_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &timeline->events.items[i];
    bool has_call = false;
    for (const TraceEvent *call; (call = pop_from(&open, event->depth));)
      has_call = is_return_of(event, call);
    if (is_call_event(event))
      SCRATCH_PUSH(vm, open, event);
    else if (event->kind == LINE_REENTRY)
      reentry = event;
    else if (event->kind == LINE_RETURN && !has_call && reentry)
      SCRATCH_PUSH(vm, found, (Resumption){reentry, event});
  }
  return found;
}

typedef struct Walk {
  Vm *vm;
  CallVisitor visitor;
  Frames open;
  Resumptions resumptions;
  size_t resumed; // How many of those have begun.
} Walk;

static void begin_frame(Walk *walk, uint64_t time, const TraceEvent *call) {
  walk->visitor.begin(walk->visitor.client, time, call);
  SCRATCH_PUSH(walk->vm, walk->open, call);
}

// Returns the oldest that it ended, or null.
static const TraceEvent *end_frames(Walk *walk, uint32_t depth, uint64_t time,
                                    const TraceEvent *cause) {
  const TraceEvent *oldest = NULL;
  for (const TraceEvent *call; (call = pop_from(&walk->open, depth)); oldest = call)
    walk->visitor.end(walk->visitor.client, time, call, cause);
  return oldest;
}

static void resume_frames(Walk *walk, const TraceEvent *reentry) {
  const Resumption *all = walk->resumptions.items;
  size_t first = walk->resumed;
  while (walk->resumed < walk->resumptions.count && all[walk->resumed].reentry == reentry)
    walk->resumed++;
  for (size_t i = walk->resumed; i-- > first;) {
    end_frames(walk, all[i].returned->depth, reentry->time, reentry);
    begin_frame(walk, reentry->time, all[i].returned);
  }
}

static void take_event(Walk *walk, const TraceEvent *event) {
  const TraceEvent *ended = end_frames(walk, event->depth, event->time, event);
  if (is_call_event(event))
    begin_frame(walk, event->time, event);
  else if (!(ended && is_return_of(event, ended)) && walk->visitor.note)
    walk->visitor.note(walk->visitor.client, event);
  if (event->kind == LINE_REENTRY)
    resume_frames(walk, event);
}

// How many frames there are once `event` is over. `next` is null at the end.
static uint32_t frames_after(const TraceEvent *event, const TraceEvent *next) {
  if (next)
    return next->kind == LINE_LIMIT ? UINT32_MAX : next->depth + ends_own_frame(next);
  return leaves_all_if_last(event) ? 0 : UINT32_MAX;
}

uint64_t calls_end(const Profile *profile) {
  size_t count = profile->timeline.events.count;
  uint64_t last = count == 0 ? 0 : profile->timeline.events.items[count - 1].time;
  return last > profile->elapsed ? last : profile->elapsed;
}

void visit_calls(const Export *export, CallVisitor visitor) {
  const Timeline *timeline = &export->profile->timeline;
  Walk walk = {export->vm, visitor, .resumptions = find_resumptions(export->vm, timeline)};
  for (size_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &timeline->events.items[i];
    const TraceEvent *next = i + 1 < timeline->events.count ? event + 1 : NULL;
    take_event(&walk, event);
    end_frames(&walk, frames_after(event, next), event->time, event);
  }
  end_frames(&walk, 0, calls_end(export->profile), NULL);
}
