// The trace view: a recorded call trace, laid out by the tracer itself. A selection narrows it as
// it would have narrowed the tracer, so depth counts shown frames alone.

#include "hooks/trace/line.h"
#include "profiler/analysis/calls.h"
#include "profiler/views/view.h"
#include "vm/api/values.h"

#include <uniwidth.h>

// What the selection makes of an event. For a call, it is also the state of its frame.
typedef struct Placing {
  bool shown;
  bool open;        // A procedure of #:within is active.
  bool frame_shown; // This call was, or one that it replaces.
  uint32_t depth;
} Placing;

// `outer` is that of the event's parent, which may be a call in the event's own frame.
static Placing place_event(const TraceEvent *event, Role role, Placing outer, bool same_frame) {
  Placing placing = {.open = outer.open || role.opens,
                     .depth = outer.depth + (outer.frame_shown && !same_frame)};
  switch (event->kind) {
  case LINE_CALL:
  case LINE_TAIL_CALL:
  case LINE_RETURN:
    placing.shown = role_is_shown(role, placing.open);
    placing.frame_shown = placing.shown || (same_frame && outer.frame_shown);
    placing.shown = event->kind == LINE_RETURN ? placing.frame_shown : placing.shown;
    break;
  case LINE_LOOP:
  case LINE_INSTRUCTION:
    placing.shown = outer.shown;
    break;
  default:
    placing.shown = placing.depth > 0 || event->kind == LINE_LIMIT;
    placing.depth = event->kind == LINE_LIMIT ? 0 : placing.depth;
  }
  return placing;
}

static void narrow(Vm *vm, const Report *report, Placing *placings) {
  const Timeline *timeline = &report->profile->timeline;
  const Role *roles = assign_roles(vm, report->profile, report->selection);
  const EventLinks *links = link_events(vm, timeline);
  // Each thread's last, which is shown if a frame that it entered is.
  Placing **reentries = SCRATCH(vm, Placing *, timeline->threads.count);
  for (size_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &timeline->events.items[i];
    uint32_t parent = links[i].parent;
    bool same_frame = parent != NO_INDEX && timeline->events.items[parent].depth == event->depth;
    placings[i] =
        place_event(event, event->procedure == NO_INDEX ? (Role){0} : roles[event->procedure],
                    parent == NO_INDEX ? (Placing){0} : placings[parent], same_frame);
    if (event->kind == LINE_REENTRY)
      reentries[event->thread] = &placings[i];
    else if (reentries[event->thread] && event->kind == LINE_RETURN && !same_frame)
      reentries[event->thread]->shown |= placings[i].shown;
  }
}

// It has the usual width, unless the recording was made with a greater one.
static const Trace *make_layout(Vm *vm, const Timeline *timeline) {
  OptionValues options = no_options();
  Trace *trace = as_trace(make_trace(vm, &options, VALUE_FALSE));
  for (size_t i = 0; i < timeline->events.count; i++) {
    const char *text = &timeline->texts.bytes[timeline->events.items[i].text];
    if (u8_strwidth((const uint8_t *)text, "UTF-8") > trace_number(trace, TRACE_WIDTH))
      trace->options[TRACE_WIDTH] = make_fixnum(MAX_TRACE_WIDTH);
  }
  return trace;
}

static void print_trace(Vm *vm, const Report *report) {
  const Timeline *timeline = &report->profile->timeline;
  Placing *placings = SCRATCH(vm, Placing, timeline->events.count);
  for (size_t i = 0; i < timeline->events.count; i++)
    placings[i] = (Placing){.shown = true, .depth = timeline->events.items[i].depth};
  if (!selects_everything(report->selection))
    narrow(vm, report, placings);

  const Trace *layout = make_layout(vm, timeline);
  size_t count = 0;
  for (size_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &timeline->events.items[i];
    const uint32_t thread = timeline->threads.items[event->thread].number;
    if (!placings[i].shown || (report->thread != 0 && thread != report->thread) ||
        ++count > report->limit)
      continue;
    TraceLine line = {event->kind, .depth = placings[i].depth,
                      .thread = event->kind == LINE_LIMIT ? NO_THREAD : thread};
    size_t length;
    const char *body = &timeline->texts.bytes[event->text];
    const char *fitted = timeline_fitted_text(timeline, i);
    // A selection may leave fewer bars than were recorded, and so room for the whole text.
    if (*fitted && (line.depth > 0 || names_thread(&line)) &&
        (line.depth == event->depth || !trace_body_fits(layout, &line, body)))
      body = fitted;
    const char *text = trace_line_around(vm, layout, &line, body, &length);
    port_write(vm, report->port, text, length);
  }
  print_rows_left(vm, report, count);
}

const View trace_view = {.print = print_trace, .input = INPUT_EVENTS};
