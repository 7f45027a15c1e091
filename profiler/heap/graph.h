// The live heap as a graph with named roots, and walks of it that go depth first.
//
// The references are not stored: each walk reads them from the heap again, in the same order. The
// first walk finds the nodes that have several references to them. Only those need a number to be
// kept for them, and they are few in most heaps.
//
// A root is a top-level variable, the frames of one procedure, a thread, or a part of the VM. What
// merely carries roots, as an environment or a segment of the stack does, is a *carrier*: it counts
// as an object, but what it refers to is held by the roots in it, and references to it are dropped.
//
// Nothing here raises, or uses the Scheme heap. No collection may come while a graph is in use.
#pragma once

#include "profiler/heap/namer.h"

#include <setjmp.h>

typedef struct Edge {
  Value target;
  ViaId via;
  bool is_carrier;
} Edge;

// Roots are walked in this order, so the earlier of two that share an object names it.
typedef enum RootRank {
  RANK_VARIABLE,
  RANK_FRAME,
  RANK_RUNTIME,
  RANK_CACHE,       // It holds only what no earlier root does,
  RANK_NATIVE_CODE, // and so does this one, which gains edges throughout the first walk.
} RootRank;

typedef struct Root {
  TermId term;
  RootRank rank;
  uint32_t number; // In a walk. What is first reached from it has those up to the next root's.
  ARRAY(Edge) edges;
} Root;

// A node that has references yet to be taken.
typedef struct OpenNode {
  Value node;
  uint32_t number;
  uint32_t next; // A plain slot or an edge of a root; or how many of the listed edges are left.
} OpenNode;

// Why work on a graph was abandoned.
typedef enum Setback {
  SETBACK_NONE,
  SETBACK_MEMORY,
  SETBACK_INTERRUPT,
} Setback;

typedef struct HeapGraph {
  Surveyor surveyor; // First, so that a pointer to it is one to the graph.
  Vm *vm;
  Namer namer;
  HeapPlaces places;
  Map code_places; // Each is one more than its index after the objects' places.
  jmp_buf abandon; // The caller sets it. It is given a Setback.

  ARRAY(Root) roots;
  Map root_indices; // By term, while they are being listed.
  TermId thread;    // The one whose continuation is being listed, or NO_INDEX.

  // A bit for each place.
  size_t bitmap_words;
  uint64_t *reached;
  uint64_t *shared;

  // The first walk fills these in.
  size_t node_count; // With the roots, and a node 0 that stands for them all.
  size_t shared_count;
  size_t arc_count;

  // These are null until graph_number().
  uint32_t *ranks;   // For each word of `shared`: how many bits are set before it.
  uint32_t *numbers; // For each shared node.

  // The walk.
  ARRAY(OpenNode) open;
  ARRAY(Edge) listed;
  size_t next_root;
  uint32_t next_number;
} HeapGraph;

// One reference, as a walk gives it.
typedef struct Arc {
  Value source; // Either of these may be a root_node().
  Value target;
  uint32_t from; // The nodes' numbers, in preorder. In the first walk, only a new node has `to`.
  uint32_t to;
  uint32_t label; // One of the source's plain_slots(); or else a ViaId.
  bool is_new;    // The walk has not met the target before.
  bool is_carrier;
} Arc;

#define ALL_ROOTS VALUE_NULL // Node 0.

static inline Value root_node(size_t index) {
  return make_char((uint32_t)index);
}

static inline bool is_root_node(Value node) {
  return tag_of(node) == TAG_IMMEDIATE;
}

static inline Root *root_of_node(const HeapGraph *graph, Value node) {
  return &graph->roots.items[char_value(node)];
}

// Starts a zeroed graph, which must not move, and lists its roots. `extra` is one more root, such
// as the continuation of an error. Terms go to the profile.
void graph_start(HeapGraph *graph, Vm *vm, Profile *profile, Value extra);
void graph_finish(HeapGraph *graph);

// Zeroed memory for the caller to free. If there is none, the work is abandoned.
void *graph_allocate(HeapGraph *graph, size_t count, size_t size);

// As ARRAY_PUSH, but it abandons the work if there is no memory.
#define GRAPH_PUSH(graph, array, ...)                                                             \
  do {                                                                                            \
    if (UNLIKELY((array).count == (array).capacity))                                              \
      (array).items = graph_grow(graph, (array).items, &(array).capacity, sizeof *(array).items); \
    (array).items[(array).count++] = (__VA_ARGS__);                                               \
  } while (0)

void *graph_grow(HeapGraph *graph, void *items, size_t *capacity, size_t size);

// Begins a walk, and gives its next arc. The second returns false at the end.
void walk_begin(HeapGraph *graph);
bool walk_next(HeapGraph *graph, Arc *arc);

// Whether the first walk has reached the object at this address. It is not for a numbered graph.
bool graph_has_reached(const HeapGraph *graph, Value object);

// Comes after the first walk, and before any other.
void graph_number(HeapGraph *graph);

// The names on an arc.
Via via_of_arc(HeapGraph *graph, const Arc *arc);

// For a search in some other order, after walk_begin(). The first has the second give the node's
// references, with no `to` or `is_new`. The third returns whether the node is newly reached.
void graph_open(HeapGraph *graph, Value node, uint32_t number);
bool graph_take(HeapGraph *graph, Arc *arc);
bool graph_reach(HeapGraph *graph, Value node);
