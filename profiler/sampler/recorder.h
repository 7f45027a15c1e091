// A recorder fills a profile from the ticker, the VM's stack, its allocations and its collections.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/observe.h"

typedef struct Recorder Recorder;

enum {
  DEFAULT_HZ = 997 // The rate is prime, so that ticks do not keep step with periodic work.
};

// For each of the timeline's arrays, the index of the first entry that the follower has not seen.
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
  const char *builtin; // The name of the built-in that is running, or "".
} Stall;

// A follower, such as a recording's writer, watches a profile grow. The recorder calls `update` two
// to eight times a second while there are new entries, before the program waits (at a limited
// rate), and finally in recorder_stop(). The profile is then consistent, and its entries are final.
// Samples, allocations and collections may be thinned once seen; the other arrays only grow.
// `update` never runs in a signal handler, and must not raise or use the Scheme heap or ports.
//
// While the VM reaches no safepoint, the signal handler calls `stalled` at the same rate instead,
// but never during an update. The next update has the stalled ticks as samples.
typedef struct Follower {
  void (*update)(void *client, const Profile *profile, TimelineNews news); // Or null.
  void (*stalled)(void *client, Stall stall);                              // Null if `update` is.
  void *client;
} Follower;

typedef struct RecorderSettings {
  ProfileMode mode; // MODE_TRACE takes no samples, and records collections alone.
  unsigned hz;
  bool count_calls; // This sets probes: see probe_set().
  bool count_loops; // So does this, which counts calls too.
  bool all_code;    // List every unit of native code, not just those that the run can afford.
  bool spans_stops; // The recorder covers the whole session, so it is never suspended.
  bool is_for_sum;  // The run starts from Profile.unticked, and leaves its own remainder there.
  // Only frames above this procedure's appear. If it is null, the whole stack does.
  const Code *boundary;
  Follower follower;
} RecorderSettings;

// Records into an empty profile, which it borrows. Returns null, with errno set, if the system
// gives no clock, or if MAX_TICKERS recorders are running. Those that run together each get all of
// their samples.
Recorder *recorder_start(Vm *vm, Profile *profile, RecorderSettings settings);

// These serve code that adds to the profile itself, as a tracer does. The first two give the
// profile's entries for `code` and for the running thread. The last updates the follower, if an
// update is due at `time`.
ProcedureId recorder_procedure(Recorder *recorder, Code *code);
ThreadIndex recorder_thread(Recorder *recorder);
void recorder_note_news(Recorder *recorder, uint64_t time);

// Completes the profile and frees the recorder. It never raises.
void recorder_stop(Recorder *recorder);

// The profiles that are running leave out what runs between these two, as at a breakpoint's stop.
// They nest, and neither raises.
void recorders_suspend(Vm *vm);
void recorders_resume(Vm *vm);

// Stops every clock of a VM that has broken. It does not use the heap.
void recorders_abandon(Vm *vm);

// Makes the extensions that recorders need, so that they outlive any that is made later.
void recorders_prepare(Vm *vm);
