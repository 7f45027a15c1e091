// The profile model: all that was measured in one run, and all that any view reads.
//
// It points into neither the heap nor any Code, so it stays whole after the code is freed. Its
// samples add up to the self costs of its contexts, and those to `total`, but for a run that stops
// or pauses before any tick. Every index in it is in range, even if it was read from a file.
// Whatever it holds, profiler/model/merger.c must know how to add up.
#pragma once

#include "profiler/model/heap.h"
#include "profiler/model/timeline.h"
#include "vm/base/clock.h"

// X(ID, name): time that is no procedure's. Each has a procedure and a location at its index.
#define RUNTIME_ROWS(X)                                                        \
  X(RUNTIME, "<runtime>")     /* No frame of the program was on the stack. */  \
  X(COMPILING, "<compiling>") /* It stands as a callee of the newest frame. */ \
  X(PROFILER, "<profiler>")   /* Adding samples to the profile. */             \
  X(LOST, "<lost>")           /* Samples whose stacks found no room. */        \
  X(TRUNCATED, "<truncated>") /* Callers that the tree had no room for. */

typedef enum RuntimeRow {
#define X(id, name) ROW_##id,
  RUNTIME_ROWS(X)
#undef X
  RUNTIME_ROW_COUNT
} RuntimeRow;

typedef enum ProcedureKind {
  PROCEDURE_USER,
  PROCEDURE_BUILTIN,
  PROCEDURE_FOREIGN,  // A C function that the program calls.
  PROCEDURE_TOPLEVEL, // A top-level form, of which views show only the self time.
  PROCEDURE_RUNTIME,  // A RuntimeRow.
  // What a thread that was not running waited for, such as "<mutex>". Its position is where that
  // was made. It stands as a callee of the thread's newest frame.
  PROCEDURE_WAIT,
} ProcedureKind;

extern const char *const procedure_kind_names[]; // Ends with null.

// Code with the same name and position, as from loading a file twice, is one procedure.
typedef struct Procedure {
  ProcedureKind kind;
  char *name; // Its label, as written, so it may hold any character.
  char *path; // The name after those of the procedures around it: "fact/iter".
  char *file; // Null if it has no position, or is built in.
  Position position;
  uint64_t calls;      // See has_call_count().
  char *module;        // As written: "(my module)". Null if it is in none.
  uint64_t iterations; // How often its loops went round again; see has_loop_count().
} Procedure;

// One instruction of a procedure, in one tier.
typedef struct Location {
  ProcedureId procedure;
  uint32_t clause; // The bytecode that `pc` counts in, among the listings' clauses; or NO_INDEX.
  uint32_t pc;
  Tier tier;
  uint32_t unit;       // Its number, for TIER_NATIVE; else 0.
  bool inlined;        // Into its caller.
  bool made_tail_call; // The procedure has given up its frame here, and its callee has it.
  Position position;
} Location;

// X(ID, name): what a run sampled. Allocation is sampled in each, and most often in `alloc`.
#define PROFILE_MODES(X)                                                 \
  X(CPU, "cpu")                                                          \
  X(WALL, "wall")                                                        \
  X(ALLOC, "alloc")                                                      \
  X(TRACE, "trace") /* Nothing: it has a call trace, and collections. */ \
  X(HEAP, "heap")   /* Nothing: it is a census of the heap at one moment. */

typedef enum ProfileMode {
#define X(id, name) MODE_##id,
  PROFILE_MODES(X)
#undef X
  PROFILE_MODE_COUNT
} ProfileMode;

extern const char *const profile_mode_names[];

static inline bool mode_has_clock(ProfileMode mode) {
  return mode != MODE_TRACE && mode != MODE_HEAP;
}

// What timed a run's samples.
typedef enum ClockKind {
  TASK_CLOCK,
  CPU_TIMER,
  WALL_CLOCK,
  CLOCK_KIND_COUNT
} ClockKind;

extern const char *const clock_kind_names[];

// A wait that is still going on: a sleep, or one for a port or a child process.
typedef struct Wait {
  ContextId context; // ROOT_CONTEXT if there is none.
  uint64_t since;    // When it was noticed.
} Wait;

typedef struct Profile {
  char *written_by;    // The version of the Sonde that wrote its recording; or null.
  char *title;         // The command line or the expression; or null.
  uint64_t started_at; // Nanoseconds since 1970.
  uint64_t elapsed;    // Wall-clock nanoseconds from then to the end.
  uint64_t origin;     // The start on CLOCK_MONOTONIC, while it is being recorded.
  ProfileMode mode;
  char *damage; // Null; or, if only a part of a recording could be read, a sentence on why.

  ARRAY(Procedure) procedures;
  ARRAY(Location) locations;
  ContextTree contexts;
  Timeline timeline;
  Listings listings;
  HeapCensus heap; // Empty but in MODE_HEAP.
  Wait wait;       // At the end of a recording that is unfinished.

  Cost total;
  uint64_t system_nanoseconds; // The part of the total that was spent in the kernel.
  uint64_t lost_samples;       // These are in the total too.
  bool truncated;              // The tree grew to its limit.
  bool counted;                // Calls were counted,
  bool counted_loops;          // and so were the iterations of loops.

  // If it is the sum of a folder's recordings: those, which it owns. See run_count().
  ARRAY(struct Profile *) runs;

  // Of a sum of runs, and of each run that is for one: the time since the last tick. It is not in
  // the total, since the next run's first tick is to stand for it.
  uint64_t unticked;

  unsigned hz; // As asked for.
  ClockKind clock;
  int clock_refusal; // For CPU_TIMER: the errno value with which the task clock was refused.
} Profile;

// An empty profile, with the runtime's rows alone.
Profile *profile_create(void);
void profile_free(Profile *profile);

// The memory that it holds, roughly.
size_t profile_bytes(const Profile *profile);

// Built-ins go uncounted: a probe would turn a primitive into a call, and so change the profile.
static inline bool has_call_count(const Profile *profile, const Procedure *procedure) {
  return profile->counted &&
         (procedure->kind == PROCEDURE_USER || procedure->kind == PROCEDURE_FOREIGN);
}

static inline bool has_loop_count(const Profile *profile, const Procedure *procedure) {
  return profile->counted_loops &&
         (procedure->kind == PROCEDURE_USER || procedure->kind == PROCEDURE_TOPLEVEL);
}

// The separate runs that a profile is known to be made of. Any other profile is its own one run.
static inline size_t run_count(const Profile *profile) {
  return profile->runs.count > 0 ? profile->runs.count : 1;
}

static inline const Profile *run_at(const Profile *profile, size_t index) {
  return profile->runs.count > 0 ? profile->runs.items[index] : profile;
}

static inline ContextFrame profile_frame_at(const Profile *profile, uint32_t location) {
  ProcedureId procedure = profile->locations.items[location].procedure;
  return (ContextFrame){procedure, location,
                        profile->procedures.items[procedure].kind == PROCEDURE_BUILTIN};
}

// The time now, in a profile that is being recorded.
static inline uint64_t profile_now(const Profile *profile) {
  return clock_nanoseconds(CLOCK_MONOTONIC) - profile->origin;
}

static inline bool is_waiting(const Profile *profile) {
  return profile->wait.context != ROOT_CONTEXT;
}

// Drops all that was measured, and keeps the procedures, contexts and listings.
void profile_forget_costs(Profile *profile);

// Appends it to the timeline, and adds its cost to its context's and to the total.
void profile_add_sample(Profile *profile, Sample sample);

// For assertions: whether the samples, the contexts and the total agree, as stated above.
bool profile_adds_up(const Profile *profile);

static inline double to_seconds(uint64_t nanoseconds) {
  return (double)nanoseconds / (double)NANOSECONDS_PER_SECOND;
}

// Samples for each second of the total, not counting lost ones.
double profile_delivered_rate(const Profile *profile);

// Half the width of the 95% confidence interval of a share, at its widest, in percentage points.
double share_margin(double samples);

static inline double profile_margin(const Profile *profile) {
  return share_margin((double)profile->total.samples);
}
