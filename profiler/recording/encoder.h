// From a profile to the bytes of a recording, a part at a time.
#pragma once

#include "profiler/recording/framer.h"
#include "profiler/sampler/recorder.h"

// How many entries of each of a profile's arrays are in the recording.
typedef struct Encoded {
  size_t procedures;
  size_t clauses;
  size_t units;
  size_t log;
  size_t locations;
  size_t contexts;
  size_t zones;
  size_t threads;
  size_t events;
  size_t terms;
  size_t retainers;
  size_t objects;
  size_t references;
} Encoded;

typedef struct Encoder {
  Framer framer;
  Pool pool;
  bool started;
  Encoded done; // If the owner takes the events out of the profile, it must zero their count.
  ARRAY(size_t) source_lengths;
  Map details;                   // Their indices in their locations' tables,
  ARRAY(uint32_t) detail_counts; // and the size of each table.
} Encoder;

// The bytes go to `sink`, a record at a time. The encoder must not move.
void encoder_init(Encoder *encoder, ByteSink sink);
void encoder_free(Encoder *encoder);

// Sends what is new in the profile since the last call, so that the bytes so far read back as the
// profile stands.
void encoder_update(Encoder *encoder, const Profile *profile, TimelineNews news);

// The same for the last time: with the counts of calls, and the mark of a whole recording.
void encoder_finish(Encoder *encoder, const Profile *profile, TimelineNews news);

// A signal handler may call this, between the others, if it may call the sink.
void encoder_stall(Encoder *encoder, Stall stall);
