// From the tree of dominators, which has a node for each object, to the tree of retainers.
#pragma once

#include "profiler/heap/dominators.h"

// A retainer while the tree grows.
typedef struct Group {
  Retainer retainer;
  uint8_t depth;
  bool is_closed; // It takes all that its objects dominate, and has no children.
} Group;

// The group that an arc led to, which the next arc of the same sort will lead to as well.
typedef struct KnownStep {
  uint64_t source_shape;
  uint64_t target_shape;
  uint64_t context; // The dominator's group, the arc's label, and some flags.
  uint32_t from;    // The group of the arc's source.
  uint32_t group;
} KnownStep;

enum {
  KNOWN_STEP_BITS = 12
};

// It starts zeroed.
typedef struct Grouping {
  ARRAY(Group) groups; // The first stands for all the roots.
  Map children;
  KnownStep known[1 << KNOWN_STEP_BITS];
} Grouping;

// Adds the retainers to the graph's profile. It walks the graph once, and uses up the dominators.
void find_retainers(HeapGraph *graph, Dominators *dominators, Grouping *grouping);
void grouping_free(Grouping *grouping);
