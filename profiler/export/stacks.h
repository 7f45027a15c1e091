// A profile's stacks as exports show them. Results are in scratch memory.
//
// They are the model's contexts, merged where they differ only in what a format does not show.
// Recursion stays folded, and as in the views a top-level form is nobody's caller: so a reader's
// self and cumulative figures for a procedure are those of the flat table.
#pragma once

#include "profiler/export/format.h"

typedef uint32_t StackId;

enum {
  EMPTY_STACK = 0
};

// A stack is its newest frame, and the stack below that, whose index is lower.
typedef struct StackNode {
  StackId below;
  ProcedureId procedure;
  uint32_t line;  // In the procedure's file; or 0.
  bool inlined;   // Into the frame below.
  bool reentered; // Its procedure is further down as well.
  Weight self;
} StackNode;

typedef struct Stacks {
  ARRAY(StackNode) nodes;
  const StackId *of_context; // None is empty.
  StackId *path;             // For stack_path().
} Stacks;

typedef enum StackDetail {
  STACKS_OF_PROCEDURES, // No frame has a line or is inlined, and direct recursion is one frame.
  STACKS_OF_LINES,
} StackDetail;

Stacks merge_stacks(const Export *export, StackDetail detail);

typedef struct StackPath {
  const StackId *frames; // Oldest first. They are good until the next call.
  size_t depth;
} StackPath;

StackPath stack_path(const Stacks *stacks, StackId stack);

// The samples and then the allocations, each in order of time, seen as one kind of thing.
typedef struct Observation {
  ContextId context;
  ZoneId zone;
  Work work; // WORK_COUNT for an allocation.
  Weight weight;
  ThreadIndex thread;
} Observation;

static inline size_t observation_count(const Profile *profile) {
  return profile->timeline.samples.count + profile->timeline.allocations.count;
}

Observation observation_at(const Profile *profile, size_t index);
