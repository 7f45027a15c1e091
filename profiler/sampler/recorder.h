// Recording: filling a profile from the clock, the VM's stack and its allocations.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/observe.h"

typedef struct Recorder Recorder;

enum {
  DEFAULT_HZ = 997 // A prime, so as not to keep step with anything periodic.
};

// Where the entries that a follower has not yet been told of begin, in the timeline's arrays.
typedef struct TimelineNews {
  size_t samples;
  size_t allocations;
  size_t collections;
} TimelineNews;

static inline TimelineNews timeline_end(const Timeline *timeline) {
  return (TimelineNews){timeline->samples.count, timeline->allocations.count,
                        timeline->collections.count};
}

// Ticks that cannot be added to the profile yet, because one built-in or one collection is running.
typedef struct Stall {
  uint64_t time;
  Cost cost;
  Work work;
  const char *builtin; // Its name, or "".
} Stall;

// Follows a profile as it grows. When `update` is called the model is whole, and all that is in it
// is final. That is two to eight times a second while there is news, before the program waits (but
// in the long run no more often), and last of all in recorder_stop(). Between updates the three
// arrays may be thinned, but never their news; the model's other arrays only grow.
//
// It is never called in a signal handler. It must not use the Scheme heap or ports, or raise.
//
// When no update can be made for a while, `stalled` is called instead, as often: in a signal
// handler, but never during an update. The next update has those ticks as samples.
typedef struct Follower {
  void (*update)(void *client, const Profile *profile, TimelineNews news); // Or null.
  void (*stalled)(void *client, Stall stall);                              // Null if `update` is.
  void *client;
} Follower;

typedef struct RecorderSettings {
  ProfileMode mode; // MODE_TRACE takes no samples, and records collections alone.
  unsigned hz;
  bool count_calls; // This sets probes: see probe_set().
  bool all_code;    // List every unit of native code, not just those that the run can afford.
  bool spans_stops; // It is for the whole session; see recorder_begin_aside().
  bool is_for_sum;  // It takes over Profile.unticked, and leaves its own there.
  // Only frames above this procedure's appear. If it is null, the whole stack does.
  const Code *boundary;
  Follower follower;
} RecorderSettings;

// Records into an empty profile, which it borrows. Returns null, with errno set, if the system
// gives no clock. A recorder that is already running is paused until this one stops, and counts the
// time between as lost samples.
Recorder *recorder_start(Vm *vm, Profile *profile, RecorderSettings settings);

// For code that adds to the profile itself, as a tracer does: the procedure that `code` is; and an
// update of the follower, if one is due at `time`.
ProcedureId recorder_procedure(Recorder *recorder, Code *code);
void recorder_note_news(Recorder *recorder, uint64_t time);

// Completes the profile and frees the recorder. It never raises.
void recorder_stop(Recorder *recorder);

// These bracket what is evaluated while the program is stopped, which its profile then leaves out.
// The first gives what the second takes, perhaps null. Neither raises.
Recorder *recorder_begin_aside(Vm *vm);
void recorder_end_aside(Recorder *aside);
