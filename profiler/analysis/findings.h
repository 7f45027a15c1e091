// What a reader of a profile should notice, as sentences. The text reports and the page both show
// these. Results are in scratch memory, or point into the profile.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

// X(ID, name), in the order in which findings come.
#define FINDING_KINDS(X)                                             \
  X(COSTLIEST, "costliest") /* The procedure that took most time. */ \
  X(ALLOCATOR, "allocator") /* The one that allocated most. */       \
  X(ACTIVITY, "activity")   /* A large share outside native code. */ \
  X(DEOPTIMIZED, "deoptimised")                                      \
  X(REFUSED, "refused")

typedef enum FindingKind {
#define X(id, name) FINDING_##id,
  FINDING_KINDS(X)
#undef X
  FINDING_KIND_COUNT
} FindingKind;

// X(ID, name): what a part of a sentence is, and so where a page links it.
#define FRAGMENT_KINDS(X)                                                 \
  X(PLAIN, "plain")         /* Code in it stands between backquotes. */   \
  X(TOPIC, "topic")         /* It tells of the finding's work or unit. */ \
  X(PROCEDURE, "procedure") /* The name of the finding's procedure. */    \
  X(LINE, "line")           /* FILE:LINE of the finding's line. */

typedef enum FragmentKind {
#define X(id, name) FRAGMENT_##id,
  FRAGMENT_KINDS(X)
#undef X
} FragmentKind;

typedef struct Fragment {
  FragmentKind kind;
  const char *text; // Safe in a terminal.
} Fragment;

// A field that the sentence does not speak of is 0.
typedef struct ProfileFinding {
  FindingKind kind;
  bool is_minor; // It is not worth a line where lines are few.
  ZoneId zone;   // That it is about, or WHOLE_RUN.
  Work work;
  ProcedureId procedure;
  Position line;
  uint32_t unit;
  ARRAY(Fragment) fragments;
} ProfileFinding;

#define WHOLE_RUN NO_INDEX

typedef ARRAY(ProfileFinding) ProfileFindings;

// Appends the findings about a zone or the whole run: by kind, and the weightiest of each first.
// The JIT's log has no zones, so its findings are of the whole run alone.
void add_findings(Vm *vm, const Profile *profile, ZoneId zone, ProfileFindings *findings);
