// From the VM's code to a profile's procedures, locations and listings. It needs no sampler.
//
// What is cheap, or would not be safe to read later, is copied when it is first met: a procedure
// with its earlier history in the JIT's log, a clause, a source. A unit of native code is slow to
// list, so it waits for catalog_catch_up() or catalog_finish(), or until it is about to be freed;
// and of a large program's units only the hottest are listed, unless all are asked for.
//
// Nothing here raises, or leaves anything on the Scheme heap, so a sample listener may call it.
#pragma once

#include "hooks/core/counter.h"
#include "profiler/model/profile.h"
#include "vm/api/observe.h"

// An instruction, in terms that outlast its Code and any one profile. The symbols are pinned.
typedef struct CodePlace {
  CodeOrigin origin;
  Value label;
  Value module;
  Position start; // Of the procedure.
  Position position;
} CodePlace;

typedef struct Catalog {
  JitListener listener; // First, so that a pointer to it is one to the catalog.
  Vm *vm;
  Profile *profile;
  bool all_code;
  Map procedures; // By name and position.
  Map locations;  // By Code.serial, which is never reused, with pc and tier.
  Map clauses;    // By Code.serial.
  Map sources;    // By SourceId.
  Map threads;    // By ThreadId, or by name.
  Map waits;      // Their locations, by name and position.
  ARRAY(size_t) source_lengths;
  ARRAY(CodePlace) places; // For each location but the runtime's.
  size_t line_count;       // In the listings, with those of the units that wait.

  // See catalog_native.c.
  uint64_t first_event; // The number in the JIT's log of the run's first.
  Map histories;        // The serials of the procedures whose earlier events are copied.
  Map unit_indices;
  ARRAY(struct NotedUnit) units;
  size_t waiting_lines;
  Map repeat_indices;
  ARRAY(JitEvent) repeats;
} Catalog;

// Begins to follow the JIT. The catalog must not move.
void catalog_start(Catalog *catalog, Vm *vm, Profile *profile, bool all_code);

// For a frame that has no row, and counts towards its caller.
#define HIDDEN_LOCATION UINT32_MAX

// An index into the profile's locations, or HIDDEN_LOCATION. The frame's clause must be alive.
uint32_t catalog_location(Catalog *catalog, SampledFrame frame);

// These two take a location from one profile to another. The second adds one that has no clause.
CodePlace catalog_place_of(const Catalog *catalog, uint32_t location);
uint32_t catalog_location_at(Catalog *catalog, CodePlace place);

// The procedure that users take `code` to be, or to be a part of.
ProcedureId catalog_procedure(Catalog *catalog, Code *code);

// The location that stands for what a thread waits for; see PROCEDURE_WAIT.
uint32_t catalog_wait(Catalog *catalog, const ThreadInfo *thread);

ThreadIndex catalog_thread(Catalog *catalog, const ThreadInfo *thread);

// An index into the listings' clauses; NO_INDEX if it has no bytecode, or the listings are full.
// The first call for a clause may not come inside a collection.
uint32_t catalog_clause(Catalog *catalog, Code *clause);

// A position in the profile's own sources; NO_POSITION if it is not in a user's.
Position catalog_position(Catalog *catalog, Position position);

// The profile names this unit, or 0, and charges it that much more time. It may not come in a
// collection.
void catalog_note_unit(Catalog *catalog, uint32_t number, uint64_t nanoseconds);

// Gives each procedure that was called its count, whether or not it was ever sampled.
void catalog_add_counts(Catalog *catalog, const CallCounter *counter);

// For a profile that is written out as it grows: brings the counts of exits up to date, and spends
// a millisecond or two on the units that wait.
void catalog_catch_up(Catalog *catalog);

// Lists the last units, stops following the JIT, and frees the catalog's own memory.
void catalog_finish(Catalog *catalog);
