// What happened during a profiled run, in order: samples, allocations, collections and the events
// of a call trace. Times are nanoseconds of wall-clock time from the run's start.
#pragma once

#include "hooks/trace/line_kind.h"
#include "profiler/model/listings.h"
#include "vm/base/sink.h"

// X(ID, name): what a sample found the VM doing.
#define WORKS(X)                                                 \
  X(NATIVE, "native")                                            \
  X(INTERPRETER, "interpreter")                                  \
  X(BUILTIN, "built-in") /* In C, as is the VM's own runtime. */ \
  X(FOREIGN, "foreign")                                          \
  X(GC, "gc")                                                    \
  X(COMPILING, "compiling")                                      \
  X(SYSTEM, "system") /* In the kernel; in wall mode, waiting. */

typedef enum Work {
#define X(id, name) WORK_##id,
  WORKS(X)
#undef X
  WORK_COUNT
} Work;

extern const char *const work_names[]; // Ends with null.

typedef uint32_t ZoneId; // An index into `zones`.

enum {
  NO_ZONE = 0 // Outside any `with-zone`. Its name is "default".
};

typedef uint32_t ThreadIndex; // Into `threads`.

enum {
  FIRST_THREAD = 0, // The main one, which every timeline has.
  THREAD_BITS = 24, // In a sample or an event, of which there may be millions.
};

typedef struct ProfiledThread {
  uint32_t number; // As the program knew it; or 0, for all of one name that came after too many.
  char *name;
} ProfiledThread;

// One tick of the clock; or several alike, where a long run has been thinned out in time. A sample
// of WORK_GC has the context, the zone and the unit of an allocation that led to the collection.
typedef struct Sample {
  uint64_t time;        // When it ended.
  uint64_t nanoseconds; // The time that it stands for, in whole microseconds.
  uint32_t count;       // Of ticks. It may be 0 for system time, during which none come.
  ContextId context;
  ZoneId zone; // The innermost.
  Work work : 8;
  ThreadIndex thread : THREAD_BITS;
  uint32_t unit;   // The number of the newest Scheme frame's unit, or 0 if that is interpreted;
  uint32_t offset; // and the instruction in it that was running, or that made the call.
} Sample;

static inline Cost sample_cost(const Sample *sample) {
  return (Cost){sample->count, sample->nanoseconds,
                sample->work == WORK_GC ? sample->nanoseconds : 0};
}

// What a sampled allocation stands for; or several alike that came close together.
typedef struct Allocation {
  uint64_t time;
  uint64_t bytes;
  uint64_t objects;
  ContextId context;
  ZoneId zone;
  uint64_t merged; // How many later samples have been added to it.
  ThreadIndex thread;
} Allocation;

typedef struct GcEvent {
  uint64_t time; // When it began.
  uint64_t nanoseconds;
  bool major;
  uint64_t bytes_before; // In the whole heap.
  uint64_t bytes_after;
  uint64_t merged; // How many later ones thinning has added to it.
} GcEvent;

// A line of a call trace. A call, a tail call or a return stands at the depth of its own frame, and
// any other line one deeper than the newest frame. So a raise, an escape or a re-entry stands where
// it starts, and only the next line tells where it lands.
//
// A call is over by the next line at its depth or less, but for the limit's. If that is neither its
// return nor a tail call in its frame, the last jump left it. A frame that a re-entry brings back
// has a return with no call. A trace that ends in a raise or an escape has left every call.
//
// All of that holds of each thread's lines by themselves.
typedef struct TraceEvent {
  uint64_t time;
  LineKind kind : 8;
  ThreadIndex thread : THREAD_BITS;
  uint32_t depth;        // From 0.
  ProcedureId procedure; // That is called or returns; otherwise NO_INDEX.
  uint32_t text;         // Where in `texts` its line starts: "(fibo 3)", without the bars.
} TraceEvent;

static inline bool is_call_event(const TraceEvent *event) {
  return is_call_line(event->kind);
}

// `event` may be null.
static inline bool is_return_of(const TraceEvent *event, const TraceEvent *call) {
  return event && event->kind == LINE_RETURN && event->depth == call->depth &&
         (event->procedure == call->procedure || event->procedure == NO_INDEX);
}

static inline bool leaves_all_if_last(const TraceEvent *event) {
  return event->kind == LINE_RAISE || event->kind == LINE_ESCAPE;
}

// Each array but the first two is in order of time.
typedef struct Timeline {
  ARRAY(char *) zones;
  ARRAY(ProfiledThread) threads;
  ARRAY(Sample) samples;
  ARRAY(Allocation) allocations;
  ARRAY(GcEvent) collections;
  ARRAY(TraceEvent) events;
  Sink texts; // Each ends with NUL.
} Timeline;

static inline bool has_threads(const Timeline *timeline) {
  return timeline->threads.count > FIRST_THREAD + 1;
}

void timeline_init(Timeline *timeline);
void timeline_free(Timeline *timeline);

// Appends an event, whose own `text` is ignored, and its line. `texts` must stay under 4 GB.
void timeline_add_event(Timeline *timeline, TraceEvent event, const char *text, size_t length);

// Gives the last event a second text: its line as it was abridged to fit beside its bars.
void timeline_add_fitted_text(Timeline *timeline, const char *text, size_t length);

// That text, or "" if the event at this index has none.
const char *timeline_fitted_text(const Timeline *timeline, size_t index);

// Merges samples that are alike but for their time, within the shortest spans of time that leave at
// most `goal` of them; or else all that are alike. It does the same for allocations, and merges
// neighbouring collections. Every sum stays as it was, and so does the order.
void timeline_thin(Timeline *timeline, size_t goal);
