// Dominators: a node's is the last that every path to it from the roots must pass.
#pragma once

#include "profiler/heap/graph.h"

// A reference to a node from one that was reached later.
typedef struct BackArc {
  uint32_t source;
  uint32_t earlier; // The last one to the same node; or 0.
} BackArc;

// A node that can be reached without its parent in the walk.
typedef struct Bypassed {
  uint32_t node;
  uint32_t semidominator;
} Bypassed;

// A node that another root reaches, besides the one that the walk reached it from.
typedef struct Sharing {
  uint32_t node;
  uint32_t root;
} Sharing;

// It starts zeroed. Nodes go by their numbers.
typedef struct Dominators {
  uint32_t *of;            // For each node. It is 0 for a root, and for what no one root holds.
  ARRAY(Sharing) sharings; // By falling node.

  // Working memory.
  uint32_t *least;
  uint32_t *links;
  ARRAY(BackArc) back_arcs;
  ARRAY(Bypassed) bypassed; // By falling node.
} Dominators;

// The most memory that finding them takes, for a graph that has had its first walk.
size_t dominator_bytes(const HeapGraph *graph);

// The graph must be numbered. This walks it once.
void find_dominators(HeapGraph *graph, Dominators *dominators);
void dominators_free(Dominators *dominators);
