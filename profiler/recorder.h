// Recording: filling a profile from the clock, the VM's stack and its allocations.
#pragma once

#include "profiler/profile.h"

typedef struct Recorder Recorder;

// Where the entries that a follower has not yet been told of begin, in the timeline's arrays.
typedef struct TimelineNews {
  size_t samples;
  size_t allocations;
  size_t collections;
} TimelineNews;

// Follows a profile as it grows. When `update` is called the model is whole, and all that is in it
// is final. That is eight times a second while there is news, before the program waits for
// anything, and last of all in recorder_stop(). Between updates the three arrays may be thinned,
// but never their news; the model's other arrays only grow.
//
// It is never called in a signal handler. It must not use the Scheme heap or ports, or raise.
typedef struct Follower {
  void (*update)(void *client, const Profile *profile, TimelineNews news); // Or null.
  void *client;
} Follower;

typedef struct RecorderSettings {
  ProfileMode mode; // MODE_TRACE starts no clock, and records collections alone.
  unsigned hz;
  bool count_calls; // This sets probes: see probe_set().
  // Only frames above this procedure's appear. If it is null, the whole stack does.
  const Code *boundary;
  Follower follower;
} RecorderSettings;

// Records into an empty profile, which it borrows. A VM may have one recorder at a time. Returns
// null, with errno set, if the system gives no clock.
Recorder *recorder_start(Vm *vm, Profile *profile, RecorderSettings settings);

// For code that adds to the profile itself, as a tracer does: updates the follower if that is due.
void recorder_note_news(Recorder *recorder);

// Completes the profile and frees the recorder. It never raises.
void recorder_stop(Recorder *recorder);
