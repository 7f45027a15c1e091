// From records to a profile. It trusts nothing in them: each entry is checked against the promises
// of the model's headers before it is added, so the profile is whole after any record, good or bad.
#pragma once

#include "profiler/recording/format.h"

#include <setjmp.h>

// The JIT's log may name a unit's exits before the unit is listed.
typedef struct KnownUnit {
  bool listed;
  size_t exit_count; // Until it is listed, the least that it can have.
} KnownUnit;

typedef struct Detail {
  Work work;
  ZoneId zone;
  uint32_t unit;
  uint32_t offset;
} Detail;

typedef ARRAY(Detail) DetailTable;

typedef struct Decoder {
  Profile *profile;
  bool started;
  bool finished;
  size_t bytes; // About how much memory the profile takes.

  Pool *pool;
  ARRAY(ContextId) contexts; // The profile's for each of the file's.
  ARRAY(size_t) source_lengths;
  ARRAY(DetailTable) details; // By location.
  ARRAY(KnownUnit) units;
  Map unit_indices; // By number.
  uint64_t steps;   // A bound on the work of building the contexts.
  bool has_loop_counts;
  bool has_samples;
  uint64_t allocated; // The sum of the allocations' bytes and objects.
  Bulk retained;      // The sum of the retainers'.
  Sonde__Progress progress;
  Sample stalled;
  char *stalled_builtin; // Null unless the last record was a Stall.

  const char *fault;
  jmp_buf on_fault;
} Decoder;

// It fills an empty profile, which it borrows, as it does the pool.
void decoder_init(Decoder *decoder, Profile *profile, Pool *pool);
void decoder_free(Decoder *decoder);

// Adds a record that is not compressed. Returns null, or what is wrong with it: "it names a zone
// that is not there". Then its first entries may have been added, and no more records should be.
const char *decoder_add(Decoder *decoder, const Sonde__Record *record);

// Brings the profile's totals into line with what has been added. More may be added afterwards.
void decoder_settle(Decoder *decoder);

// For when no more records will come: if the last was a Stall, makes a sample of it.
void decoder_add_last_stall(Decoder *decoder);

// These three make `bytes` less. See reader_keep_recent() and timeline_thin().
void decoder_keep_recent(Decoder *decoder, uint64_t nanoseconds);
void decoder_drop_timeline(Decoder *decoder);
void decoder_thin_timeline(Decoder *decoder);
