// A timeline's life, and the names of its kinds.
#include "profiler/model/timeline.h"

#include <string.h>

const char *const work_names[] = {
#define X(id, name) name,
    WORKS(X)
#undef X
        NULL};

void timeline_init(Timeline *timeline) {
  *timeline = (Timeline){0};
  ARRAY_PUSH(timeline->zones, must_copy_text("default"));
  ARRAY_PUSH(timeline->threads, (ProfiledThread){1, must_copy_text("main")});
}

void timeline_free(Timeline *timeline) {
  for (size_t i = 0; i < timeline->zones.count; i++)
    free(timeline->zones.items[i]);
  free(timeline->zones.items);
  for (size_t i = 0; i < timeline->threads.count; i++)
    free(timeline->threads.items[i].name);
  free(timeline->threads.items);
  free(timeline->samples.items);
  free(timeline->allocations.items);
  free(timeline->collections.items);
  free(timeline->events.items);
  free(timeline->texts.bytes);
}

static uint32_t add_text(Timeline *timeline, const char *text, size_t length) {
  uint32_t start = (uint32_t)timeline->texts.length;
  sink_write(&timeline->texts, text, length);
  sink_write(&timeline->texts, "", 1);
  return start;
}

void timeline_add_event(Timeline *timeline, TraceEvent event, const char *text, size_t length) {
  event.text = add_text(timeline, text, length);
  ARRAY_PUSH(timeline->events, event);
}

void timeline_add_fitted_text(Timeline *timeline, const char *text, size_t length) {
  add_text(timeline, text, length);
}

// Few events have one, so it has no field. It lies between the event's text and the next event's.
const char *timeline_fitted_text(const Timeline *timeline, size_t index) {
  const TraceEvent *event = &timeline->events.items[index];
  size_t start = event->text + strlen(timeline->texts.bytes + event->text) + 1;
  size_t end = index + 1 < timeline->events.count ? event[1].text : timeline->texts.length;
  return start < end ? timeline->texts.bytes + start : "";
}
