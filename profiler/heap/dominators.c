// The semi-NCA algorithm (Georgiadis, Tarjan and Werneck, "Finding dominators in practice"), in
// three words for each node and two for each reference that leads back to an earlier one.
//
// A node's semidominator is the earliest from which it can be reached through later nodes alone.
// Its dominator is the first of its parent's dominators, and that parent, that is no later.
#include "profiler/heap/dominators.h"

#include <sys/param.h>

size_t dominator_bytes(const HeapGraph *graph) {
  size_t further_arcs = graph->arc_count + 1 - graph->node_count;
  return graph->node_count * 3 * sizeof(uint32_t) + further_arcs * sizeof(BackArc) +
         graph->shared_count * (sizeof(uint32_t) + sizeof(Bypassed) + sizeof(Sharing)) +
         graph->bitmap_words * sizeof(uint32_t);
}

// Leaves in `of` each node's parent, in `least` the earliest node that refers to it, and in `links`
// its last back arc. If another root reaches it, `least` is 0, and `links` has that root instead.
static void gather_arcs(HeapGraph *graph, Dominators *dominators) {
  uint32_t *least = dominators->least, *links = dominators->links;
  GRAPH_PUSH(graph, dominators->back_arcs, (BackArc){0});
  walk_begin(graph);
  for (Arc arc; walk_next(graph, &arc);) {
    if (arc.is_new) {
      dominators->of[arc.to] = least[arc.to] = arc.from;
    } else if (arc.from <= arc.to) {
      least[arc.to] = MIN(least[arc.to], arc.from);
    } else if (least[arc.to] == 0) {
      continue;
    } else if (arc.to < graph->roots.items[graph->next_root - 1].number) {
      least[arc.to] = 0;
      links[arc.to] = (uint32_t)graph->next_root - 1;
    } else if (dominators->back_arcs.items[links[arc.to]].source != arc.from) {
      if (dominators->back_arcs.count == UINT32_MAX)
        longjmp(graph->abandon, SETBACK_MEMORY);
      GRAPH_PUSH(graph, dominators->back_arcs, (BackArc){arc.from, links[arc.to]});
      links[arc.to] = (uint32_t)dominators->back_arcs.count - 1;
    }
  }
}

// The earliest semidominator among `node` and those of its ancestors that are later than `bound`.
// Each of them links to an ancestor, and `least` covers the way there. This halves the way.
static uint32_t least_above(Dominators *dominators, uint32_t node, uint32_t bound) {
  uint32_t *least = dominators->least, *links = dominators->links;
  uint32_t found = UINT32_MAX;
  for (; node > bound; node = links[node]) {
    uint32_t above = links[node];
    if (above > bound) {
      least[node] = MIN(least[node], least[above]);
      links[node] = links[above];
    }
    found = MIN(found, least[node]);
  }
  return found;
}

static void find_semidominators(HeapGraph *graph, Dominators *dominators) {
  const BackArc *arcs = dominators->back_arcs.items;
  for (uint32_t node = (uint32_t)graph->node_count - 1; node > 0; node--) {
    uint32_t parent = dominators->of[node];
    uint32_t least = dominators->least[node];
    if (least == 0 && parent != 0)
      GRAPH_PUSH(graph, dominators->sharings, (Sharing){node, dominators->links[node]});
    for (uint32_t i = dominators->links[node]; i != 0 && least != 0; i = arcs[i].earlier) {
      uint32_t through = least_above(dominators, arcs[i].source, node);
      least = MIN(least, through);
    }
    if (least < parent)
      GRAPH_PUSH(graph, dominators->bypassed, (Bypassed){node, least});
    dominators->least[node] = least;
    dominators->links[node] = parent;
  }
}

// Climbing a step at a time would take quadratic time where a long list's items are in a vector
// too. So each node also has a jump, whose length follows the skew-binary numbers (Myers, "An
// applicative random-access stack"), and a climb takes logarithmic time.
static void climb_to_dominators(const HeapGraph *graph, Dominators *dominators) {
  uint32_t *of = dominators->of, *depths = dominators->least, *jumps = dominators->links;
  const Bypassed *bypassed = dominators->bypassed.items;
  size_t left = dominators->bypassed.count;
  for (uint32_t node = 1; node < graph->node_count && left > 0; node++) {
    uint32_t above = of[node];
    if (bypassed[left - 1].node == node) {
      uint32_t bound = bypassed[--left].semidominator;
      for (above = bound == 0 ? 0 : above; above > bound;)
        above = jumps[above] > bound ? jumps[above] : of[above];
      of[node] = above;
    }
    uint32_t jump = jumps[above];
    bool doubles = depths[above] - depths[jump] == depths[jump] - depths[jumps[jump]];
    depths[node] = depths[above] + 1;
    jumps[node] = doubles ? jumps[jump] : above;
  }
}

static void free_working_memory(Dominators *dominators) {
  free(dominators->least);
  free(dominators->links);
  free(dominators->back_arcs.items);
  free(dominators->bypassed.items);
  *dominators = (Dominators){dominators->of, .sharings = dominators->sharings};
}

void find_dominators(HeapGraph *graph, Dominators *dominators) {
  dominators->of = graph_allocate(graph, graph->node_count, sizeof(uint32_t));
  dominators->least = graph_allocate(graph, graph->node_count, sizeof(uint32_t));
  dominators->links = graph_allocate(graph, graph->node_count, sizeof(uint32_t));
  gather_arcs(graph, dominators);
  find_semidominators(graph, dominators);
  climb_to_dominators(graph, dominators);
  free_working_memory(dominators);
}

void dominators_free(Dominators *dominators) {
  free_working_memory(dominators);
  free(dominators->of);
  free(dominators->sharings.items);
  *dominators = (Dominators){0};
}
